"""What each level's puzzles look like, and what form its program takes."""

from enum import StrEnum

from ogive.families.puzzles.generators.by_size import SizeShape
from ogive.families.puzzles.puzzle import Kind


class Form(StrEnum):
    SOURCE = "source"  # Python that holds the constraints.
    BINARY = "binary"  # Compiled, with the constraints as strings.
    SEALED = "sealed"  # Compiled, with nothing of the puzzle in it.


# Constraints that fix a property are rare: they collapse a search, however many entities there are.
_KIND_WEIGHTS = {
    Kind.DIFFERENT: 12.0,
    Kind.SAME: 0.3,
    Kind.IS: 0.3,
    Kind.IS_NOT: 4.0,
    Kind.CONDITIONAL: 3.0,
    Kind.AT_MOST: 0.6,
    Kind.AT_LEAST: 0.4,
    Kind.EXACTLY: 0.4,
}

# A solver takes exponential time to certify that a clique has too few properties.
_MAX_PIGEONHOLE = 6

# Entities, properties, constraints, entities in the dense part, constraints outside it, entities in a core.
_LEVELS = {
    1: (15, 4, (20, 36), 7, 6, 4),
    2: (20, 4, (40, 50), 10, 12, 4),
    3: (25, 5, (60, 75), 11, 22, 5),
    4: (30, 5, (85, 100), 13, 32, 5),
    5: (35, 6, (115, 130), 14, 44, 5),
    6: (40, 6, (145, 160), 15, 56, 6),
    7: (45, 7, (185, 200), 16, 68, 6),
    8: (50, 7, (215, 230), 17, 82, 6),
    9: (55, 8, (260, 275), 17, 96, 6),
    10: (60, 8, (290, 300), 18, 110, 6),
}


def shape_of(level: int) -> SizeShape:
    entities, properties, constraints, dense, spread, core = _LEVELS[level]
    return SizeShape(
        (entities, entities),
        properties,
        constraints,
        _KIND_WEIGHTS,
        core=core,
        core_entities=core,
        cliques=0.25 if properties <= _MAX_PIGEONHOLE else 0,
        dense=dense,
        spread=spread,
        mismatch=1 if level <= 3 else 3,
    )


def form_at(level: int) -> Form:
    if level <= 5:
        return Form.SOURCE
    return Form.BINARY if level <= 7 else Form.SEALED
