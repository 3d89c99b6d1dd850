"""An episode's rules: read-only tool calls up to a hard limit, then one reply."""

import asyncio
from collections.abc import Callable

from ogive.core.cases import Case
from ogive.core.moves import Json, Move, Observation, ToolCall
from ogive.core.transcripts import Ending, Step
from ogive.families.inventory.grading import answer_of
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.netbox.tools import answer_call
from ogive.families.inventory.own.queries import Lookup
from ogive.families.inventory.plans import Unanswerable, carry_out
from ogive.families.inventory.questions import LIMIT_FACTOR, read_prompt, written
from ogive.families.inventory.survey import newest_change
from ogive.families.inventory.templates import recognise

_NO_TOOLS = '{"error":"There are no tools. Reply with your answer."}'
_OVER_LIMIT = '{"error":"The limit on tool calls has been passed."}'


class InventoryWorld:
    def __init__(self, case: Case, api: Api, check: Callable[[], str | None]) -> None:
        """`check` says how the data has changed since the case was made, if it has."""
        self._api, self._check = api, check
        self._open_book = bool(case.brief.tools)
        self._calls_left: int = case.key["budget"] * LIMIT_FACTOR

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if not move.calls:
            return Step(ending=Ending.FINISHED)
        results = await asyncio.to_thread(lambda: tuple(map(self._answer, move.calls)))
        return Step(Observation(results), ending=Ending.OUT_OF_ACTIONS if self._calls_left < 0 else None)

    async def collect(self) -> Json:
        changed = await asyncio.to_thread(self._check)
        return {"changed": changed} if changed else {}

    def _answer(self, call: ToolCall) -> str:
        self._calls_left -= 1
        if self._calls_left < 0:
            return _OVER_LIMIT
        return answer_call(self._api, call) if self._open_book else _NO_TOOLS


def what_changed(case: Case, netbox: Api) -> str | None:
    """The change log tells of most changes. Finding the answer again catches those that went unlogged."""
    if newest_change(netbox) != case.world["newest_change"]:
        return "NetBox's data changed after it was pinned: its change log has a new entry."
    question, kind = read_prompt(case.brief.prompt)
    if case.key["query"]:
        plan = Lookup.model_validate(case.key["query"]).answer(kind, case.key["defect"])
    elif (known := recognise(question)) and known[0].name == case.tags["template"]:
        plan = known[0].solve(**known[1])
    else:
        return None
    try:
        same = written(carry_out(plan, netbox, case.key["budget"])) == written(answer_of(case))
    except Unanswerable:
        same = False
    return (
        None if same else "NetBox's data changed after it was pinned: the reference answer no longer holds."
    )
