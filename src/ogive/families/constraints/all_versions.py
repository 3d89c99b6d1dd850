"""What every version of the `constraints` family has in common."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Field

from ogive.core.cases import Brief, Case, Draw
from ogive.core.family import Design, Family, Played
from ogive.core.findings import Difference, Findings, Section
from ogive.core.moves import Move
from ogive.families.constraints.actions import move_of
from ogive.families.constraints.prompt import Framing
from ogive.families.constraints.text_actions import read_typing
from ogive.families.puzzles.class_balance import should_be_solvable
from ogive.families.puzzles.generators import GeneratedPuzzle
from ogive.families.puzzles.options import PuzzleOptions
from ogive.families.puzzles.puzzle import Kind
from ogive.families.puzzles.wording import read_puzzle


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

    has_assign_many: ClassVar[bool]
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

    def is_solvable(self, draw: Draw) -> bool:
        return should_be_solvable(draw, self.options.solvable, len(self.default_levels))

    def read_typed(self, brief: Brief, text: str) -> Move:
        if brief.tools:
            actions = read_typing(text, read_puzzle(brief.prompt).properties, many=self.has_assign_many)
            if actions:
                return move_of(actions, tools=True)
        return Move(text)

    def measure(self, played: Played) -> Findings:
        from ogive.families.constraints import card  # It imports scipy, which playing does not need.

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.constraints import card

        return card.section(players, self.speed_caption)

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        from ogive.families.puzzles.differences import puzzle_differences

        return puzzle_differences(players)


def build_case(brief: Brief, generated: GeneratedPuzzle, **limits: int) -> Case:
    present = {rule.kind for rule in generated.puzzle.constraints}
    kinds = " ".join(kind for kind in Kind if kind in present)
    tags = {"solvable": generated.key["solvable"], "clique": generated.clique, "constraint_types": kinds}
    if generated.dead_ends is not None:
        tags["dead_ends"] = generated.dead_ends
    return Case(brief, {"puzzle": generated.puzzle.to_json(), **limits}, generated.key, tags)
