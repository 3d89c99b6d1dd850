"""The world of an episode: read-only tool calls up to a hard limit, then one reply."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ogive.core.cases import Case
from ogive.core.moves import Json, Move, Observation, ToolCall
from ogive.core.transcripts import Ending, Step
from ogive.families.inventory.grading import reference_answer
from ogive.families.inventory.netbox.api import Api, newest_change
from ogive.families.inventory.netbox.tools import answer_call
from ogive.families.inventory.plans.plan import Unanswerable, run_plan
from ogive.families.inventory.questions import LIMIT_FACTOR, format_answer, read_prompt
from ogive.families.inventory.templates import recognise
from ogive.families.inventory.user_questions.queries import AnswerQuery

_NO_TOOLS = '{"error":"There are no tools. Reply with your answer."}'
_OVER_LIMIT = '{"error":"The limit on tool calls has been passed."}'
_TOO_LONG = '{"error":"The result is too long. Ask for fewer fields, object types or rows."}'


class InventoryWorld:
    def __init__(
        self, case: Case, api: Api, check_for_change: Callable[[], str | None], max_chars: int | None = None
    ) -> None:
        """`check_for_change` says how the data has changed since the case was made, if it has."""
        self._api, self._check_for_change = api, check_for_change
        self._max_chars = max_chars  # In one result.
        self._open_book = bool(case.brief.tools)
        self._calls_left: int = case.key["budget"] * LIMIT_FACTOR

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if not move.calls:
            return Step(ending=Ending.FINISHED)
        results = await asyncio.to_thread(lambda: tuple(map(self._answer, move.calls)))
        if self._calls_left < 0:
            return Step(Observation(results), ending=Ending.OUT_OF_ACTIONS)
        return Step(Observation(results))

    async def collect(self) -> Json:
        changed = await asyncio.to_thread(self._check_for_change)
        return {"changed": changed} if changed else {}

    def _answer(self, call: ToolCall) -> str:
        self._calls_left -= 1
        if self._calls_left < 0:
            return _OVER_LIMIT
        if not self._open_book:
            return _NO_TOOLS
        result = answer_call(self._api, call)
        return _TOO_LONG if self._max_chars and len(result) > self._max_chars else result


def what_changed(case: Case, netbox: Api) -> str | None:
    """How a real NetBox has changed since the case was made, or None."""
    if newest_change(netbox) != case.world["newest_change"]:
        return "NetBox's data changed after it was pinned: its change log has a new entry."
    # Finding the answer again catches a change that was never logged.
    question, kind = read_prompt(case.brief.prompt)
    template, values = recognise(question) or (None, {})
    if case.key["query"]:
        plan = AnswerQuery.model_validate(case.key["query"]).plan(kind, case.key["defect"])
    elif template and template.name == case.tags["template"]:
        plan = template.solve(**values)
    else:
        return None
    with suppress(Unanswerable):
        if format_answer(run_plan(plan, netbox, case.key["budget"])) == format_answer(reference_answer(case)):
            return None
    return "NetBox's data changed after it was pinned: the reference answer no longer holds."
