"""A regression check, for a CI log and for programs."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ogive.analysis.comparison.regression import CheckOutcome, PlayerCheck, RegressionCheck
from ogive.core.text import counted
from ogive.report.comparison import sentences, tables
from ogive.report.comparison.amounts import amount_text, difference_text, pair_unit, ranking_unit, score_unit

_HEADINGS = {
    CheckOutcome.REGRESSION: "Regression",
    CheckOutcome.INCONCLUSIVE: "Inconclusive: too little data",
    CheckOutcome.NO_REGRESSION: "No regression",
}


def check_lines(result: RegressionCheck) -> Iterator[str]:
    for _, (first, *others) in groupby(result.checks, key=lambda check: id(check.comparison)):
        comparison = first.comparison
        if comparison.on == "threshold":
            new, old = map(tables.threshold_text, comparison.players)
        else:
            new, old = (tables.mean_text(comparison, each) for each in comparison.players)
        yield sentences.player_heading(first.player, comparison.scores.family)
        if old and new:
            yield f"  {ranking_unit(comparison).measure}: old {old}, new {new}"
        yield from (f"  {_verdict(check)}" for check in (first, *others))
    yield from (caveat.text for caveat in result.caveats)
    yield f"{_HEADINGS[result.finding]}."


def _verdict(check: PlayerCheck) -> str:
    if check.change.p is None:
        return sentences.verdict(check.comparison)
    return f"{_finding(check)} {sentences.unanswered_text(check.comparison)}".strip()


def _finding(check: PlayerCheck) -> str:
    change = check.change
    unit = score_unit(check.comparison) if check.margin_on_score else pair_unit(change)
    seen = f"The change is {difference_text(change)}"
    if check.margin_on_score:
        seen += f", and {amount_text(change.score_diff, unit)}"
    if change.on == "score" or check.margin_on_score:
        seen += f" on {counted(change.n, 'shared item')}"
    margin = f"the margin of {amount_text(check.margin, unit)}"
    if check.lost_to_correction:
        why = "but not after Holm's correction for the number of checks"
        return f"{seen}: alone it would be worse by more than {margin}, {why}."
    if check.finding is CheckOutcome.REGRESSION:
        return f"{seen}: worse by more than {margin}."
    if check.finding is CheckOutcome.NO_REGRESSION:
        return f"{seen}: any loss is within {margin}."
    if check.incomplete:
        return f"{seen}, but the new results have no score for {counted(change.only_b, 'other item')}."
    if check.worse:
        return f"{seen}: it is worse, but these data cannot tell whether by more than {margin}."
    if check.margin_on_score and (change.score_diff.high or 0) < -check.margin:
        return f"{seen}: the score fell by more than {margin}, but no loss in {change.measure} is resolved."
    verdict = f"{seen}: these data cannot rule out a loss beyond {margin}."
    if check.items_needed:
        verdict += f" If nothing has changed, about {check.items_needed:,} items would."
    return verdict


def check_json(result: RegressionCheck, *, ok: bool) -> dict[str, Any]:
    notes = [caveat.text for caveat in result.caveats]
    return {"ok": ok, "result": result.finding, "checks": list(map(_check, result.checks)), "notes": notes}


def _check(check: PlayerCheck) -> dict[str, Any]:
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
        "measure": change.measure,
        "score_diff": change.score_diff,
        "p": change.p,
        "p_holm": change.p_holm,
        "resolved": change.resolved,
        "method": change.method,
        "n": change.n,
        "items_needed": check.items_needed,
        "verdict": _verdict(check),
    }
