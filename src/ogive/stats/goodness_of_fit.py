"""Whether counts could have come from the curve that was fitted to them."""

import math

import numpy as np

from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import LevelCounts, sums

_RISING_Z = 2.576  # Passed by chance once in two hundred.
_MIN_FOR_TREND = 4  # Of each result. One stray lapse or fluke can have any z.
_MAX_GROUPS = 12
_MIN_VARIANCE = 1.0
_MATERIAL = 0.02  # With enough trials every curve is a little wrong: a smaller miss in pass rate is let go.


def rises(counts: LevelCounts) -> bool:
    """Whether the player clearly does better at higher levels."""
    rarer = min(counts.passes.sum(), counts.failures.sum())
    return bool(rarer >= _MIN_FOR_TREND) and counts.trend() > _RISING_Z


def misfit_p(counts: LevelCounts, rates: Floats) -> float:
    """The p of Pearson's test of the fitted pass rates."""
    variances = counts.trials * rates * (1 - rates)
    group = _groups(variances)
    misses = sums(group, counts.passes - counts.trials * rates)
    statistic = float(np.sum(misses**2 / np.maximum(sums(group, variances), _MIN_VARIANCE)))
    material = np.any(np.abs(misses) > _MATERIAL * sums(group, counts.trials))
    return _chi_square_tail(statistic, max(misses.size - 2, 1)) if material else 1.0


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


def _chi_square_tail(statistic: float, df: int) -> float:
    """By Wilson and Hilferty's approximation."""
    spread = 2 / (9 * df)
    return math.erfc((math.cbrt(statistic / df) - 1 + spread) / math.sqrt(2 * spread)) / 2
