"""`ogive.fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ogive._statistics.for_python import OnRead, for_python
from ogive._statistics.reading import Names, Where, import_options, name_of
from ogive._statistics.result import Result
from ogive.analysis.importers.in_memory import sources_of
from ogive.analysis.table_curves import FitOptions
from ogive.analysis.table_fits import TableFit, fit_sources
from ogive.core.arguments import Amount, parse_amount, pass_rate
from ogive.core.caveats import Caveat
from ogive.core.findings import Estimate, Threshold
from ogive.report.comparison.fits import fit_lines, fits_json
from ogive.report.comparison.sentences import player_heading


@dataclass(frozen=True)
class FittedRow:
    player: str
    family: str | None
    trials: int
    threshold: Threshold
    sharpness: Estimate
    flags: list[str]


class FitResult(Result):
    def __init__(self, fits: Sequence[TableFit]) -> None:
        super().__init__([_about(fit, caveat) for fit in fits for caveat in fit.caveats])
        self._fits = fits
        self.rows = [_row(fit) for fit in fits]

    def _json(self) -> dict[str, Any]:
        return fits_json(self._fits)

    def _text(self) -> str:
        return "\n".join(fit_lines(self._fits))


def _about(fit: TableFit, caveat: Caveat) -> Caveat:
    return replace(caveat, sentence=f"{player_heading(fit.run.player, fit.run.family)}: {caveat.sentence}")


def _row(fit: TableFit) -> FittedRow:
    run, results = fit.run, fit.results
    flags = [caveat.code for caveat in fit.caveats if caveat.flagged]
    return FittedRow(run.player, run.family or None, fit.trials, results.threshold, results.sharpness, flags)


def fit_results(
    on_read: OnRead,
    /,
    *sources: Any,
    log: bool | None = None,
    guess: Amount | None = None,
    at: Amount | None = None,
    level: str | None = None,
    passed: str | None = None,
    player: str | None = None,
    item: str | None = None,
    cluster: str | None = None,
    where: Where = None,
    pass_: Names = None,
    decimal: str | None = None,
) -> FitResult:
    """Find where each player's pass rate falls to one half, as `ogive fit` does, with its flags as keywords.

    A source is a path, a Card, a pandas or polars frame, or a list of dicts.

    >>> import ogive
    >>> passes = [20, 19, 16, 10, 4, 1, 0]
    >>> counts = [{"level": level, "passes": n, "trials": 20} for level, n in enumerate(passes)]
    >>> round(ogive.fit(counts).rows[0].threshold.value)
    3
    """
    guess_rate = None if guess is None else parse_amount(guess, "--guess")
    options = FitOptions(
        log, guess_rate, pass_rate(at), *map(name_of, (level, passed, player, item, cluster))
    )
    reading = import_options(on_read, where, decimal, pass_)
    return FitResult(fit_sources(sources_of(sources), reading, options))


fit = for_python("fit", fit_results)
