"""What each level's puzzles look like, and how many actions they allow."""

from ogive.families.puzzles.model import Kind
from ogive.families.puzzles.twins import Shape

_PLAIN = {Kind.DIFFERENT: 12.0, Kind.SAME: 1.5, Kind.IS: 1.5, Kind.IS_NOT: 3.0}
_CONDITIONAL = {**_PLAIN, Kind.CONDITIONAL: 3.0}
_ALL = {**_CONDITIONAL, Kind.AT_MOST: 0.8, Kind.AT_LEAST: 0.6, Kind.EXACTLY: 0.6}

# Entities, properties, constraints, kinds, the smallest core, and actions.
_LEVELS = {
    1: ((3, 3), 2, (3, 3), _PLAIN, 3, 20),
    2: ((4, 4), 2, (4, 5), _PLAIN, 3, 20),
    3: ((4, 5), 3, (6, 8), _PLAIN, 3, 20),
    4: ((5, 6), 3, (8, 11), _CONDITIONAL, 4, 20),
    5: ((6, 7), 3, (11, 14), _CONDITIONAL, 4, 19),
    6: ((7, 8), 3, (14, 17), _ALL, 5, 18),
    7: ((8, 9), 3, (17, 20), _ALL, 5, 17),
    8: ((8, 10), 4, (22, 28), _ALL, 6, 16),
    9: ((9, 11), 4, (26, 34), _ALL, 6, 15),
    10: ((10, 12), 4, (30, 40), _ALL, 7, 15),
    11: ((12, 13), 4, (38, 43), _ALL, 7, 16),
    12: ((14, 15), 4, (43, 48), _ALL, 8, 18),
    13: ((16, 17), 4, (48, 54), _ALL, 8, 20),
    14: ((18, 19), 4, (54, 60), _ALL, 9, 22),
    15: ((20, 21), 4, (60, 66), _ALL, 9, 24),
    16: ((22, 23), 4, (66, 72), _ALL, 10, 26),
    17: ((24, 25), 4, (72, 78), _ALL, 10, 28),
    18: ((26, 27), 4, (78, 84), _ALL, 11, 30),
    19: ((28, 29), 4, (84, 90), _ALL, 11, 32),
    20: ((30, 31), 4, (90, 96), _ALL, 12, 34),
}


def shape_of(level: int) -> Shape:
    entities, properties, constraints, mix, core, _ = _LEVELS[level]
    clique_edges = properties * (properties + 1) // 2
    cliques = 0.25 if level > 3 and clique_edges >= core else 0
    # The smallest puzzles have too few names for a close match.
    mismatch = 3 if level < 4 else 1
    return Shape(entities, properties, constraints, mix, core, cliques=cliques, mismatch=mismatch)


def actions_at(level: int) -> int:
    return _LEVELS[level][-1]
