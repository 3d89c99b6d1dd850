"""How much search each level's puzzles need, and how many actions they allow."""

from ogive.families.puzzles.generators.by_search import EVERY_KIND, SearchShape
from ogive.families.puzzles.puzzle import Kind

CHECKS = 6  # Enough to fix a slip, and far too few to search by trial and error.
_SPARE_ACTIONS = 20

_PLAIN = {Kind.DIFFERENT: 12.0, Kind.SAME: 1.5, Kind.IS: 2.0, Kind.IS_NOT: 4.0}

# The bands of dead ends rise by a factor of 1.5. Each has a size at which random puzzles often fall in it.
LEVELS = {
    1: SearchShape(4, 2, _PLAIN, (0, 0), shortcuts=True),
    2: SearchShape(5, 3, _PLAIN, (0, 0), shortcuts=True),
    3: SearchShape(7, 3, _PLAIN, (0, 0), shortcuts=True),
    4: SearchShape(11, 3, EVERY_KIND, (1, 4), shortcuts=True),
    5: SearchShape(16, 3, EVERY_KIND, (2, 8), shortcuts=True),
    6: SearchShape(16, 4, EVERY_KIND, (3, 12), shortcuts=True),
    7: SearchShape(18, 4, EVERY_KIND, (4, 16), shortcuts=True),
    8: SearchShape(21, 4, EVERY_KIND, (6, 24), shortcuts=True),
    9: SearchShape(24, 4, EVERY_KIND, (9, 36), shortcuts=True),
    10: SearchShape(28, 4, EVERY_KIND, (13, 52), shortcuts=True),
    11: SearchShape(33, 4, EVERY_KIND, (20, 80), shortcuts=True),
    12: SearchShape(38, 4, EVERY_KIND, (30, 120)),
    13: SearchShape(43, 4, EVERY_KIND, (45, 180)),
    14: SearchShape(48, 4, EVERY_KIND, (67, 268)),
    15: SearchShape(53, 4, EVERY_KIND, (100, 400)),
    16: SearchShape(58, 4, EVERY_KIND, (150, 600)),
    17: SearchShape(63, 4, EVERY_KIND, (225, 900)),
    18: SearchShape(68, 4, EVERY_KIND, (340, 1360)),
    19: SearchShape(74, 4, EVERY_KIND, (500, 2000)),
    20: SearchShape(80, 4, EVERY_KIND, (750, 3000)),
    21: SearchShape(88, 4, EVERY_KIND, (1100, None)),
    22: SearchShape(97, 4, EVERY_KIND, (1700, None)),
    23: SearchShape(107, 4, EVERY_KIND, (2500, None)),
    24: SearchShape(118, 4, EVERY_KIND, (3800, None)),
    25: SearchShape(130, 4, EVERY_KIND, (5700, None)),
}


def actions_at(level: int) -> int:
    """The budget of actions, with room to enter an assignment one entity at a time."""
    return LEVELS[level].entities + _SPARE_ACTIONS
