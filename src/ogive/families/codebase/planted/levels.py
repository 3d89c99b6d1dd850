"""What each level plants."""

from typing import NamedTuple

from ogive.families.codebase.planted.guest.mutations import OMISSIONS, SWAPS

_ALL = (*SWAPS, *OMISSIONS)
# A condition that is the wrong way round shows at a glance.
_SUBTLE = tuple(kind for kind in _ALL if kind != "negation")
_ANY_DEPTH = 10_000


class Level(NamedTuple):
    bugs: int
    # Bugs that each break one failing test, so that fixing fewer does not clear it. Hundreds overlap by
    # chance, and to choose them for it would put the same ones in every case.
    per_symptom: int | None
    nearest: int  # The least and the greatest distance from symptom to bug.
    farthest: int
    kinds: tuple[str, ...]
    packs: int = 1  # The projects that the bugs are spread over.


LEVELS = {
    1: Level(1, 1, 0, 1, SWAPS),
    2: Level(2, 1, 0, 2, SWAPS),
    3: Level(3, 1, 1, 3, SWAPS),
    4: Level(5, 2, 1, 4, _ALL),
    5: Level(8, 2, 2, 5, _ALL),
    6: Level(12, 2, 2, 7, _ALL),
    7: Level(20, 3, 2, 10, _SUBTLE),
    8: Level(30, 3, 3, 14, _SUBTLE),
    9: Level(45, 3, 3, _ANY_DEPTH, _SUBTLE),
    10: Level(70, 4, 3, _ANY_DEPTH, _SUBTLE),
    11: Level(105, 4, 3, _ANY_DEPTH, _SUBTLE),
    12: Level(160, 5, 3, _ANY_DEPTH, _SUBTLE),
    13: Level(200, None, 1, _ANY_DEPTH, _SUBTLE, packs=2),
    14: Level(270, None, 1, _ANY_DEPTH, _SUBTLE, packs=3),
    15: Level(360, None, 1, _ANY_DEPTH, _SUBTLE, packs=3),
    16: Level(480, None, 1, _ANY_DEPTH, _SUBTLE, packs=4),
    17: Level(640, None, 1, _ANY_DEPTH, _SUBTLE, packs=4),
    18: Level(850, None, 1, _ANY_DEPTH, _SUBTLE, packs=5),
    19: Level(1100, None, 1, _ANY_DEPTH, _SUBTLE, packs=5),
    20: Level(1500, None, 1, _ANY_DEPTH, _SUBTLE, packs=5),
}
TOP = max(LEVELS)


def top_with(packs: int) -> int:
    return max(number for number, level in LEVELS.items() if level.packs <= packs)
