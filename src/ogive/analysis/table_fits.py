"""Curves fitted to the rows of a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.player_runs import PlayerRun, player_column, runs_of, told_apart
from ogive.analysis.importers.sources import ImportOptions, read_sources
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.errors import UsageError
from ogive.core.transcripts import Outcome
from ogive.stats.curve import Curve, fit_counts
from ogive.stats.standard_errors import Flags, Floats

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
class Fitted:
    run: PlayerRun
    curve: Curve
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    missing: int  # Rows with no result, and no outcome that says why.
    cost_usd: float | None


def fit_sources(sources: Sequence[Path], reading: ImportOptions, shape: FitOptions) -> list[Fitted]:
    tables = read_sources(sources, reading)
    runs = told_apart([run for table in tables for run in runs_of(table, player_column(table, shape.player))])
    if len(runs) > _MAX_CURVES:
        raise UsageError(
            f"That is {len(runs):,} curves, and the limit is {_MAX_CURVES}. Choose with --where."
        )
    fits = [fit_run(run, shape) for run in runs]
    if not any(fit.trials for fit in fits):
        raise UsageError(f"{tables[0].path} has no scored trials. {_FORMS}")
    return fits


def fit_run(run: PlayerRun, shape: FitOptions) -> Fitted:
    family, table = run.known_family, run.table
    log = bool(family and family.dial.log) if shape.log is None else shape.log
    guess = (family.design.guess if family else 0.0) if shape.guess is None else shape.guess
    passes, trials = _counts(run, shape)
    scored = ~np.isnan(passes) & (trials > 0)
    levels = _levels(run, shape, scored, log)[scored]
    ends = [*levels.tolist(), *((family.dial.low, family.dial.high) if family else ())] or [1.0]
    weights = _weights(run, scored)
    curve = fit_counts(
        levels,
        passes[scored] * weights,
        trials[scored] * weights,
        low=min(ends),
        high=max(ends),
        log=log,
        guess=guess,
    )
    count, passed = int(trials[scored].sum()), int(passes[scored].sum())
    outcomes = {Outcome.PASS: passed, Outcome.WRONG: count - passed}
    if table.origin is Origin.OGIVE and not shape.passed:
        outcomes = {outcome: run.outcomes.count(outcome) for outcome in Outcome}
    outcomes |= {outcome: run.outcomes.count(outcome) for outcome in Outcome if not outcome.scored}
    missing = int(np.isnan(passes).sum()) - sum(outcome in cell_values.UNSCORED for outcome in run.outcomes)
    return Fitted(run, curve, count, outcomes, missing, _cost(run))


def _counts(run: PlayerRun, shape: FitOptions) -> tuple[Floats, Floats]:
    """Each row's passes and trials."""
    table = run.table
    named = table.need(shape.passed, "--passed") if shape.passed else None
    if table.origin is Origin.OGIVE:
        return _verdicts(run, table.need("outcome", "--passed") if named is None else named)
    passed = table.find(*column_names.PASSES, *column_names.PASSED) if named is None else named
    if passed is None:
        raise table.lacks("column of results", f"{_FORMS} Or name it with --passed.")
    # Beside one row for each trial, `n` is more likely a size than a count.
    counting = table.keys[passed] in column_names.PASSES or np.nanmax(table.numbers(passed), initial=0) > 1
    total = table.find(*column_names.TRIALS) if counting else table.find("trials")
    if total is None and table.keys[passed] in column_names.PASSES:
        raise table.lacks("column of trials", _FORMS)
    if total is None:
        return _verdicts(run, passed)
    passes, trials = run.numbers(passed), run.numbers(total)
    given = ~np.isnan(passes)
    if table.holds_percentages(passed):
        _check(run, passed, given, "is a percentage. Give the number of trials that passed.")
    _check(
        run, total, given & ~_whole(trials, _MAX_TRIALS), "is not a number of trials. Give a whole number."
    )
    _check(run, passed, given & ~_whole(passes, trials), "is not a count from 0 to the trials. Correct it.")
    return passes, trials


def _verdicts(run: PlayerRun, column: int) -> tuple[Floats, Floats]:
    passed = run.numbers(column)
    cure = "Write 1 or 0; for counts, give the columns passes and trials."
    _check(run, column, ~np.isnan(passed) & ~_whole(passed, 1), f"is neither a pass nor a failure. {cure}")
    return passed, np.ones_like(passed)


def _whole(counts: Floats, most: Floats | float) -> Flags:
    return np.asarray((counts >= 0) & (counts <= most) & (counts == np.round(counts)))


def _levels(run: PlayerRun, shape: FitOptions, scored: Flags, log: bool) -> Floats:
    column = _level_column(run.table, shape)
    levels = run.numbers(column)
    words = np.array([not any(map(str.isdigit, label)) for label in run.labels(column)])
    _check(run, column, scored & (np.isnan(levels) | words), "is not a level. Give each trial's as a number.")
    if log:
        _check(run, column, scored & (levels <= 0), "is not on a logarithmic dial. Drop --log, or that row.")
    return levels


def _level_column(table: SourceTable, shape: FitOptions) -> int:
    column = table.need(shape.level, "--level") if shape.level else table.find(*column_names.LEVEL)
    if column is None:
        raise table.lacks("column of levels", f"{_FORMS} Or name it with --level.")
    return column


def _check(run: PlayerRun, column: int, wrong: Flags, problem: str) -> None:
    for place in np.flatnonzero(wrong).tolist():
        row = run.rows[place]
        raise run.table.error(row, column, f"{run.table.shown(row, column)} {problem}")


def _weights(run: PlayerRun, scored: Flags) -> Floats:
    """Repeats of one of ogive's cases together count as one trial."""
    if run.table.origin is not Origin.OGIVE:
        return np.ones(int(scored.sum()))
    cases = [case for case, kept in zip(run.labels(run.table.find("case")), scored, strict=True) if kept]
    repeats = Counter(cases)
    return np.array([1 / repeats[case] for case in cases])


def _cost(run: PlayerRun) -> float | None:
    """Faults are paid for too. It is unknown if any row's is."""
    column = run.table.find("cost_usd")
    total = np.nan if column is None else float(run.table.numbers(column)[run.rows].sum())
    return None if np.isnan(total) else total
