"""The `constraints-shell` family."""

from pydantic import Field

from ogive.core.cases import Case, Dial, Draw
from ogive.families.constraints_shell.all_versions import ConstraintsShellBase
from ogive.families.constraints_shell.levels import TOP_LEVEL, shape_of
from ogive.families.constraints_shell.version1 import ConstraintsShellV1
from ogive.families.puzzles.generators.by_search import SearchShape, generate_by_search
from ogive.families.puzzles.generators.planted import generate_planted
from ogive.families.puzzles.options import PuzzleOptions
from ogive.families.terminal import describe_terminal_limits

_PROMPT = """Explore the following system.

It is the program ./system, in the folder where your shell starts. A reply that runs no command is your \
last."""


class ShellOptions(PuzzleOptions):
    # A player whose search runs out can still give up, and so passes the rest by luck.
    solvable: float = Field(0.75, ge=0, le=1, description="The share of puzzles that have a solution.")


class ConstraintsShell(ConstraintsShellBase):
    version = 2
    earlier_versions = (ConstraintsShellV1,)
    Options = ShellOptions

    dial = Dial("level", 1, TOP_LEVEL)
    prompt = _PROMPT
    default_levels = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20)
    harder = f"Try higher --levels, up to {TOP_LEVEL}."
    strong_steps = 20_000

    def generate(self, draw: Draw) -> Case:
        level, solvable = round(draw.level), self.is_solvable(draw)
        shape = shape_of(level)
        if isinstance(shape, SearchShape):
            return self.build_case(level, generate_by_search(shape, draw.random(), solvable=solvable))
        return self.build_case(level, generate_planted(shape, draw.random(), solvable=solvable))

    def describe_limits(self, seconds: float | None, tokens: int | None) -> str:
        return describe_terminal_limits(seconds, tokens)
