"""The chance that a threshold or a score truly reaches a bar, for one row and among many."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ogive.core.findings import Estimate
from ogive.stats.curve import Curve
from ogive.stats.standard_errors import Z95

_NORMAL = NormalDist()
_SHARES = (np.arange(1000) + 0.5) / 1000
_MAX_UNKNOWN = 0.2  # The most probability that may lie where no level was played, on either side of the bar.
_SURE = 1e-9
# In standard errors from the bar: where rows may lie at all, and a crowd's possible centres and spreads.
_RANGE = 20.0
_CENTRES = np.linspace(-4, 4, 33)
_SPREADS = np.array([0.25, 0.5, 1.0, 2.0])
_CROWD_SHARES = np.array([0.3, 0.6, 0.9, 0.99])


def threshold_chance(curve: Curve, bar: float) -> float | None:
    """None where the levels played cannot tell. What they leave open counts as falling short."""
    lowest, highest = curve.threshold_bounds(_SHARES)
    least, most = float((lowest >= bar).mean()), float((highest >= bar).mean())
    return least if most - least <= _MAX_UNKNOWN or least >= 0.5 else None


def score_chance(score: Estimate, bar: float) -> float | None:
    """As for a pass rate over as many independent trials as would give this interval."""
    from scipy.special import betainc

    value, low, high = score.value, score.low, score.high
    if value is None or low is None or high is None:
        return None
    near_first = (low, high) if bar <= value else (high, low)
    end = next((end for end in near_first if 0 < end < 1 and end != value), None)
    if end is None:
        return float(value >= bar) if low == high else None
    trials = Z95**2 * end * (1 - end) / (value - end) ** 2  # Wilson's interval, solved for its size.
    return float(1 - betainc(trials * value + 1, trials * (1 - value) + 1, bar))


def among_many(chances: Sequence[float]) -> list[float]:
    """The chances, lowered where one row may just be the luckiest of a crowd that lies near the bar.

    Each row is either one of a normal crowd or anywhere at all. The crowd's centre, spread and share are
    averaged over. No chance is raised, so that a row never passes on its neighbours' trials.
    """
    from scipy.special import ndtr

    if len(chances) < 2:
        return list(chances)
    own = np.clip(chances, _SURE, 1 - _SURE)
    z = np.array([_NORMAL.inv_cdf(chance) for chance in own])
    # Rows that are certain lie anywhere out there, and must not look like a crowd.
    z = np.where(own == chances, z, np.sign(z) * _RANGE / 2)
    centre, spread, share = (each.reshape(-1, 1) for each in np.meshgrid(_CENTRES, _SPREADS, _CROWD_SHARES))
    variance = 1 + spread**2
    # Densities are relative to that of a row outside the crowd.
    in_crowd = share * _RANGE * np.exp(-((z - centre) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    density = in_crowd + (1 - share)
    crowd_prior = np.ptp(_CENTRES) / _RANGE
    log_odds = np.log(density).sum(axis=1) + np.log(crowd_prior / (1 - crowd_prior) / centre.size)
    weights = np.exp(log_odds - np.logaddexp(np.logaddexp.reduce(log_odds), 0))
    pooled = ndtr((centre + spread**2 * z) / (spread * np.sqrt(variance)))
    lowered = own + weights @ (in_crowd / density * (pooled - own))
    return [min(chance, max(float(each), 0.0)) for chance, each in zip(chances, lowered, strict=True)]
