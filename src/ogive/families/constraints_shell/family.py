"""The `constraints-shell` family."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Difference, Findings, Section
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints_shell import grading, plays
from ogive.families.constraints_shell.levels import Form, form_at, shape_of
from ogive.families.constraints_shell.world import open_world
from ogive.families.puzzles.class_balance import should_be_solvable
from ogive.families.puzzles.generators.by_size import generate_by_size
from ogive.families.puzzles.options import PuzzleOptions
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.terminal import BASH
from ogive.sandbox import describe

_PROMPT = """Explore the following system.

It is the program ./system, in the folder where your shell starts. Time is limited, and a reply that runs no \
command is your last."""
_LEVELS = tuple(range(1, 11))


class ConstraintsShell(Family):
    name = "constraints-shell"
    summary = "Tool building: constraint puzzles too large for the head, with a terminal."
    Options = PuzzleOptions
    options: PuzzleOptions
    dial = Dial("level", 1, 10)
    grader_version = 2

    def __init__(self, options: PuzzleOptions) -> None:
        super().__init__(options)
        self.design = Design(
            schedule="sweep",
            trials=20,
            levels=_LEVELS,
            start=3,
            guess=options.guess,
            dealt=True,
            multi_turn=True,
            minutes=15,
            # Every turn rereads the history, and time should be the limit that binds.
            episode_tokens=5_000_000,
            sandboxed=True,
            harder="Shorten --minutes.",
            easier="Try -f constraints, whose puzzles are small enough to solve without tools.",
        )

    async def prepare(self, host: Host) -> Json:
        return await describe(host.sandbox)

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        solvable = should_be_solvable(draw, self.options.solvable, len(_LEVELS))
        made = generate_by_size(shape_of(level), draw.random(), solvable=solvable)
        form = form_at(level).value
        return Case(
            Brief(_PROMPT, (BASH,)),
            world={"puzzle": made.puzzle.to_json(), "form": form},
            key=made.key,
            tags={"solvable": solvable, "clique": made.clique, "form": form},
        )

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        return open_world(host.sandbox, Puzzle.from_json(case.world["puzzle"]), Form(case.world["form"]))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return plays.controls(case)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return plays.baseline(strength, random)

    def measure(self, played: Played) -> Findings:
        from ogive.families.constraints_shell import card  # It imports scipy, which playing does not need.

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.constraints_shell import card

        return card.section(players)

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        from ogive.families.puzzles.differences import puzzle_differences

        return puzzle_differences(players)
