"""An axis's range and its ticks."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from ogive.core.findings import Estimate
from ogive.core.number_format import level_text

_DAYS_FOR_MONTHS = 100  # A shorter axis of dates has ticks at days.


def percent(value: float) -> str:
    return f"{level_text(value * 100)}%"


@dataclass(frozen=True)
class Scale:
    label: str
    low: float
    high: float
    log: bool = False
    whole: bool = False  # Ticks fall on whole numbers only.
    text: Callable[[float], str] = level_text

    @classmethod
    def around(
        cls,
        label: str,
        values: Iterable[float | None],
        *,
        log: bool = False,
        whole: bool = False,
        text: Callable[[float], str] = level_text,
    ) -> "Scale":
        """A range that holds every known value, with a little to spare. Zero stays an end if it is one."""
        known = [value for value in values if value is not None and math.isfinite(value)] or [1.0]
        low, high = min(known), max(known)
        if log and low > 0:
            spare = (high / low) ** 0.04 if high > low * 1.001 else 2.0
            return cls(label, low / spare, high * spare, True, whole, text)
        spare = (high - low) * 0.04
        if math.isclose(low, high):
            spare = abs(high) / 4 or 1.0
        return cls(label, low - spare if low else low, high + spare, False, whole, text)

    @classmethod
    def of_shares(cls, label: str) -> "Scale":
        return cls(label, 0, 1, text=percent)

    @property
    def title(self) -> str:
        return f"{self.label}, log scale" if self.log else self.label

    def position(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end, and never past either."""
        value = min(max(value, self.low), self.high)
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def ends(self, estimate: Estimate) -> tuple[float, float]:
        """An interval, in which an open end runs to the edge."""
        low = self.low if estimate.low is None else estimate.low
        high = self.high if estimate.high is None else estimate.high
        return low, high

    def ticks(self, length: float, room: Callable[[str], float]) -> list[float]:
        """The most round values whose labels, each taking `room`, stay apart on an axis this long."""
        for ticks in self._choices():
            places = [(self.position(tick) * length, room(self.text(tick)) / 2) for tick in ticks]
            if all(left + a <= right - b for (left, a), (right, b) in pairwise(places)):
                return ticks
        return []

    def _choices(self) -> Iterable[list[float]]:
        """Sets of round values, from fine to coarse."""
        if self.log and self.high / self.low >= 8:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            for leads, stride in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4)):
                yield self._inside(lead * 10.0**power for power in powers[::stride] for lead in leads)
            return
        span = self.high - self.low
        unit = 10.0 ** math.floor(math.log10(span / 10))
        for step in (unit * times for times in (1, 2, 5, 10, 20, 50, 100, 200)):
            if span / step <= 9:
                counts = range(math.floor(self.low / step), math.ceil(self.high / step) + 1)
                yield self._inside(count * step for count in counts)

    def _inside(self, ticks: Iterable[float]) -> list[float]:
        slack = (self.high - self.low) * 1e-9
        inside = (tick for tick in ticks if self.low - slack <= tick <= self.high + slack)
        return [tick for tick in inside if not self.whole or math.isclose(tick, round(tick))]


@dataclass(frozen=True)
class DateScale(Scale):
    """Its values are days, as `date.toordinal` counts them."""

    @classmethod
    def over(cls, label: str, days: Iterable[float]) -> "DateScale":
        around = Scale.around(label, days)
        low, high = max(around.low, 1), min(around.high, date.max.toordinal())
        length = len("2025-03-01" if high - low < _DAYS_FOR_MONTHS else "2025-03")
        return cls(label, low, high, whole=True, text=lambda day: str(date.fromordinal(round(day)))[:length])

    def _choices(self) -> Iterable[list[float]]:
        if self.high - self.low < _DAYS_FOR_MONTHS:
            yield from super()._choices()
            return
        first, last = (date.fromordinal(round(day)).year for day in (self.low, self.high))
        for step in (1, 2, 3, 6, 12, 24, 60, 120, 1200):
            months = [month for month in range(first * 12, last * 12 + 12) if month % step == 0]
            yield self._inside(date(month // 12, month % 12 + 1, 1).toordinal() for month in months)


def spanned(estimates: Iterable[Estimate]) -> list[float | None]:
    """Every number in some estimates, for `Scale.around`."""
    return [number for each in estimates for number in (each.value, each.low, each.high)]
