"""Whether counts could have come from the curve that was fitted to them."""

import math

import numpy as np

from ogive.stats.level_counts import LevelCounts, sums
from ogive.stats.logistic import Floats

_Z99 = 2.326  # Passed by chance once in a hundred.
_RISING_Z = 2.576  # Once in two hundred.
_MIN_FOR_TREND = 4  # Of each result. One stray lapse or fluke can have any z.
_MAX_GROUPS = 12
_MIN_VARIANCE = 1.0
_MATERIAL = 0.02  # With enough trials every curve is a little wrong: a smaller miss in pass rate is let go.


def rises(counts: LevelCounts) -> bool:
    """Whether the player clearly does better at higher levels."""
    rarer = min(counts.passes.sum(), counts.failures.sum())
    return bool(rarer >= _MIN_FOR_TREND) and counts.trend() > _RISING_Z


def misfits(counts: LevelCounts, rates: Floats) -> bool:
    """Whether Pearson's test rejects the fitted pass rates, at the 1% level."""
    variances = counts.trials * rates * (1 - rates)
    group = _groups(variances)
    misses = sums(group, counts.passes - counts.trials * rates)
    statistic = float(np.sum(misses**2 / np.maximum(sums(group, variances), _MIN_VARIANCE)))
    material = np.any(np.abs(misses) > _MATERIAL * sums(group, counts.trials))
    return bool(material) and statistic > _critical_chi_square(max(misses.size - 2, 1))


def _groups(variances: Floats) -> list[int]:
    """Neighbouring levels pooled until each pool varies enough for its count to be near normal."""
    enough = max(_MIN_VARIANCE, variances.sum() / _MAX_GROUPS / 2)
    groups, current, gathered = [], 0, 0.0
    for variance in variances:
        if gathered >= enough:
            current, gathered = current + 1, 0.0
        groups.append(current)
        gathered += variance
    return groups


def _critical_chi_square(df: int) -> float:
    """Wilson and Hilferty's approximation to the 99th percentile."""
    spread = 2 / (9 * df)
    return df * (1 - spread + _Z99 * math.sqrt(spread)) ** 3
