"""Compares two fits: two players, or one player early and late."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ogive.core.findings import Estimate, Threshold
from ogive.stats.curve import UNKNOWN, Curve
from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import LevelCounts
from ogive.stats.missing_trials import Play
from ogive.stats.play_fitting import fit_scored
from ogive.stats.posterior import rough_posterior

# Quantiles at even steps of a normal deviate reach far into the tails with few points.
_DEVIATES = np.linspace(-7, 7, 561)
_SHARES = np.array([math.erfc(-deviate / math.sqrt(2)) / 2 for deviate in _DEVIATES])
_MASS = np.exp(-(_DEVIATES**2) / 2) / np.exp(-(_DEVIATES**2) / 2).sum()
_MASS_BELOW = np.concatenate(([0], np.cumsum(_MASS)))
_MIN_P = float(_MASS[0])
_BISECTIONS = 44
_known_bounds = WeakKeyDictionary[Curve, tuple[Floats, Floats]]()  # Each curve meets every other.

_MIN_FOR_DRIFT = 20
_MIN_DRIFT_ODDS = 8.0  # Of two curves against one, set by simulating steady players.
_MAX_POINTS = 8
_FIRST_POINT = 10  # Fewer trials seldom give an interval.


def threshold_difference(a: Curve, b: Curve) -> tuple[Estimate, float | None]:
    """The threshold of `a` minus that of `b`, in levels, and the two-sided p of there being no difference.

    A threshold past the levels tried counts as anywhere out there, so the difference then has no value
    and at most one end. Where not even its sign can be told, p is None.
    """
    (min_a, max_a), (min_b, max_b) = _bounds(a), _bounds(b)
    low, negated_high = _lower_end(min_a, max_b), _lower_end(min_b, max_a)
    if low is None and negated_high is None:
        return UNKNOWN, None
    first, second = a.threshold.value, b.threshold.value
    value = None if first is None or second is None else first - second
    tail = min(_chance_at_most(min_a, max_b, 0), _chance_at_most(min_b, max_a, 0))
    high = None if negated_high is None else -negated_high
    return Estimate(value, low, high), min(max(2 * tail, _MIN_P), 1)


def _bounds(curve: Curve) -> tuple[Floats, Floats]:
    if curve not in _known_bounds:
        _known_bounds[curve] = curve.threshold_bounds(_SHARES)
    return _known_bounds[curve]


def _chance_at_most(first: Floats, second: Floats, difference: float) -> float:
    """That the first minus the second is at most `difference`, summed over all pairs of their quantiles."""
    return float(_MASS @ _MASS_BELOW[np.searchsorted(first, second + difference, side="right")])


def _lower_end(first: Floats, second: Floats) -> float | None:
    """Of the interval of their difference. It is above 0 exactly where that tail is under 2.5%."""
    finite = np.concatenate((first[np.isfinite(first)], second[np.isfinite(second)]))
    reach = float(np.ptp(finite)) + 1 if finite.size else 1
    if _chance_at_most(first, second, -reach) >= 0.025:
        return None
    # On a scale that is fine near 0, since a tail may reach very far.
    unit = reach * 1e-12 if reach < 1e6 else 1e-6
    low, high = -math.asinh(reach / unit), math.asinh(reach / unit)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if _chance_at_most(first, second, unit * math.sinh(middle)) < 0.025:
            low = middle
        else:
            high = middle
    return unit * math.sinh(high)


def drifted(whole: Curve, plays: Sequence[Play]) -> bool:
    """Whether the first and the second half of a curve's scored plays, in time order, need a curve each."""
    if len(plays) < _MIN_FOR_DRIFT:
        return False
    half = len(plays) // 2
    early, late, both = (
        _log_evidence(whole, part, len(plays)) for part in (plays[:half], plays[half:], plays)
    )
    return early + late - both > math.log(_MIN_DRIFT_ODDS)


def _log_evidence(whole: Curve, part: Sequence[Play], total: int) -> float:
    """Each play has the mean weight that repeats and clusters left it in the whole."""
    weights = np.full(len(part), whole.counts.trials.sum() / total)
    passes = weights * [bool(play.passed) for play in part]
    counts = LevelCounts.of(whole.dial, [play.level for play in part], passes, weights)
    return rough_posterior(counts, whole.guess).log_evidence


def narrowing(whole: Curve, plays: Sequence[Play]) -> list[tuple[int, Threshold]]:
    """The threshold as it stood after some of a curve's scored plays in time order, and at the end."""
    # An interval narrows fastest at first, so the points lie closest there.
    counts = np.unique(np.ceil(len(plays) * np.linspace(0, 1, _MAX_POINTS + 1) ** 1.5).astype(int)).tolist()
    earlier = [
        (count, fit_scored(whole, plays[:count]).threshold) for count in counts[:-1] if count >= _FIRST_POINT
    ]
    return [*earlier, (len(plays), whole.threshold)] if plays else []
