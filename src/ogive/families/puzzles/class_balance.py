"""Which of a study's puzzles have a solution."""

from fractions import Fraction
from random import Random

from ogive.core.cases import Draw, keyed_seed


def should_be_solvable(draw: Draw, share: float, level_count: int) -> bool:
    """Whether this draw gets the solvable twin.

    Draws come in short shuffled blocks that each hold their part of `share`, so it is exact at every count
    where it can be. Within a block the choice leans to those of a sweep's levels that have had too few
    solvable puzzles, so that no level gets mostly one class.
    """
    fraction = Fraction(share).limit_denominator(100)
    block_size = fraction.denominator if fraction.denominator <= 10 else 5
    first = draw.index - draw.index % (block_size * level_count)
    random = Random(keyed_seed(str(draw.deck), first))
    surplus = [0.0] * level_count
    for start in range(first, draw.index + 1, block_size):
        block = range(start, start + block_size)
        ranked = sorted(block, key=lambda index: surplus[index % level_count] + random.random())
        solvable = ranked[: round(fraction * block.stop) - round(fraction * block.start)]
        for index in block:
            surplus[index % level_count] += 1 - share if index in solvable else -share
    return draw.index in solvable
