"""The `constraints` family."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random
from typing import Literal

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.moves import Move
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints import grading, strategies
from ogive.families.constraints.actions import move_of, read_typing
from ogive.families.constraints.levels import actions_at, shape_of
from ogive.families.constraints.prompt import Framing, brief_of
from ogive.families.constraints.world import Board
from ogive.families.puzzles.dealing import deal_solvable
from ogive.families.puzzles.model import Kind, Puzzle
from ogive.families.puzzles.options import PuzzleOptions
from ogive.families.puzzles.twins import make_puzzle
from ogive.families.puzzles.wording import read_puzzle

_MIX = tuple(range(3, 11))


class ConstraintsOptions(PuzzleOptions):
    framing: Framing = Field(
        "explore", description="The instruction: explore (neutral), or the leading find or find-or-refute."
    )
    actions: Literal["tools", "text"] = Field(
        "tools", description="How a player acts: by tools, or by lines of text if it cannot call tools."
    )


class Constraints(Family):
    name = "constraints"
    summary = "Judgement: solve a constraint puzzle, or give up on one that has no solution."
    Options = ConstraintsOptions
    options: ConstraintsOptions
    dial = Dial("level", 1, 20)

    def __init__(self, options: ConstraintsOptions) -> None:
        super().__init__(options)
        self.design = Design(
            schedule="sweep",
            trials=50,
            levels=_MIX,
            start=3,
            guess=options.guess,
            dealt=True,
            multi_turn=True,
            harder="Try -f constraints-shell, whose puzzles reach 60 entities.",
            easier="Read a transcript with `ogive show`: the player may need the option actions=text.",
        )

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        solvable = deal_solvable(draw, self.options.solvable, len(_MIX))
        made = make_puzzle(shape_of(level), draw.random(), solvable=solvable)
        puzzle, budget = made.puzzle, actions_at(level)
        present = {rule.kind for rule in puzzle.constraints}
        return Case(
            brief_of(puzzle, budget, self.options.framing, tools=self.options.actions == "tools"),
            world={"puzzle": puzzle.to_json(), "budget": budget},
            key=made.key,
            tags={
                "solvable": solvable,
                "clique": made.clique,
                "constraint_types": " ".join(kind for kind in Kind if kind in present),
            },
        )

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        puzzle = Puzzle.from_json(case.world["puzzle"])
        return nullcontext(Board(puzzle, case.world["budget"], tools=bool(case.brief.tools)))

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
        return "Type `assign A red`, `check` or `giveup`, or several at once: `assign A red B blue; check`."

    def measure(self, played: Played) -> Findings:
        from ogive.families.constraints import card  # It imports scipy, which playing does not need.

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.constraints import card

        return card.section(players)
