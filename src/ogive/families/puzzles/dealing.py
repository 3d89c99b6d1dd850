"""Which of a study's puzzles have a solution."""

from fractions import Fraction
from random import Random

from ogive.core.cases import Draw, keyed_seed


def deal_solvable(draw: Draw, share: float, cycle: int) -> bool:
    """Whether this draw gets the solvable twin.

    Draws come in short shuffled blocks that each hold their due, so the share is exact at every count
    where it can be. Within a block the choice leans to whichever of a sweep's `cycle` levels are behind,
    so that no level gets mostly one class.
    """
    due = Fraction(share).limit_denominator(100)
    block = due.denominator if due.denominator <= 10 else 5
    first = draw.index - draw.index % (block * cycle)
    random = Random(keyed_seed(str(draw.deck), first))
    surplus = [0.0] * cycle
    for start in range(first, draw.index + 1, block):
        places = range(start, start + block)
        ranked = sorted(places, key=lambda place: surplus[place % cycle] + random.random())
        solvable = ranked[: round(due * places.stop) - round(due * places.start)]
        for place in places:
            surplus[place % cycle] += (place in solvable) - share
    return draw.index in solvable
