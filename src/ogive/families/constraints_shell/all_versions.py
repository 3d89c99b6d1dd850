"""What every version of the `constraints-shell` family has in common."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from random import Random
from typing import ClassVar

from ogive.core.cases import Brief, Case, Draw
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Difference, Findings, Section
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints_shell import grading, plays
from ogive.families.constraints_shell.levels import Form, form_at
from ogive.families.constraints_shell.world import open_world
from ogive.families.puzzles.class_balance import should_be_solvable
from ogive.families.puzzles.generators import GeneratedPuzzle
from ogive.families.puzzles.options import PuzzleOptions
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.terminal import BASH
from ogive.sandbox import describe


class ConstraintsShellBase(Family):
    name = "constraints-shell"
    summary = "Tool building: constraint puzzles too large for the head, with a terminal."
    Options: ClassVar[type[PuzzleOptions]] = PuzzleOptions
    options: PuzzleOptions
    grader_version = 3

    prompt: ClassVar[str]
    default_levels: ClassVar[tuple[int, ...]]
    harder: ClassVar[str]
    strong_steps: ClassVar[int | None]  # The effort of the strong baseline.

    def __init__(self, options: PuzzleOptions) -> None:
        super().__init__(options)
        self.design = Design(
            schedule="sweep",
            trials=2 * len(self.default_levels),
            levels=self.default_levels,
            start=3,
            guess=options.guess,
            dealt=True,
            multi_turn=True,
            minutes=15,
            # Every turn rereads the history, and time should be the limit that binds.
            episode_tokens=5_000_000,
            sandboxed=True,
            harder=self.harder,
            easier="Try -f constraints, whose puzzles are small enough to solve without tools.",
        )

    async def prepare(self, host: Host) -> Json:
        return await describe(host.sandbox)

    def is_solvable(self, draw: Draw) -> bool:
        return should_be_solvable(draw, self.options.solvable, len(self.default_levels))

    def build_case(self, level: int, made: GeneratedPuzzle) -> Case:
        form = form_at(level).value
        tags = {"solvable": made.key["solvable"], "clique": made.clique, "form": form}
        if made.dead_ends is not None:
            tags["dead_ends"] = float(made.dead_ends)  # As a whole number it can overflow a reader's 64 bits.
        world = {"puzzle": made.puzzle.to_json(), "form": form}
        return Case(Brief(self.prompt, (BASH,)), world, made.key, tags)

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        return open_world(host.sandbox, Puzzle.from_json(case.world["puzzle"]), Form(case.world["form"]))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return plays.controls(case)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return plays.baseline(strength, random, self.strong_steps)

    def measure(self, played: Played) -> Findings:
        from ogive.families.constraints_shell import card  # It imports scipy, which playing does not need.

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.constraints_shell import card

        return card.section(players)

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        from ogive.families.puzzles.differences import puzzle_differences

        return puzzle_differences(players)
