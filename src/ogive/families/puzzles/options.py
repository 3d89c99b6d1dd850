"""The options of every puzzle family."""

from pydantic import Field

from ogive.core.family import Options


class PuzzleOptions(Options):
    solvable: float = Field(0.6, ge=0, le=1, description="The share of puzzles that have a solution.")

    @property
    def guess(self) -> float:
        """The pass rate of always giving up, capped because a curve needs some room above it."""
        return min(1 - self.solvable, 0.99)
