"""Curves fitted to a user's table, as text and in the JSON shape of the card's rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogive.analysis.table_fits import Fitted
from ogive.core.number_format import estimate_text, level_text
from ogive.core.text import counted
from ogive.core.transcripts import Outcome
from ogive.report.phrases import outcomes_text


def fit_lines(fits: Sequence[Fitted]) -> Iterator[str]:
    for fit in fits:
        curve = fit.curve
        yield " on ".join(filter(None, (fit.run.player, fit.run.family)))
        yield f"  threshold   {estimate_text(curve.threshold, tried=curve.tried)}"
        if curve.sharpness.value is not None:
            unit = "natural-log unit" if curve.ruler.log else "unit"
            yield f"  sharpness   {estimate_text(curve.sharpness)} log-odds per {unit}"
        if curve.tried:
            levels = " to ".join(map(level_text, dict.fromkeys(curve.tried)))
            yield f"  trials      {fit.trials:,} at {levels}: {outcomes_text(fit.outcomes, scored=True)}"
        if unscored := outcomes_text(fit.outcomes, scored=False):
            yield f"  not scored  {unscored}"
        yield from (f"  note        {note}" for note in _notes(fit))


def fits_json(fits: Sequence[Fitted]) -> dict[str, Any]:
    rows = [
        {
            "player": fit.run.player,
            "family": fit.run.family or None,
            "trials": fit.trials,
            "outcomes": {outcome.value: fit.outcomes.get(outcome, 0) for outcome in Outcome},
            "threshold": fit.curve.threshold,
            "sharpness": fit.curve.sharpness,
            "cost_usd": fit.cost_usd,
            "flags": ["poor-fit"] if fit.curve.poor_fit else [],
            "notes": list(_notes(fit)),
        }
        for fit in fits
    ]
    return {"rows": rows}


def _notes(fit: Fitted) -> Iterator[str]:
    curve = fit.curve
    yield from fit.run.table.notes
    if (family := fit.run.known_family) and not family.design.curve:
        yield f"The levels of {family.name} are not a measured dial, so this threshold says little."
    if fit.missing:
        yield f"Left out as missing, not counted as failures: {counted(fit.missing, 'row')} with no result."
    if curve.poor_fit:
        yield "Poor fit: the pass rate does not fall as one S-curve. A higher level must be a harder one."
    if curve.too_few_trials:
        yield "These trials are too few to place a threshold. Add more."
    elif side := curve.threshold.beyond:
        yield f"Nothing is extrapolated. Add {'higher' if side == 'above' else 'lower'} levels."
    elif curve.tried and curve.tried.low == curve.tried.high:
        yield "One level cannot place a curve. Add others."
    if curve.tried and not curve.ruler.log and 0 < 30 * curve.tried.low <= curve.tried.high:
        yield "The levels span a wide range, which --log may fit better."
