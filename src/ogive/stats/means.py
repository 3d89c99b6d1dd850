"""One player's mean score, with an interval that holds for small samples."""

import math

import numpy as np

from ogive.core.findings import Estimate
from ogive.stats.standard_errors import (
    Z95,
    Clusters,
    Floats,
    MeanError,
    Scores,
    bootstrapped,
    clustered,
    is_graded,
    is_pass_fail,
    student,
    wald,
)


def mean_interval(
    scores: Scores, clusters: Clusters | None = None, *, bounded: bool | None = None, plain: bool = False
) -> Estimate:
    """The mean, with a 95% interval unless there are too few values or clusters for one.

    `bounded` says that scores can only lie from 0 to 1. By default the values decide, so pass False
    for costs, which may merely happen to. `plain` asks for mean ± 1.96 standard errors.
    """
    values = np.asarray(scores, dtype=float)
    if not len(values):
        return Estimate(None, None, None)
    mean = float(values.mean())
    bounded = not plain and (is_graded(values) if bounded is None else bounded)
    if len(values) < 2 and not bounded:
        return Estimate(mean, None, None)
    if plain:
        spreads = [wald(values)]
    elif bounded:
        spreads = [_padded(values)]
    else:
        spreads = [bootstrapped(values)]
    if clusters is not None:
        between = clustered(values, clusters)
        if between is None:
            return Estimate(mean, None, None)
        spreads.append(between)
    if bounded:
        return widest(mean, spreads, 0.0, 1.0)
    if plain or values.min() < 0 or not mean:
        return widest(mean, spreads, -math.inf, math.inf)
    # A sample of costs that lacks the rare large ones looks both cheaper and steadier than it is.
    half = max(spread.critical * spread.se for spread in spreads)
    return Estimate(mean, max(mean - half, 0.0), mean + half * (1 + min(half / mean, 1)))


def widest(value: float, spreads: list[MeanError], min_value: float, max_value: float) -> Estimate:
    """The interval that holds the value and every spread's interval, within what is possible."""
    ends = [value, *(end for spread in spreads for end in spread.ends)]
    return Estimate(value, max(min(ends), min_value), min(max(ends), max_value))


def _padded(values: Floats) -> MeanError:
    """The mean with passes and failures added, so that a run of equal scores does not look certain."""
    if not is_pass_fail(values):
        return student(np.append(values, (0.0, 1.0)))
    # Agresti and Coull's interval.
    rate, n = _padded_rate(float(values.sum()), len(values))
    return MeanError(rate, math.sqrt(rate * (1 - rate) / n))


def wilson_interval(passes: float, trials: float) -> Estimate:
    """A pass rate from counts, which may be fractions."""
    centre, n = _padded_rate(passes, trials)
    half = Z95 * math.sqrt(passes * (trials - passes) / trials + Z95**2 / 4) / n
    return Estimate(passes / trials, centre - half, centre + half)


def _padded_rate(passes: float, trials: float) -> tuple[float, float]:
    """The centre of both intervals, and its count: about two passes and two failures are added."""
    return (passes + Z95**2 / 2) / (trials + Z95**2), trials + Z95**2
