"""What rows cost on like work. A search plays other levels for each row, and hard levels cost more."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, TypeAlias

from ogive.analysis.card_parts import Row
from ogive.core.findings import Estimate
from ogive.core.transcripts import Trial
from ogive.stats.cost_curve import cost_at
from ogive.stats.dial_range import DialRange
from ogive.stats.means import mean_interval

CostUnit: TypeAlias = Literal["usd", "output_tokens"]

_MIN_KNOWN = 0.8  # The share of a row's trials whose cost must be known.


@dataclass(frozen=True)
class TrialCost:
    estimate: Estimate
    extrapolated: bool = False  # The row was not played on both sides of that level.


def trial_cost(row: Row, level: float | None, unit: CostUnit = "usd") -> TrialCost | None:
    """The mean for a scored trial at `level`, or over all the row's. None is unknown."""
    scored = row.source.played().trials
    amounts = [(trial.level, _amount(trial, unit)) for trial in scored]
    known = [(at, amount) for at, amount in amounts if amount is not None]
    if not known or len(known) < _MIN_KNOWN * len(scored):
        return None
    levels, costs = zip(*known, strict=True)
    if level is None:
        return TrialCost(mean_interval(costs, bounded=False))
    dial = row.source.condition.dial
    ruler = DialRange(dial.low, dial.high, dial.log)
    estimate = cost_at(float(ruler.position(level)), ruler.position(levels), costs)
    return TrialCost(estimate, any(costs) and not min(levels) <= level <= max(levels))


def common_level(rows: Sequence[Row]) -> float | None:
    """A level to compare these rows' costs at, or None if they are sweeps of the same levels."""
    conditions = [row.source.condition for row in rows]
    same_sweep = len({each.levels for each in conditions}) == 1 and all(
        each.schedule == "sweep" for each in conditions
    )
    if same_sweep or not conditions[0].design.curve:
        return None
    return median_low(median_low(trial.level for trial in row.source.played().trials) for row in rows)


def _amount(trial: Trial, unit: CostUnit) -> float | None:
    return trial.cost_usd if unit == "usd" else trial.usage.output_tokens
