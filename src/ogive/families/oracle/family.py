"""The `oracle` family: how its cases are drawn and proven."""

from collections.abc import Sequence
from functools import partial

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Script
from ogive.core.moves import Move
from ogive.core.transcripts import Outcome
from ogive.families.oracle.base import OracleBase
from ogive.families.oracle.chains import Chains
from ogive.families.oracle.prompt import read_prompt, write_prompt
from ogive.families.oracle.search import (
    HELD_OUT,
    SIZE,
    OracleTask,
    fits_fewer_steps,
    queries_to_settle,
    queryable,
)
from ogive.families.oracle.steps import compose, draw_chain, draw_menu
from ogive.families.oracle.version1 import OracleV1
from ogive.families.oracle.wording import read_budget

_SPARE_QUERIES = 4  # The budget's margin over what the reference search needs.
_MAX_QUERIES_NEEDED = 10  # Ends the search where only a held-out input could tell two chains apart.


class Oracle(OracleBase):
    name = "oracle"
    version = 2
    earlier_versions = (OracleV1,)
    summary = "Query a hidden function a few times, then predict it at 10 other inputs."
    dial = Dial("depth", 1, 12)
    design = Design(
        multi_turn=True, harder="Try -f clone, which hides more.", easier="Try -f digits or -f recall."
    )
    baseline_depths = (2, 5, 8)

    def generate(self, draw: Draw) -> Case:
        random, depth = draw.random(), int(draw.level)
        menu = draw_menu(random)
        while True:
            chain = draw_chain(random, menu, depth)
            values, held_out = compose(chain), sorted(random.sample(range(SIZE), HELD_OUT))
            puzzle = OracleTask(partial(Chains, menu), depth, held_out)
            if fits_fewer_steps(puzzle, values):
                continue
            needed = queries_to_settle(puzzle, values, _MAX_QUERIES_NEEDED)
            if needed is not None:
                break
        prompt = write_prompt(menu, depth, held_out, needed + _SPARE_QUERIES)
        key = {
            "steps": [step.text for step in chain],
            "predictions": [values[x] for x in held_out],
            "queries_needed": needed,
        }
        return Case(Brief(prompt), {"values": values, "held_out": held_out}, key)

    def read_puzzle(self, brief: Brief) -> OracleTask:
        return read_prompt(brief.prompt)

    def controls(self, case: Case) -> Sequence[Control]:
        one_short = partial(self.search, case.brief, len(case.key["steps"]) - 1)
        return (
            *super().controls(case),
            Control("a search of chains one step too short", Outcome.WRONG, one_short),
            Control("querying beyond the budget", Outcome.EXHAUSTED, partial(_keep_querying, case)),
        )


def _keep_querying(case: Case) -> Script:
    # The first query beyond the budget gets a reminder, and the second ends the episode.
    attempts = read_budget(case.brief.prompt) + 2
    for x in queryable(case.world["held_out"])[:attempts]:
        yield Move(f"QUERY: {x}")
