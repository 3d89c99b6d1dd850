"""The difference between two players' independent runs of one task. Each gives a - b, and a p-value."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

from ogive.core.findings import ALPHA, Estimate
from ogive.stats.means import widest
from ogive.stats.standard_errors import Floats, MeanError


def rate_difference(a: Sequence[float], b: Sequence[float]) -> tuple[Estimate, float | None]:
    """The difference of pass rates: Fisher's exact test, and the melded interval that goes with it."""
    first, second = ((round(sum(runs)), len(runs) - round(sum(runs))) for runs in (a, b))
    p = min(1.0, 2 * _tail(first, second, 0), 2 * _tail(second, first, 0))
    return Estimate(fmean(a) - fmean(b), _low_end(first, second), 0 - _low_end(second, first)), p


def _low_end(first: tuple[int, int], second: tuple[int, int]) -> float:
    from scipy.optimize import brentq

    if _tail(first, second, -1) >= ALPHA / 2:
        return -1.0
    return float(brentq(lambda gap: _tail(first, second, gap) - ALPHA / 2, -1, 1))


def _tail(first: tuple[int, int], second: tuple[int, int], gap: float) -> float:
    """The chance that the first rate minus the second is at most `gap`. At 0 it is Fisher's one-sided p.

    Each rate has the beta distribution of its passes and failures, as for Clopper and Pearson's limits: the
    first with one more failure, and the second with one more pass.
    """
    from scipy.integrate import fixed_quad
    from scipy.stats import beta

    ours, theirs = (first[0], first[1] + 1), (second[0] + 1, second[1])
    # With no pass the first rate is 0, and with no failure the second is 1.
    if not first[0]:
        return float(beta.sf(-gap, *theirs)) if second[1] else 1.0
    if not second[1]:
        return float(beta.cdf(1 + gap, *ours))

    def density(rate: Floats) -> Floats:
        found: Floats = beta.pdf(rate, *theirs) * beta.cdf(rate + gap, *ours)
        return found

    # Between these ends it is a polynomial, which this many points integrate exactly.
    low, high, points = max(0, -gap), min(1, 1 - gap), sum((*first, *second)) // 2 + 1
    return float(fixed_quad(density, low, high, n=points)[0] + beta.sf(high, *theirs))


def mean_difference(a: Sequence[float], b: Sequence[float]) -> tuple[Estimate, float | None]:
    """The wider of Welch's interval and Student's, with its p.

    Welch's alone raises false alarms where one player has very few runs, which agree by chance.
    """
    gap = fmean(a) - fmean(b)
    if min(len(a), len(b)) < 2:
        return Estimate(gap, None, None), None
    if not variance(a) + variance(b):
        # With no spread to go on, only the order of the runs is evidence.
        p = 1.0 if a[0] == b[0] else 2 / math.comb(len(a) + len(b), len(a))
        return Estimate(gap, gap, gap) if p < ALPHA else Estimate(gap, None, None), p
    spreads = [_welch(gap, a, b), _pooled(gap, a, b)]
    return widest(gap, spreads, -math.inf, math.inf), max(spread.p for spread in spreads)


def _welch(gap: float, a: Sequence[float], b: Sequence[float]) -> MeanError:
    first, second = variance(a) / len(a), variance(b) / len(b)
    freedom = (first + second) ** 2 / (first**2 / (len(a) - 1) + second**2 / (len(b) - 1))
    return MeanError(gap, math.sqrt(first + second), freedom)


def _pooled(gap: float, a: Sequence[float], b: Sequence[float]) -> MeanError:
    freedom = len(a) + len(b) - 2
    pooled = ((len(a) - 1) * variance(a) + (len(b) - 1) * variance(b)) / freedom
    return MeanError(gap, math.sqrt(pooled * (1 / len(a) + 1 / len(b))), freedom)
