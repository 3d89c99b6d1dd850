"""What every version of the `constraints` family has in common."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Field

from ogive.core.cases import Dial
from ogive.core.family import Design, Family, Played
from ogive.core.findings import Findings, Section
from ogive.families.constraints.prompt import Framing
from ogive.families.puzzles.model import Kind, Puzzle
from ogive.families.puzzles.options import PuzzleOptions


class ConstraintsOptions(PuzzleOptions):
    framing: Framing = Field(
        "explore", description="The instruction: explore (neutral), or the leading find or find-or-refute."
    )
    actions: Literal["tools", "text"] = Field(
        "tools", description="How a player acts: by tools, or by lines of text if it cannot call tools."
    )


class ConstraintsBase(Family):
    name = "constraints"
    summary = "Judgement: solve a constraint puzzle, or give up on one that has no solution."
    Options = ConstraintsOptions
    options: ConstraintsOptions
    dial = Dial("level", 1, 20)

    default_levels: ClassVar[tuple[int, ...]]
    harder: ClassVar[str]
    easier: ClassVar[str]
    speed_caption: ClassVar[str]

    def __init__(self, options: ConstraintsOptions) -> None:
        super().__init__(options)
        self.design = Design(
            schedule="sweep",
            trials=50,
            levels=self.default_levels,
            start=3,
            guess=options.guess,
            dealt=True,
            multi_turn=True,
            harder=self.harder,
            easier=self.easier,
        )

    def measure(self, played: Played) -> Findings:
        from ogive.families.constraints import card  # It imports scipy, which playing does not need.

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.constraints import card

        return card.section(players, self.speed_caption)


def constraint_types(puzzle: Puzzle) -> str:
    present = {rule.kind for rule in puzzle.constraints}
    return " ".join(kind for kind in Kind if kind in present)
