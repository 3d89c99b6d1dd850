"""Whether counts could have come from the curve that was fitted to them."""

import math

import numpy as np

from ogive.stats.level_counts import Tally, sums
from ogive.stats.logistic import Floats

_RARE_Z = 2.326  # Passed by chance once in a hundred.
_RISING_Z = 2.576  # Once in two hundred.
_MIN_FOR_TREND = 4  # Of each result. One stray lapse or fluke can have any z.
_MAX_GROUPS = 12
_LEAST_VARIANCE = 1.0
_MATERIAL = 0.02  # With enough trials every curve is a little wrong: a smaller miss in pass rate is let go.


def rises(tally: Tally) -> bool:
    """Whether the player clearly does better at higher levels."""
    rarer = min(tally.passes.sum(), tally.failures.sum())
    return bool(rarer >= _MIN_FOR_TREND) and tally.trend() > _RISING_Z


def strays(tally: Tally, rates: Floats) -> bool:
    """Pearson's test of the counts against fitted pass rates, at the 1% level."""
    variances = tally.trials * rates * (1 - rates)
    group = _groups(variances)
    misses = sums(group, tally.passes - tally.trials * rates)
    statistic = float(np.sum(misses**2 / np.maximum(sums(group, variances), _LEAST_VARIANCE)))
    material = np.any(np.abs(misses) > _MATERIAL * sums(group, tally.trials))
    return bool(material) and statistic > _rare_chi_square(max(misses.size - 2, 1))


def _groups(variances: Floats) -> list[int]:
    """Neighbouring levels pooled until each pool varies enough for its count to be near normal."""
    enough = max(_LEAST_VARIANCE, variances.sum() / _MAX_GROUPS / 2)
    groups, current, gathered = [], 0, 0.0
    for variance in variances:
        if gathered >= enough:
            current, gathered = current + 1, 0.0
        groups.append(current)
        gathered += variance
    return groups


def _rare_chi_square(freedom: int) -> float:
    """Wilson and Hilferty's approximation to the 99th percentile."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + _RARE_Z * math.sqrt(spread)) ** 3
