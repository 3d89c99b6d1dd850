"""The `constraints` family."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Host, Script, Strength, World
from ogive.core.moves import Move
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints import grading, strategies
from ogive.families.constraints.actions import move_of, read_typing
from ogive.families.constraints.base import ConstraintsBase, constraint_types
from ogive.families.constraints.levels import CHECKS, LEVELS, actions_at
from ogive.families.constraints.prompt import brief_of, menu
from ogive.families.constraints.version1 import ConstraintsV1
from ogive.families.constraints.world import Board, Rules
from ogive.families.puzzles.dealing import deal_solvable
from ogive.families.puzzles.graded import make_graded
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.wording import read_puzzle


class Constraints(ConstraintsBase):
    version = 2
    earlier_versions = (ConstraintsV1,)

    dial = Dial("level", 1, max(LEVELS))
    default_levels = tuple(range(3, 13))
    harder = "Try --levels 16,18,20,22,24, or -f constraints-shell, where the player may write a program."
    easier = "Try --levels 1,2,3, and read a transcript with `ogive show`: the player may need actions=text."
    speed_caption = (
        "Two steps, to assign and to check, over the steps used. A run of assignments is one step. "
        "At 1 no step was wasted."
    )

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        solvable = deal_solvable(draw, self.options.solvable, len(self.default_levels))
        made = make_graded(LEVELS[level], draw.random(), solvable=solvable)
        budget, tools = actions_at(level), self.options.actions == "tools"
        return Case(
            brief_of(made.puzzle, budget, CHECKS, self.options.framing, tools=tools),
            world={"puzzle": made.puzzle.to_json(), "budget": budget, "checks": CHECKS},
            key=made.key,
            tags={
                "solvable": solvable,
                "clique": made.clique,
                "constraint_types": constraint_types(made.puzzle),
                "dead_ends": made.dead_ends,
            },
        )

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        tools = bool(case.brief.tools)
        rules = Rules(case.world["budget"], case.world["checks"], menu(tools=tools), tools)
        return nullcontext(Board(Puzzle.from_json(case.world["puzzle"]), rules))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return strategies.controls(case)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return strategies.baseline(strength, brief, random)

    def read_typed(self, brief: Brief, text: str) -> Move:
        actions = read_typing(text, read_puzzle(brief.prompt).properties) if brief.tools else []
        return move_of(actions, tools=True) if actions else Move(text)

    def typing_help(self, brief: Brief) -> str:
        if not brief.tools:
            return ""  # The prompt says it.
        first, second, *_ = read_puzzle(brief.prompt).entities
        example = f"AssignMany {first} red, {second} blue; Check"
        return f"Write actions as they are listed, a line each or with semicolons between: `{example}`."
