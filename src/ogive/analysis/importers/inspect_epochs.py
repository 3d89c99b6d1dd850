"""Inspect's reducers, which make one score of a sample's epochs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import comb
from statistics import fmean, median
from typing import Any, TypeAlias

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.harness_logs import Result
from ogive.analysis.importers.unanswered import column_for

Reduced: TypeAlias = Mapping[tuple[str, str, str], Any]  # By the score's name, the reducer and the sample.

MEAN = "mean"
_MEASURES = (
    *("input_tokens", "output_tokens", "reasoning_tokens"),
    *("cost_usd", "seconds", "tool_calls", "reply_chars"),
)
_WITH_COUNT = re.compile(r"(at_least|pass_at|pass_k)_(\d+)")


def one_row_a_sample(
    epochs: Sequence[Result], scores: Sequence[str], reducers: Sequence[str], logged: Reduced
) -> list[Result]:
    """Each score under each reducer, as `match,max`. Under the first reducer it also has its plain name."""
    samples = defaultdict(list)
    for epoch in sorted(epochs, key=lambda row: row["epoch"] or 0):
        samples[str(epoch["item"])].append(epoch)
    rows = []
    for sample, every in samples.items():
        scored = [epoch for epoch in every if not epoch["outcome"]]
        row = {name: value for name, value in (scored or every)[0].items() if name != "epoch"}
        row |= {name: _reduce(MEAN, [epoch[name] for epoch in scored]) for name in _MEASURES}
        # The log's own value covers a user's reducers and arguments, but also epochs invalidated since.
        is_current = all(epoch["outcome"] != "invalid" for epoch in every)
        for score in scores:
            unanswered = 2 * sum(bool(epoch.get(column_for(score))) for epoch in scored) > len(scored)
            for reducer in reducers:
                value = _reduce(reducer, [epoch.get(score) for epoch in scored])
                name = f"{score},{reducer}"
                row[name] = logged.get((score, reducer, sample), value) if is_current else value
                row[column_for(name)] = unanswered
            row[score], row[column_for(score)] = row[f"{score},{reducers[0]}"], unanswered
        rows.append(row)
    return rows


def _reduce(reducer: str, cells: Sequence[Any]) -> Any:
    """None where there is no value, and text, which is refused if it is scored, where it cannot be known."""
    values = []
    for cell in cells:
        if cell_values.is_missing(cell):
            continue
        value = cell_values.number(cell, ".")
        if value is None:
            return cell
        values.append(value)
    if not values:
        return None
    counted = _WITH_COUNT.fullmatch(reducer)
    if counted:
        return _by_passes(counted[1], int(counted[2]), values)
    if reducer in _PLAIN:
        return _PLAIN[reducer](values)
    return f"({reducer} is not in the log)"


def _by_passes(kind: str, k: int, values: Sequence[float]) -> float | None:
    count, passes = len(values), sum(value >= 1 for value in values)
    if kind == "at_least":
        return float(passes >= k)
    if count < k:
        return None
    if kind == "pass_k":
        return comb(passes, k) / comb(count, k)
    return 1 - comb(count - passes, k) / comb(count, k)


def _mode(values: Sequence[float]) -> float:
    return Counter(values).most_common(1)[0][0]


def _majority(values: Sequence[float]) -> float | None:
    mode = _mode(values)
    return mode if 2 * values.count(mode) > len(values) else None


_PLAIN: dict[str, Callable[[Sequence[float]], float | None]] = {
    MEAN: fmean,
    "median": median,
    "max": max,
    "min": min,
    "mode": _mode,
    "majority": _majority,
}
