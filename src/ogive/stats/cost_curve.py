"""What a trial costs at one level, from trials at the levels around it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ogive.core.findings import Estimate
from ogive.stats.dial_range import Floats
from ogive.stats.standard_errors import Z95

_NEIGHBOURS = 8
_MIN_BANDWIDTH = 0.03  # Of the dial.
_MAX_LOG_RATIO = 20.0
_ROUNDS = 25


def cost_at(position: float, positions: ArrayLike, costs: ArrayLike) -> Estimate:
    """The mean cost at a position on the dial, by local gamma regression with a log link.

    Outside the positions played the line is extrapolated, and the interval reaches to the nearest of them.
    """
    played, paid = np.asarray(positions, dtype=np.float64), np.asarray(costs, dtype=np.float64)
    if not paid.any():
        return Estimate(0.0, 0.0, 0.0)
    estimate = _local_fit(played - position, paid)
    nearest = float(np.clip(position, played.min(), played.max()))
    if nearest == position:
        return Estimate(*estimate)
    at_edge = _local_fit(played - nearest, paid)
    return Estimate(estimate[0], min(estimate[1], at_edge[1]), max(estimate[2], at_edge[2]))


def _local_fit(offsets: Floats, costs: Floats) -> tuple[float, float, float]:
    distances = np.sort(np.abs(offsets))
    bandwidth = max(distances[min(_NEIGHBOURS, distances.size) - 1], _MIN_BANDWIDTH)
    weights = np.exp(-((offsets / bandwidth) ** 2) / 2)
    mean = float(np.average(costs, weights=weights))
    if mean <= 0:
        return 0.0, 0.0, 0.0
    design = np.column_stack((np.ones_like(offsets), offsets))
    if np.ptp(offsets[weights > 1e-4]) == 0:
        design = design[:, :1]  # One level shows no slope.
    # Each trial's pull on each coefficient. For this model it is the same in every round.
    pulls = np.linalg.pinv((design.T * weights) @ design) @ (design.T * weights)
    coefficients = np.zeros(design.shape[1])
    for _ in range(_ROUNDS):
        fitted = mean * np.exp(np.clip(design @ coefficients, -_MAX_LOG_RATIO, _MAX_LOG_RATIO))
        errors = costs / fitted - 1
        coefficients += pulls @ errors / max(1.0, float(np.abs(errors[weights > 0.1]).max()) / 2)
    effective = weights.sum() ** 2 / (weights**2).sum()
    spare = max(effective - design.shape[1], 0.5)
    variance = np.average(errors**2, weights=weights) * effective / spare
    critical = Z95 + 2.5 / spare  # Close to Student's t.
    half = min(critical * math.sqrt(variance * (pulls[0] ** 2).sum()), _MAX_LOG_RATIO)
    value = mean * math.exp(float(np.clip(coefficients[0], -_MAX_LOG_RATIO, _MAX_LOG_RATIO)))
    return value, value * math.exp(-half), value * math.exp(half)
