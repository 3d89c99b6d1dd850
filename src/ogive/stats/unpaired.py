"""The difference between two players' independent runs of one task. Each gives a - b, and a p-value."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

import numpy as np

from ogive.core.findings import Estimate
from ogive.stats.standard_errors import Z95


def rate_difference(a: Sequence[float], b: Sequence[float]) -> tuple[Estimate, float | None]:
    """The difference of pass rates: Agresti and Caffo's interval, and Fisher's exact test."""
    from scipy.stats import fisher_exact

    first, second = ((sum(runs) + 1) / (len(runs) + 2) for runs in (a, b))
    half = Z95 * math.sqrt(first * (1 - first) / (len(a) + 2) + second * (1 - second) / (len(b) + 2))
    gap, centre = fmean(a) - fmean(b), first - second
    low, high = max(min(centre - half, gap), -1.0), min(max(centre + half, gap), 1.0)
    table = np.array([[round(sum(runs)), len(runs) - round(sum(runs))] for runs in (a, b)])
    return Estimate(gap, low, high), float(fisher_exact(table).pvalue)


def mean_difference(a: Sequence[float], b: Sequence[float]) -> tuple[Estimate, float | None]:
    """Welch's interval and test."""
    from scipy.special import stdtr, stdtrit

    gap = fmean(a) - fmean(b)
    if min(len(a), len(b)) < 2:
        return Estimate(gap, None, None), None
    first, second = variance(a) / len(a), variance(b) / len(b)
    if not first + second:
        # With no spread to go on, only the order of the runs is evidence.
        p = 1.0 if a[0] == b[0] else 2 / math.comb(len(a) + len(b), len(a))
        return Estimate(gap, None, None), p
    error = math.sqrt(first + second)
    freedom = (first + second) ** 2 / (first**2 / (len(a) - 1) + second**2 / (len(b) - 1))
    half = float(stdtrit(freedom, 0.975)) * error
    return Estimate(gap, gap - half, gap + half), 2 * float(stdtr(freedom, -abs(gap) / error))
