"""A regression check, for a CI log and for programs."""

from collections.abc import Iterator
from typing import Any

from ogive.analysis.comparison.regression import Checked, Finding, RegressionCheck
from ogive.core.text import counted
from ogive.report.comparison import sentences, tables

_HEADINGS = {
    Finding.REGRESSION: "Regression",
    Finding.INCONCLUSIVE: "Inconclusive: too little data",
    Finding.NO_REGRESSION: "No regression",
}


def gate_lines(gate: RegressionCheck) -> Iterator[str]:
    for check in gate.checks:
        comparison = check.comparison
        show = tables.threshold_text if comparison.on == "threshold" else None
        new, old = (show(p) if show else tables.mean_text(comparison, p) for p in comparison.players)
        yield " on ".join(filter(None, (check.player, comparison.scores.family)))
        if old and new:
            yield f"  {sentences.measure_name(comparison)}: old {old}, new {new}"
        yield f"  {_verdict(check)}"
    yield from gate.notes
    yield f"{_HEADINGS[gate.finding]}."


def _verdict(check: Checked) -> str:
    change, comparison = check.change, check.comparison
    if change.p is None:
        return sentences.verdict(comparison)
    items = f" on {counted(change.n, 'shared item')}" if change.on == "score" else ""
    seen = f"The change is {sentences.amount_text(comparison, change.diff)}{items}"
    margin = f"the margin of {sentences.amount_text(comparison, check.margin)}"
    if check.finding is Finding.REGRESSION:
        return f"{seen}: worse by more than {margin}."
    if check.finding is Finding.NO_REGRESSION:
        return f"{seen}: any loss is within {margin}."
    if check.thinned:
        return f"{seen}, but the new results have no score for {counted(change.only_b, 'other item')}."
    if check.worse:
        return f"{seen}: it is worse, but these data cannot tell whether by more than {margin}."
    more = f" If nothing has changed, about {check.items_needed:,} items would." if check.items_needed else ""
    return f"{seen}: these data cannot rule out a loss beyond {margin}.{more}"


def gate_json(gate: RegressionCheck, *, ok: bool) -> dict[str, Any]:
    return {"ok": ok, "result": gate.finding, "checks": list(map(_check, gate.checks)), "notes": gate.notes}


def _check(check: Checked) -> dict[str, Any]:
    change, scores = check.change, check.comparison.scores
    new, old = (p.threshold if change.on == "threshold" else p.mean for p in check.comparison.players)
    return {
        "player": check.player,
        "family": scores.family or None,
        "result": check.finding,
        "on": change.on,
        "score": scores.name,
        "lower_is_better": scores.lower_is_better,
        "margin": check.margin,
        "old": old,
        "new": new,
        "diff": change.diff,
        "p": change.p,
        "n": change.n,
        "items_needed": check.items_needed,
        "verdict": _verdict(check),
    }
