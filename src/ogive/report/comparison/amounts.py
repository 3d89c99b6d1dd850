"""Scores, differences and p-values as text."""

from typing import NamedTuple

from ogive.analysis.comparison.results import Comparison, Pair
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_parts


class Unit(NamedTuple):
    """What an amount is of."""

    measure: str
    points: bool  # Whether it is a share of full marks, shown in percentage points.


def score_unit(comparison: Comparison) -> Unit:
    return Unit(comparison.scores.name, comparison.scores.bounded)


def ranking_unit(comparison: Comparison) -> Unit:
    return Unit("threshold", points=False) if comparison.on == "threshold" else score_unit(comparison)


def pair_unit(pair: Pair) -> Unit:
    return Unit(pair.measure, pair.share)


def gap_parts(gap: Estimate, *, points: bool) -> tuple[str, str]:
    """A difference and its interval apart. Points get one decimal, so that a column lines up."""
    if not points or gap.value is None:
        return estimate_parts(gap)
    value = f"{gap.value * 100:z.1f}"
    if gap.low is None or gap.high is None:
        return value, ""
    return value, f"[{_end_text(gap.low)}, {_end_text(gap.high)}]"


def _end_text(end: float) -> str:
    """With more decimals where one would hide which side of zero it is on."""
    points = end * 100
    decimals = next((decimals for decimals in (1, 2, 3) if round(points, decimals)), 1)
    return f"{points:z.{decimals}f}"


def gap_text(gap: Estimate, *, points: bool) -> str:
    return _joined(*gap_parts(gap, points=points))


def score_text(score: Estimate, *, share: bool) -> str:
    """A score and its interval, as in "62.5% [47.0, 75.8]"."""
    value, interval = gap_parts(score, points=share)
    return _joined(f"{value}%" if share and score.value is not None else value, interval)


def amount_text(amount: Estimate | float, unit: Unit) -> str:
    """A difference with its unit, as in "9.1 points [3.0, 15.2]"."""
    estimate = amount if isinstance(amount, Estimate) else Estimate(amount, None, None)
    value, interval = gap_parts(estimate, points=unit.points)
    return _joined(value, "points" if unit.points else f"in {unit.measure}", interval)


def difference_text(pair: Pair) -> str:
    """A pair's difference, which names its measure unless that is the score."""
    amount = amount_text(pair.diff, pair_unit(pair))
    return f"{amount} in {pair.measure}" if pair.share and pair.on != "score" else amount


def p_text(p: float | None, *, significant: bool) -> str:
    if p is None:
        return ""
    if p < 0.001:
        return "<0.001"
    if significant:
        p = min(p, 0.049)  # Never rounded up to 0.050, which would read as not significant.
    return f"{p:.3f}"


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
