"""The falling curve that the search and the fit share, and what is believed of it before any trial.

Everything here is in positions: 0 is the low end of the dial and 1 the high end, on the dial's own scale.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogive.core.errors import UsageError

Floats: TypeAlias = NDArray[np.float64]

MARGIN = 1 / 6  # A threshold this far past an end of the dial is as likely as one on it.
_STEEP, _SHALLOW = math.log(1 / 72), math.log(1 / 3)
_MEAN_LAPSE = 0.025


def is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


@dataclass(frozen=True)
class DialRange:
    """Converts between levels and positions."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if not (is_number(self.low) and is_number(self.high) and self.low <= self.high):
            raise UsageError(
                f"A dial cannot run from {self.low!r} to {self.high!r}. Give two finite numbers, lower first."
            )
        self.check(self.low)
        if not math.isfinite(self.span):
            raise UsageError(f"The dial from {self.low:g} to {self.high:g} is too long. Rescale its levels.")

    def check(self, level: float) -> None:
        if not is_number(level):
            raise UsageError(f"{level!r} is not a level. Give a finite number.")
        if self.log and level <= 0:
            raise UsageError(
                f"A logarithmic dial has no level {level:g}. Use levels above 0, or a linear dial."
            )

    @property
    def span(self) -> float:
        """The dial's length, in natural-log units on a log dial. A dial of one level is given length 1."""
        return (math.log(self.high / self.low) if self.log else self.high - self.low) or 1.0

    def position(self, levels: ArrayLike) -> Floats:
        values = np.asarray(levels, dtype=np.float64)
        return (np.log(values / self.low) if self.log else values - self.low) / self.span

    def level(self, positions: ArrayLike) -> Floats:
        distance = np.asarray(positions, dtype=np.float64) * self.span
        return self.low * np.exp(np.minimum(distance, 600)) if self.log else self.low + distance


def check_guess(guess: float) -> None:
    if not (is_number(guess) and 0 <= guess < 1):
        raise UsageError(f"Guessing cannot earn a pass rate of {guess!r}. Give at least 0 and less than 1.")


def pass_rate(
    position: Floats | float, threshold: Floats, log_scale: Floats, lapse: Floats, guess: float
) -> Floats:
    """A logistic fall to `guess`, from a ceiling that lapses lower. It is never exactly 0 or 1.

    At the threshold it is halfway between `guess` and 1, whatever the lapse.
    """
    odds_against = np.exp(np.clip((position - threshold) * np.exp(-log_scale), -30, 60))
    rate: Floats = odds_against * (1 - 2 * lapse)
    rate += 1
    np.divide((1 - guess) * (1 - lapse), rate, out=rate)
    rate += guess
    return rate


# The priors are log densities, up to a constant. Their tails let enough data reach any curve.


def threshold_prior(threshold: Floats) -> Floats:
    return -3 * np.log1p(_outside(threshold, -MARGIN, 1 + MARGIN) / MARGIN)


def scale_prior(log_scale: Floats) -> Floats:
    return -2.5 * _outside(log_scale, _STEEP, _SHALLOW)


def lapse_prior(lapse: Floats) -> Floats:
    return -5 * np.log1p(lapse / (3 * _MEAN_LAPSE))


def _outside(values: Floats, low: float, high: float) -> Floats:
    return np.abs(values - np.clip(values, low, high))
