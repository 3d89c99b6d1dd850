"""Results as data. A family describes its part of the card with these, and a report draws them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from ogive.core.caveats import WithCaveats

ALPHA = 0.05
ComparedOn: TypeAlias = Literal["score", "threshold", "measure"]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. None is unknown, or an end that runs off the dial."""

    value: float | None
    low: float | None
    high: float | None


def negated(estimate: Estimate) -> Estimate:
    """A difference taken the other way round."""
    return Estimate(*(None if x is None else 0 - x for x in (estimate.value, estimate.high, estimate.low)))


@dataclass(frozen=True)
class Threshold(Estimate):
    """The level at which the pass rate is one half. Off the dial it has a side and no value."""

    beyond: Literal["above", "below"] | None = None


def nearest_tried(threshold: Threshold, tried: tuple[float, float]) -> float:
    """Of the lowest and highest level tried, the one that the threshold lies beyond."""
    return tried[1] if threshold.beyond == "above" else tried[0]


def surely_beyond(threshold: Threshold, tried: tuple[float, float]) -> bool:
    """Whether its whole interval lies beyond the levels tried."""
    near_end = threshold.low if threshold.beyond == "above" else threshold.high
    return near_end is not None and math.isclose(near_end, nearest_tried(threshold, tried))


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
    """Player `a` minus player `b`. Its interval excludes zero exactly when `p` is under `ALPHA`."""

    a: str
    b: str
    quantity: Quantity
    resolved: bool = False  # Whether the data show that they differ: `p_holm` is under `ALPHA`.
    p: float | None = None  # None where no test can be made.
    p_holm: float | None = None  # Corrected for the number of pairs.
    method: str = ""
    on: ComparedOn = "measure"  # The score on shared cases, the threshold, or a family's own measure.
    spending: bool = False  # Whether it is of something spent, such as time, and so not of skill.
    threshold_diff: Estimate | None = None  # Beside any measure, where the family has a dial.

    @property
    def lost_to_correction(self) -> bool:
        """Whether it would be resolved if it were the only pair."""
        return not self.resolved and self.p is not None and self.p < ALPHA

    def flipped(self) -> "Difference":
        quantity = replace(self.quantity, estimate=negated(self.quantity.estimate))
        thresholds = self.threshold_diff and negated(self.threshold_diff)
        return replace(self, a=self.b, b=self.a, quantity=quantity, threshold_diff=thresholds)


Block: TypeAlias = Table | Bars | Scatter


@dataclass(frozen=True)
class Findings(WithCaveats):
    """A family's results for one player's trials."""

    headline: Quantity | None = None  # By default the threshold, or the mean score where no curve is fitted.
    measures: Mapping[str, Any] = field(default_factory=dict)  # JSON values or estimates, for the JSON row.


@dataclass(frozen=True)
class Section(WithCaveats):
    """A family's tables and charts for all its players together."""

    blocks: tuple[Block, ...] = ()
