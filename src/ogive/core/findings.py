"""Results as data. A family describes its part of the card with these, and a report draws them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ogive.core.caveats import WithCaveats


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. None is unknown, or an end that runs off the dial."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Threshold(Estimate):
    """The level at which the pass rate is one half. Off the dial it has a side and no value."""

    beyond: Literal["above", "below"] | None = None

    def edge(self, tried: tuple[float, float]) -> float:
        """Of the lowest and highest level tried, the one that it lies beyond."""
        return tried[1] if self.beyond == "above" else tried[0]

    def surely_beyond(self, tried: tuple[float, float]) -> bool:
        """Whether its whole interval lies beyond the levels tried."""
        near_end = self.low if self.beyond == "above" else self.high
        return near_end is not None and math.isclose(near_end, self.edge(tried))


@dataclass(frozen=True)
class Quantity:
    """An estimate with the name of what it measures."""

    label: str
    estimate: Estimate
    share: bool = False  # Shown as a percentage.


Cell: TypeAlias = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    shares: tuple[str, ...] = ()  # The columns to show as percentages.
    terminal: bool = False  # Important enough for the terminal card too.
    private: bool = False  # It shows a case, a key or a reply, so a public card leaves it out.


@dataclass(frozen=True)
class Bars:
    """Counts or rates by category, with one series for each player."""

    title: str
    unit: str
    categories: tuple[str, ...]
    series: Mapping[str, tuple[float, ...]]
    caption: str = ""


@dataclass(frozen=True)
class Point:
    player: str
    x: Estimate
    y: Estimate


@dataclass(frozen=True)
class Scatter:
    """Points, with error bars where their estimates have ends."""

    title: str
    x_label: str
    y_label: str
    points: tuple[Point, ...]
    caption: str = ""
    diagonal: bool = False  # Draw the line y = x.


@dataclass(frozen=True)
class Difference:
    """Player `a` minus player `b`. It is `resolved` when the data show that they differ."""

    a: str
    b: str
    quantity: Quantity
    resolved: bool


Block: TypeAlias = Table | Bars | Scatter


@dataclass(frozen=True)
class Findings(WithCaveats):
    """A family's results for one player's trials."""

    headline: Quantity | None = None  # By default the threshold, or the mean score where no curve is fitted.
    measures: Mapping[str, Any] = field(default_factory=dict)  # JSON values or estimates, for the JSON row.


@dataclass(frozen=True)
class Section(WithCaveats):
    """A family's tables, charts and differences for all its players together."""

    blocks: tuple[Block, ...] = ()
    differences: tuple[Difference, ...] | None = None  # None leaves it to thresholds, or to paired scores.
