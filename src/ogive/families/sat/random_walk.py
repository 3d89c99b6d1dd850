"""The baselines' solver: a random walk that may check only so many clauses."""

from collections.abc import Sequence
from random import Random

from ogive.families.sat.formulas import Clause


def random_walk(formula: Sequence[Clause], variables: int, checks: int, random: Random) -> list[bool]:
    """From a random setting, check every clause and fix a broken one, until all hold or the checks end."""
    true = {number if random.random() < 0.5 else -number for number in range(1, variables + 1)}
    for _ in range(checks // len(formula)):
        broken = list(filter(true.isdisjoint, formula))
        if not broken:
            break
        literal = random.choice(random.choice(broken))
        true ^= {literal, -literal}
    return [number in true for number in range(1, variables + 1)]
