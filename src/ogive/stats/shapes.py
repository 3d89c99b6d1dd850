"""The falling curves that a pass rate may follow, and what is believed of them before any trial.

Levels are positions on the dial. Lapses, floors and `skill` are shares of the way from the rate that
guessing earns to 1, so that a threshold always lies at one half.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.errors import UsageError
from ogive.stats.dial_range import Floats, is_number

MARGIN = 1 / 6  # A threshold this far past an end of the dial is as likely as one on it.
_STEEP, _SHALLOW = math.log(1 / 72), math.log(1 / 3)
_MEAN_LAPSE = 0.025
_MANY_LAPSES = 0.1  # The chance that the lapse rate is not a small one.
_HAZARD_STRETCH = 2 * math.log(2)  # Makes a scale mean the same slope at the midpoint of either curve.
_NEVER = 1e-20  # Keeps a rate's logarithm finite.


class Parameters(NamedTuple):
    """Arrays that broadcast against each other."""

    centre: Floats  # The threshold, or the midpoint of a curve that has none.
    log_scale: Floats
    lapse: Floats
    floor: Floats


@dataclass(frozen=True)
class Shape:
    """A fall from a ceiling, which lapses lower, to a floor."""

    prior: float
    constant_hazard: bool = False  # A fixed chance of error at each step, on a log dial. Otherwise logistic.
    lapses: tuple[float, float] = (0.0, 0.499)
    floors: tuple[float, float] = (0.0, 0.0)

    @property
    def stays(self) -> Literal["above", "below"] | None:
        """The side of one half that the curve never leaves."""
        if self.floors[0] >= 0.5:
            return "above"
        return "below" if self.lapses[0] >= 0.5 else None

    def pass_rate(self, position: Floats | float, given: Parameters, guess: float) -> Floats:
        """It is never exactly 0 or 1."""
        distance = (position - given.centre) / self._scale(given)
        rate: Floats = np.exp(np.clip(distance, -20, 40)) * self._failing_at_centre(given)
        if self.constant_hazard:
            np.exp(-np.minimum(rate, 40, out=rate), out=rate)
        else:
            rate += 1
            np.reciprocal(rate, out=rate)
        rate *= (1 - guess) * (1 - given.lapse - given.floor)
        rate += guess + (1 - guess) * given.floor + _NEVER
        return rate

    def crossing(self, skill: float, given: Parameters) -> Floats:
        """Where the curve falls to `skill`. It is infinite where the floor or the ceiling is in the way."""
        left = (skill - given.floor) / (1 - given.lapse - given.floor)
        failing = self._failing(np.clip(left, 1e-12, 1 - 1e-12))
        position = given.centre + self._scale(given) * np.log(failing / self._failing_at_centre(given))
        return np.where(left <= 0, np.inf, np.where(left >= 1, -np.inf, position))

    def _scale(self, given: Parameters) -> Floats:
        return np.exp(given.log_scale) * (_HAZARD_STRETCH if self.constant_hazard else 1)

    def _failing_at_centre(self, given: Parameters) -> Floats:
        left = (0.5 - given.floor) / (1 - given.lapse - given.floor)
        return self._failing(np.full_like(left, 0.5) if self.stays else left)

    def _failing(self, left: Floats) -> Floats:
        """The odds of failing, or the cumulative hazard, where that share of the fall is still to come."""
        return -np.log(left) if self.constant_hazard else (1 - left) / left


LOGISTIC = Shape(0.5)
SHAPES = (
    LOGISTIC,
    Shape(0.15, constant_hazard=True),
    Shape(0.34, floors=(0.0, 0.499)),
    Shape(0.005, lapses=(0.0, 0.15), floors=(0.5, 0.8)),
    Shape(0.005, lapses=(0.5, 0.8)),
)


def check_guess(guess: float) -> None:
    if not (is_number(guess) and 0 <= guess < 1):
        raise UsageError(f"Guessing cannot earn a pass rate of {guess!r}. Give at least 0 and less than 1.")


# The priors are log densities, up to a constant. Their tails let enough data reach any curve.


def centre_prior(centre: Floats) -> Floats:
    return -3 * np.log1p(_outside(centre, -MARGIN, 1 + MARGIN) / MARGIN)


def scale_prior(log_scale: Floats) -> Floats:
    return -2.5 * _outside(log_scale, _STEEP, _SHALLOW)


def lapse_prior(lapse: Floats) -> Floats:
    few = 4 / (3 * _MEAN_LAPSE) * (1 + lapse / (3 * _MEAN_LAPSE)) ** -5
    return np.log((1 - _MANY_LAPSES) * few + _MANY_LAPSES * 2)


def floor_prior(floor: Floats) -> Floats:
    """It rises with the floor, since a low one is much like none."""
    return np.log(floor + 0.1)


def _outside(values: Floats, low: float, high: float) -> Floats:
    return np.abs(values - np.clip(values, low, high))
