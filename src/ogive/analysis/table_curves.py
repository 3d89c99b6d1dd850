"""The curve of one player's rows in a table."""

from dataclasses import dataclass, replace

import numpy as np

from ogive.analysis.curve_fitting import plays_of
from ogive.analysis.importers import column_names
from ogive.analysis.importers.cell_values import Value, label
from ogive.analysis.importers.coded_column import Places
from ogive.analysis.importers.exported_trials import trials_of
from ogive.analysis.importers.pass_words import verdict_columns
from ogive.analysis.importers.player_runs import PlayerRun
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.errors import UsageError
from ogive.stats.curve import Curve, empty_curve
from ogive.stats.play_fitting import fit_groups, fit_plays
from ogive.stats.standard_errors import MIN_CLUSTERS, Floats, Mask

_MAX_TRIALS = 1e9
FORMS = "Give the columns level and passed, or level, passes and trials."


@dataclass(frozen=True)
class FitOptions:
    """What the user said of the curve. None leaves it to the family, where the trials are ogive's own."""

    log: bool | None = None
    guess: float | None = None
    at: float | None = None
    # Columns.
    level: str | None = None
    passed: str | None = None
    player: str | None = None
    item: str | None = None
    cluster: str | None = None


def fit_run(run: PlayerRun, options: FitOptions) -> Curve:
    known = run.study_row.condition if run.study_row else run.known_family
    log, guess, dial_ends = False, 0.0, []
    if known:
        log, guess, dial_ends = known.dial.log, known.design.guess, [known.dial.low, known.dial.high]
    elif run.design:
        guess = run.design.guess
    if options.log is not None:
        log = options.log
    if options.guess is not None:
        guess = options.guess
    passes, trials = counts_of(run, options)
    scored = ~np.isnan(passes) & (trials > 0)
    levels = _levels(run, options, scored, log)
    tried = [float(levels[scored].min()), float(levels[scored].max())] if scored.any() else []
    ends = [*tried, *dial_ends] or [1.0]
    empty = empty_curve(min(ends), max(ends), log=log, guess=guess, at=options.at)
    if run.table.origin is Origin.OGIVE and not (options.level or options.passed or run.table.verdicts):
        return _fit_as_on_the_card(run, options, empty)
    items, clusters = _groups(run, options, levels, scored)
    return fit_groups(empty, levels[scored], passes[scored], trials[scored], items, clusters)


def group_column(run: PlayerRun, named: str | None, option: str) -> int | None:
    """The column of items or of clusters. A column called `item` need not be named."""
    table = run.table
    if named == "none":
        return None
    if named:
        column = table.require(named, f"--{option}")
        if not any(table.names(column).values):
            raise UsageError(f"The column {named!r} of {table.path} is empty. Give --{option} another.")
        return column
    if option != "item":
        return None
    return table.find("content", "case") if table.origin is Origin.OGIVE else table.find("item")


def _groups(
    run: PlayerRun, options: FitOptions, levels: Floats, scored: Mask
) -> tuple[Places | None, Places | None]:
    """Each scored row's item and cluster, as numbers."""
    names = _numbered(run, group_column(run, options.item, "item"), scored)
    clusters = _numbered(run, group_column(run, options.cluster, "cluster"), scored)
    if names is None:
        return None, clusters
    level_of_name = np.zeros(names.max(initial=0) + 1)
    level_of_name[names] = levels[scored]
    if np.array_equal(level_of_name[names], levels[scored]):
        return names, clusters
    distinct, level = np.unique(levels[scored], return_inverse=True)
    items = names * distinct.size + level
    # One name at several levels is one task made harder, or else a number that starts again at each level.
    if clusters is None and np.count_nonzero(np.bincount(names)) >= MIN_CLUSTERS:
        clusters = names
    return items, clusters


def _numbered(run: PlayerRun, column: int | None, scored: Mask) -> Places | None:
    if column is None:
        return None
    names = run.names(column)
    # A row with a blank stands alone.
    own_numbers = len(names.values) + np.arange(len(run.rows))
    return np.where(names.where(bool), names.codes, own_numbers)[scored]


def _fit_as_on_the_card(run: PlayerRun, options: FitOptions, empty: Curve) -> Curve:
    trials, cluster = trials_of(run), run.design.cluster if run.design else None
    if options.item:
        items = _by_trial(run, group_column(run, options.item, "item"))
        trials = [replace(trial, content=items[trial.id] or str(trial.id)) for trial in trials]
    if options.cluster:
        column = group_column(run, options.cluster, "cluster")
        clusters, cluster = _by_trial(run, column), None if column is None else "cluster"
        trials = [replace(trial, tags={"cluster": clusters[trial.id]}) for trial in trials]
    unfinished = run.study_row.unfinished if run.study_row else ()
    return fit_plays(empty, plays_of(trials, unfinished, cluster))


def _by_trial(run: PlayerRun, column: int | None) -> dict[int, str]:
    return {run.table.lines[row]: name for row, name in zip(run.rows, run.labels(column), strict=True)}


def results_column(table: SourceTable, options: FitOptions) -> int:
    if options.passed:
        return table.require(options.passed, "--passed")
    if table.origin is Origin.OGIVE:
        return table.require("outcome", "--passed")
    if table.verdicts:
        return min(table.verdicts)
    if table.main_score:
        return table.require(table.main_score, "--passed")
    worded = verdict_columns(table)
    passed = worded[0] if len(worded) == 1 else table.find(*column_names.PASSES, *column_names.PASSED)
    if passed is None:
        raise table.missing_error("column of results", f"{FORMS} Or name it with --passed.")
    return passed


def counts_of(run: PlayerRun, options: FitOptions) -> tuple[Floats, Floats]:
    """Each row's passes and trials."""
    table = run.table
    passed = results_column(table, options)
    if table.origin is Origin.OGIVE or table.verdicts:
        return _verdicts(run, passed)
    # Beside one row for each trial, `n` is more likely a size than a count.
    counting = table.keys[passed] in column_names.PASSES or np.nanmax(table.numbers(passed), initial=0) > 1
    total = table.find(*column_names.TRIALS) if counting else table.find("trials")
    if total is None and table.keys[passed] in column_names.PASSES:
        raise table.missing_error("column of trials", FORMS)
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
        raise table.missing_error("column of levels", f"{FORMS} Or name it with --level.")
    levels = run.numbers(column)
    words = table.cells(column).select(run.places).where(_is_word)
    run.reject(column, scored & (np.isnan(levels) | words), "is not a level. Give each trial's as a number.")
    if log:
        run.reject(column, scored & (levels <= 0), "is not on a logarithmic dial. Drop --log, or that row.")
    return levels


def _is_word(value: Value) -> bool:
    """Such as "pass" or "no", which are read as 1 and 0."""
    if not isinstance(value, str):
        return isinstance(value, bool)
    return not value[-1:].isdigit() and not any(map(str.isdigit, label(value)))
