"""Generators of twin puzzles: one twin has a solution, and the other has none."""

from dataclasses import dataclass
from string import ascii_uppercase

from ogive.core.moves import Json
from ogive.families.puzzles.puzzle import Puzzle

MAX_ATTEMPTS = 5000  # Far more than any level needs: it turns an impossible shape into an error.
MAX_GROUP_SIZE = 5  # The entities of a counting constraint.
_PROPERTIES = ("red", "blue", "green", "yellow", "purple", "orange", "black", "white")


@dataclass(frozen=True)
class GeneratedPuzzle:
    puzzle: Puzzle
    key: Json  # `solvable`, and either a `solution` or the numbers of a conflicting `core`.
    clique: bool  # Whether the unsolvable twin holds a pigeonhole clique.
    dead_ends: int | None = None  # The reference solver's, if they were measured.


def make_names(entities: int, properties: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of so many entities and so many properties."""
    if entities <= len(ascii_uppercase):
        return tuple(ascii_uppercase[:entities]), _PROPERTIES[:properties]
    return tuple(f"E{number + 1:02}" for number in range(entities)), _PROPERTIES[:properties]
