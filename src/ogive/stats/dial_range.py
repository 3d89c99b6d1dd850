"""Positions on a dial: 0 at its low end and 1 at its high end, on the dial's own scale."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogive.core.errors import UsageError

Floats: TypeAlias = NDArray[np.float64]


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
