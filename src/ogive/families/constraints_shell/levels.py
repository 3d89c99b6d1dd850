"""How much search each level's puzzles need, and what form its program takes."""

from enum import StrEnum
from fractions import Fraction

from ogive.families.puzzles.generators.by_search import EVERY_KIND, SearchShape
from ogive.families.puzzles.generators.planted import PROPERTIES, PlantedShape

TOP_LEVEL = 40
FACTOR = Fraction(16, 3)  # From level to level. It is what one more holder of each property costs.

_SMALL = {1: (8, 3), 2: (13, 3), 3: (24, 4)}  # Entities and properties, where a solver can certify a key.
_LOOSE = {4: 75, 5: 44}  # A planted puzzle has at least 24 entities, and further constraints make it easier.


class Form(StrEnum):
    SOURCE = "source"  # Python that holds the constraints.
    BINARY = "binary"  # Compiled, with the constraints as strings.
    SEALED = "sealed"  # Compiled, with nothing of the puzzle in it.


def dead_ends_at(level: int) -> int:
    """How many the reference solver meets in a typical puzzle."""
    return round(FACTOR ** (level - 1))


def shape_of(level: int) -> SearchShape | PlantedShape:
    # The deeper the tree, the rougher the estimate of its size.
    tolerance = max(3, level - 10)
    band = dead_ends_at(level) // tolerance, dead_ends_at(level) * tolerance
    if level in _SMALL:
        return SearchShape(*_SMALL[level], EVERY_KIND, band, shortcuts=True)
    entities = PROPERTIES * max(4, level - 2)
    return PlantedShape(entities, _LOOSE.get(level, entities // 2), band)


def form_at(level: int) -> Form:
    if level <= 5:
        return Form.SOURCE
    return Form.BINARY if level <= 7 else Form.SEALED
