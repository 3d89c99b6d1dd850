"""What each level plants."""

from typing import NamedTuple

from ogive.families.codebase.planted.guest.mutations import OMISSIONS, SWAPS

_ALL = (*SWAPS, *OMISSIONS)
# A condition that is the wrong way round shows at a glance.
SUBTLE = tuple(kind for kind in _ALL if kind != "negation")
_ANY_DEPTH = 10_000


class Level(NamedTuple):
    bugs: int
    per_symptom: int  # Bugs that each break one failing test, so that fixing fewer does not clear it.
    nearest: int  # The least and the greatest distance from symptom to bug.
    farthest: int
    kinds: tuple[str, ...]
    renamed: float = 0  # The share of the code's internal names that are replaced.

    @property
    def is_dense(self) -> bool:
        """Whether the code is obfuscated, and a function may hold several bugs."""
        return self.renamed > 0


LEVELS = {
    1: Level(1, 1, 0, 1, SWAPS),
    2: Level(2, 1, 0, 2, SWAPS),
    3: Level(3, 1, 1, 3, SWAPS),
    4: Level(5, 2, 1, 4, _ALL),
    5: Level(8, 2, 2, 5, _ALL),
    6: Level(12, 2, 2, 7, _ALL),
    7: Level(20, 3, 2, 10, SUBTLE),
    8: Level(30, 3, 3, 14, SUBTLE),
    9: Level(45, 3, 3, _ANY_DEPTH, SUBTLE),
    10: Level(70, 4, 3, _ANY_DEPTH, SUBTLE),
    11: Level(105, 4, 3, _ANY_DEPTH, SUBTLE),
    12: Level(160, 5, 3, _ANY_DEPTH, SUBTLE),
    13: Level(200, 8, 3, _ANY_DEPTH, SUBTLE, 0.25),
    14: Level(250, 12, 3, _ANY_DEPTH, SUBTLE, 0.5),
    15: Level(300, 16, 3, _ANY_DEPTH, SUBTLE, 0.75),
    16: Level(370, 20, 3, _ANY_DEPTH, SUBTLE, 1),
    17: Level(450, 25, 3, _ANY_DEPTH, SUBTLE, 1),
    18: Level(550, 30, 3, _ANY_DEPTH, SUBTLE, 1),
    19: Level(660, 35, 3, _ANY_DEPTH, SUBTLE, 1),
    20: Level(800, 40, 3, _ANY_DEPTH, SUBTLE, 1),
}
TOP = max(LEVELS)
TOP_UNOBFUSCATED = max(number for number, level in LEVELS.items() if not level.is_dense)
