"""Compares two fits: two players, or one player early and late."""

import math
from functools import partial

import numpy as np

from ogive.core.findings import Estimate, Threshold
from ogive.stats.curve import UNKNOWN, Curve, Observations, Span, Weight, fit_curve
from ogive.stats.logistic import Floats

# Quantiles at even steps of a normal deviate reach far into the tails with few points.
_DEVIATES = np.linspace(-5, 5, 201)
_SHARES = np.array([math.erfc(-deviate / math.sqrt(2)) / 2 for deviate in _DEVIATES])
_MASS = np.exp(-(_DEVIATES**2) / 2) / np.exp(-(_DEVIATES**2) / 2).sum()
_PAIR_MASS = np.outer(_MASS, _MASS).ravel()
_MIN_P = 1e-4  # A fit's grid leaves out tails lighter than this.

_MIN_FOR_DRIFT = 20
_MIN_DRIFT_GAIN = 5.0  # Log posterior that two curves gain over one, set by simulating steady players.
_MAX_POINTS = 12


def threshold_difference(a: Curve, b: Curve) -> tuple[Estimate, float | None]:
    """The threshold of `a` minus that of `b`, in levels, and the two-sided p of there being no difference.

    A threshold past the levels tried counts as anywhere out there, so the difference then has no value
    and at most one end. Where not even its sign can be told, p is None.
    """
    first, second = a.threshold, b.threshold
    unplaced = any(each.value is None and each.beyond is None for each in (first, second))
    if unplaced or a.tried is None or b.tried is None:
        return UNKNOWN, None
    (min_a, max_a), (min_b, max_b) = _bounds(a, a.tried), _bounds(b, b.tried)
    lowest, highest = np.subtract.outer(min_a, max_b).ravel(), np.subtract.outer(max_a, min_b).ravel()
    value = None if first.value is None or second.value is None else first.value - second.value
    difference = Estimate(value, _quantile(lowest, 0.025), _quantile(highest, 0.975))
    if difference == UNKNOWN:
        return UNKNOWN, None
    tail = min(_PAIR_MASS[lowest <= 0].sum(), _PAIR_MASS[highest >= 0].sum())
    return difference, float(np.clip(2 * tail, _MIN_P, 1))


def _bounds(curve: Curve, tried: Span) -> tuple[Floats, Floats]:
    """The lowest and the highest that each quantile of the threshold could be.

    Past the levels tried, that is anywhere on a side where the interval is open. Where the trials close
    it, the thin tail beyond them stays where the fit puts it: at infinity it would be a floor under p.
    """
    levels, threshold = curve.threshold_quantiles(_SHARES), curve.threshold
    open_below = (threshold.beyond == "below") | ((levels < tried.low) & (threshold.low is None))
    open_above = (threshold.beyond == "above") | ((levels > tried.high) & (threshold.high is None))
    lowest = np.where(open_below, -np.inf, np.minimum(levels, tried.high))
    highest = np.where(open_above, np.inf, np.maximum(levels, tried.low))
    return lowest, highest


def _quantile(differences: Floats, share: float) -> float | None:
    order = np.argsort(differences)
    found = float(differences[order[np.searchsorted(np.cumsum(_PAIR_MASS[order]), share)]])
    return found if math.isfinite(found) else None


def drifted(
    observations: Observations,
    *,
    low: float,
    high: float,
    log: bool = False,
    guess: float = 0.0,
    weight: Weight = 1.0,
) -> bool:
    """Whether the first and the second half of trials in time order need a curve each."""
    count = len(observations)
    if count < _MIN_FOR_DRIFT:
        return False
    fit = partial(fit_curve, low=low, high=high, log=log, guess=guess)
    weights = np.broadcast_to(weight, count).tolist()
    early, late, whole = (
        fit(observations[part], weight=weights[part]).posterior.peak
        for part in (slice(count // 2), slice(count // 2, None), slice(None))
    )
    return early + late - whole > _MIN_DRIFT_GAIN


def narrowing(
    observations: Observations,
    *,
    low: float,
    high: float,
    log: bool = False,
    guess: float = 0.0,
    weight: Weight = 1.0,
) -> list[tuple[int, Threshold]]:
    """The threshold as it stood after some of the trials in time order, the last among them."""
    fit = partial(fit_curve, low=low, high=high, log=log, guess=guess)
    weights = np.broadcast_to(weight, len(observations)).tolist()
    # An interval narrows fastest at first, so the points lie closest there.
    counts = np.unique(np.ceil(len(observations) * np.linspace(0, 1, _MAX_POINTS + 1) ** 1.5).astype(int))
    return [(n, fit(observations[:n], weight=weights[:n]).threshold) for n in counts.tolist() if n]
