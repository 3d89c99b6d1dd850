"""Curves fitted to the rows of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.player_runs import PlayerRun, player_column, split_runs, with_unique_names
from ogive.analysis.importers.sources import ImportOptions, read_sources
from ogive.analysis.importers.table import Origin
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate, Threshold
from ogive.core.text import counted
from ogive.core.transcripts import Outcome
from ogive.stats.curve import Curve, fit_counts
from ogive.stats.standard_errors import Floats, Mask

_MAX_TRIALS = 1e9
_MAX_CURVES = 300
_FORMS = "Give the columns level and passed, or level, passes and trials."


@dataclass(frozen=True)
class FitOptions:
    """What the user said of the curve. None leaves it to the family, where the trials are ogive's own."""

    log: bool | None = None
    guess: float | None = None
    level: str | None = None  # The column.
    passed: str | None = None  # The column.
    player: str | None = None  # The column.


@dataclass(frozen=True)
class TableFit:
    run: PlayerRun
    threshold: Threshold
    sharpness: Estimate
    tried: tuple[float, float] | None  # The lowest and highest level played.
    log: bool
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    cost_usd: float | None
    caveats: Sequence[Caveat]


def fit_sources(
    sources: Sequence[Path], import_options: ImportOptions, options: FitOptions
) -> list[TableFit]:
    tables = read_sources(sources, import_options)
    runs = with_unique_names(
        [run for table in tables for run in split_runs(table, player_column(table, options.player))]
    )
    if len(runs) > _MAX_CURVES:
        problem = f"That is {len(runs):,} curves, and the limit is {_MAX_CURVES}."
        raise UsageError(f"{problem} Choose with --where.")
    fits = [_summarise(run, options) for run in runs]
    if not any(fit.trials for fit in fits):
        raise UsageError(f"{tables[0].path} has no scored trials. {_FORMS}")
    return fits


def fit_run(run: PlayerRun, options: FitOptions) -> Curve:
    family = run.known_family
    log, guess, dial_ends = False, 0.0, []
    if family:
        log, guess, dial_ends = family.dial.log, family.design.guess, [family.dial.low, family.dial.high]
    if options.log is not None:
        log = options.log
    if options.guess is not None:
        guess = options.guess
    passes, trials = _counts(run, options)
    scored = ~np.isnan(passes) & (trials > 0)
    levels = _levels(run, options, scored, log)[scored]
    ends = [*levels.tolist(), *dial_ends] or [1.0]
    weights = _weights(run, scored)
    passes, trials = passes[scored] * weights, trials[scored] * weights
    return fit_counts(levels, passes, trials, low=min(ends), high=max(ends), log=log, guess=guess)


def _summarise(run: PlayerRun, options: FitOptions) -> TableFit:
    curve = fit_run(run, options)
    passes, trials = _counts(run, options)
    given = ~np.isnan(passes)
    count, passed = int(trials[given].sum()), int(passes[given].sum())
    outcomes = {Outcome.PASS: passed, Outcome.WRONG: count - passed}
    if run.table.origin is Origin.OGIVE and not options.passed:
        outcomes = {outcome: run.outcomes.count(outcome) for outcome in Outcome}
    outcomes |= {outcome: run.outcomes.count(outcome) for outcome in Outcome if not outcome.scored}
    missing = int((~given).sum()) - sum(map(run.outcomes.count, cell_values.UNSCORED))
    caveats = [*run.table.caveats, *_caveats(run, curve, missing)]
    log = curve.dial.log
    return TableFit(
        run, curve.threshold, curve.sharpness, curve.tried, log, count, outcomes, _cost(run), caveats
    )


def _caveats(run: PlayerRun, curve: Curve, missing: int) -> Iterator[Caveat]:
    """`missing` counts the rows with no result, and no outcome that says why."""
    family, tried = run.known_family, curve.tried
    if family and not family.design.curve:
        sentence = f"The levels of {family.name} are not a measured dial, so this threshold says little."
        yield Caveat("not-a-dial", sentence)
    if missing:
        sentence = f"Left out as missing, not counted as failures: {counted(missing, 'row')} with no result."
        yield Caveat("missing-results", sentence)
    if curve.poor_fit:
        sentence = "Poor fit: the pass rate does not fall as one S-curve."
        yield Caveat("poor-fit", sentence, "A higher level must be a harder one.", flagged=True)
    if curve.too_few_trials:
        yield Caveat("too-few-trials", "These trials are too few to place a threshold.", "Add more.")
    elif curve.threshold.beyond == "above":
        yield Caveat("above-levels", "Nothing is extrapolated.", "Add higher levels.")
    elif curve.threshold.beyond == "below":
        yield Caveat("below-levels", "Nothing is extrapolated.", "Add lower levels.")
    elif tried and tried.low == tried.high:
        yield Caveat("one-level", "One level cannot place a curve.", "Add others.")
    if tried and not curve.dial.log and 0 < 30 * tried.low <= tried.high:
        yield Caveat("wide-range", "The levels span a wide range, which --log may fit better.")


def _counts(run: PlayerRun, options: FitOptions) -> tuple[Floats, Floats]:
    """Each row's passes and trials."""
    table = run.table
    if options.passed:
        passed: int | None = table.require(options.passed, "--passed")
    elif table.origin is Origin.OGIVE:
        passed = table.require("outcome", "--passed")
    else:
        passed = table.find(*column_names.PASSES, *column_names.PASSED)
    if passed is None:
        raise table.missing_error("column of results", f"{_FORMS} Or name it with --passed.")
    if table.origin is Origin.OGIVE:
        return _verdicts(run, passed)
    # Beside one row for each trial, `n` is more likely a size than a count.
    counting = table.keys[passed] in column_names.PASSES or np.nanmax(table.numbers(passed), initial=0) > 1
    total = table.find(*column_names.TRIALS) if counting else table.find("trials")
    if total is None and table.keys[passed] in column_names.PASSES:
        raise table.missing_error("column of trials", _FORMS)
    if total is None:
        return _verdicts(run, passed)
    passes, trials = run.numbers(passed), run.numbers(total)
    given = ~np.isnan(passes)
    if table.holds_percentages(passed):
        run.reject(passed, given, "is a percentage. Give the number of trials that passed.")
    bad_trials = given & ~_is_count(trials, _MAX_TRIALS)
    run.reject(total, bad_trials, "is not a number of trials. Give a whole number.")
    run.reject(passed, given & ~_is_count(passes, trials), "is not a count from 0 to the trials. Correct it.")
    return passes, trials


def _verdicts(run: PlayerRun, column: int) -> tuple[Floats, Floats]:
    passed = run.numbers(column)
    cure = "Write 1 or 0; for counts, give the columns passes and trials."
    run.reject(column, ~np.isnan(passed) & ~_is_count(passed, 1), f"is neither a pass nor a failure. {cure}")
    return passed, np.ones_like(passed)


def _is_count(counts: Floats, max_count: Floats | float) -> Mask:
    return np.asarray((counts >= 0) & (counts <= max_count) & (counts == np.round(counts)))


def _levels(run: PlayerRun, options: FitOptions, scored: Mask, log: bool) -> Floats:
    table = run.table
    column = table.require(options.level, "--level") if options.level else table.find(*column_names.LEVEL)
    if column is None:
        raise table.missing_error("column of levels", f"{_FORMS} Or name it with --level.")
    levels = run.numbers(column)
    words = np.array([not any(map(str.isdigit, label)) for label in run.labels(column)])
    run.reject(column, scored & (np.isnan(levels) | words), "is not a level. Give each trial's as a number.")
    if log:
        run.reject(column, scored & (levels <= 0), "is not on a logarithmic dial. Drop --log, or that row.")
    return levels


def _weights(run: PlayerRun, scored: Mask) -> Floats:
    """Each scored row's weight. Repeats of one of ogive's cases together count as one trial."""
    if run.table.origin is not Origin.OGIVE:
        return np.ones(int(scored.sum()))
    cases = [case for case, kept in zip(run.labels(run.table.find("case")), scored, strict=True) if kept]
    repeats = Counter(cases)
    return np.array([1 / repeats[case] for case in cases])


def _cost(run: PlayerRun) -> float | None:
    """The cost of every row, faults included, or None if any row's is unknown."""
    column = run.table.find("cost_usd")
    if column is None:
        return None
    total = float(run.table.numbers(column)[run.rows].sum())
    return None if np.isnan(total) else total
