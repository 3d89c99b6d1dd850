"""Allows for levels that are each a little easier or harder than their place on the dial says.

Where levels are whole numbers, each is a task of its own, as a grid of 3 by 3 differs from one of 2 by 5.
Many trials on a few such levels place those levels well, and the curve through them less well.
"""

import numpy as np

from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import LevelCounts

_ODDNESS = 0.5  # The standard deviation of a level's log-odds, if levels are odd at all.
_PRIOR = 0.7  # That they are.
_MIN_VARIANCE = 0.05  # Of a level's count. Less says nothing of its log-odds.


def widening(counts: LevelCounts, rates: Floats, threshold: float) -> float:
    """What to multiply the width of the threshold's interval by, given the fitted rates and its position."""
    variances = counts.trials * rates * (1 - rates)
    kept = variances > _MIN_VARIANCE
    if kept.sum() < 2 or np.any(counts.levels != np.round(counts.levels)):
        return 1.0
    misses = (counts.passes - counts.trials * rates)[kept] / variances[kept]  # In log-odds.
    line = np.stack((np.ones(misses.size), counts.positions[kept] - threshold), axis=1)
    noise = 1 / variances[kept]
    log_odds = _log_likelihood(misses, line, noise + _ODDNESS**2) - _log_likelihood(misses, line, noise)
    chance_odd = (1 + np.tanh((log_odds + np.log(_PRIOR / (1 - _PRIOR))) / 2)) / 2
    # How far each level's log-odds move the fitted line at the threshold.
    pulls = np.linalg.pinv(line.T @ (line / noise[:, None]))[0] @ (line.T / noise)
    return float(np.sqrt(1 + chance_odd * _ODDNESS**2 * (pulls @ pulls) / (pulls**2 @ noise)))


def _log_likelihood(values: Floats, line: Floats, variances: Floats) -> float:
    """The restricted likelihood of normal values about a straight line."""
    information = line.T @ (line / variances[:, None])
    residuals = values - line @ np.linalg.pinv(information) @ (line.T @ (values / variances))
    spread = np.log(variances).sum() + np.linalg.slogdet(information)[1]
    return float(-(spread + (residuals**2 / variances).sum()) / 2)
