"""The `oracle` family."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from ogive.core.cases import Case, Dial, Draw
from ogive.core.family import Control, Design, Script
from ogive.core.moves import Move
from ogive.core.transcripts import Outcome
from ogive.families.oracle.all_versions import OracleBase, build_case
from ogive.families.oracle.candidate_chains import CandidateChains
from ogive.families.oracle.messages import read_budget
from ogive.families.oracle.prompt import read_menu, write_prompt
from ogive.families.oracle.reference_search import Candidates, OracleTask, compose, queryable
from ogive.families.oracle.steps import ChainStep, draw_chain, draw_menu
from ogive.families.oracle.version1 import OracleV1

_SPARE_QUERIES = 4  # The budget's margin over what the reference search needs.
MAX_QUERIES_NEEDED = 10  # Ends the search where only a held-out input could tell two chains apart.


class HiddenFunction(NamedTuple):
    menu: Sequence[ChainStep]
    steps: list[str]
    values: list[int]
    held_out: list[int]
    queries_needed: int


def draw_function(random: Random, depth: int) -> HiddenFunction:
    menu = draw_menu(random)
    while True:
        chain = draw_chain(random, menu, depth)
        values = compose(step.values for step in chain)
        task = OracleTask.draw(partial(CandidateChains, menu), depth, random)
        needed = task.queries_needed(values, MAX_QUERIES_NEEDED)
        if needed is not None:
            return HiddenFunction(menu, [step.text for step in chain], values, task.held_out, needed)


class Oracle(OracleBase):
    version = 2
    earlier_versions = (OracleV1,)
    summary = "Query a hidden function a few times, then predict it at 10 other inputs."
    dial = Dial("depth", 1, 12)
    design = Design(
        multi_turn=True, harder="Try -f clone, which hides more.", easier="Try -f digits or -f recall."
    )
    baseline_depths = (2, 5, 8)

    def generate(self, draw: Draw) -> Case:
        depth = int(draw.level)
        menu, steps, values, held_out, needed = draw_function(draw.random(), depth)
        prompt = write_prompt(menu, depth, held_out, needed + _SPARE_QUERIES)
        return build_case(prompt, steps, values, held_out, needed)

    def read_chains(self, prompt: str) -> Callable[[int], Candidates]:
        return partial(CandidateChains, read_menu(prompt))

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
