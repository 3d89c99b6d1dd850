"""Curves fitted to a user's table, as text and in the JSON shape of the card's rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogive.analysis.curve_results import fall_text
from ogive.analysis.table_fits import TableFit
from ogive.core.number_format import estimate_text, level_text, number_text
from ogive.core.transcripts import Outcome
from ogive.report.comparison.sentences import player_heading
from ogive.report.json import curve_json
from ogive.report.phrases import outcomes_text


def fit_lines(fits: Sequence[TableFit]) -> Iterator[str]:
    for fit in fits:
        yield player_heading(fit.run.player, fit.run.family)
        results = fit.results
        at = "" if results.at == 0.5 else f"at {number_text(results.at, share=True)}: "
        yield f"  threshold   {at}{estimate_text(results.threshold, tried=fit.tried)}"
        if results.sharpness.value is not None:
            unit = "natural-log unit" if fit.log else "unit"
            yield f"  sharpness   {estimate_text(results.sharpness)} log-odds per {unit}"
        if results.threshold.value is not None:
            yield f"  pass rate   {fall_text(results.ceiling, results.floor)}"
        if fit.tried:
            levels = " to ".join(map(level_text, dict.fromkeys(fit.tried)))
            yield f"  trials      {fit.trials:,} at {levels}: {outcomes_text(fit.outcomes, scored=True)}"
        unscored = outcomes_text(fit.outcomes, scored=False)
        if unscored:
            yield f"  not scored  {unscored}"
        yield from (f"  note        {caveat.text}" for caveat in fit.caveats)


def fits_json(fits: Sequence[TableFit]) -> dict[str, Any]:
    rows = [
        {
            "player": fit.run.player,
            "family": fit.run.family or None,
            "trials": fit.trials,
            "outcomes": {outcome.value: fit.outcomes.get(outcome, 0) for outcome in Outcome},
            **curve_json(fit.results),
            "cost_usd": fit.cost_usd,
            "flags": [caveat.code for caveat in fit.caveats if caveat.flagged],
            "notes": [caveat.text for caveat in fit.caveats],
        }
        for fit in fits
    ]
    return {"rows": rows}
