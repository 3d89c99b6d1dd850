"""What `ogive fit` finds in tables: a curve for each player, with its caveats."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ogive.analysis.curve_results import CurveResults, curve_caveats, curve_results
from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.pass_words import check_pass_words, with_verdicts
from ogive.analysis.importers.player_runs import (
    PlayerRun,
    player_column,
    similar_names,
    split_runs,
    with_unique_names,
)
from ogive.analysis.importers.sources import ImportOptions, Source, read_sources
from ogive.analysis.importers.table import Origin
from ogive.analysis.importers.what_was_read import Reading, announce
from ogive.analysis.table_curves import FORMS, FitOptions, counts_of, fit_run, group_column, results_column
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.text import counted
from ogive.core.transcripts import Outcome
from ogive.stats.curve import Curve
from ogive.stats.standard_errors import MIN_CLUSTERS

_MAX_CURVES = 300


@dataclass(frozen=True)
class TableFit:
    run: PlayerRun
    results: CurveResults
    tried: tuple[float, float] | None  # The lowest and highest level played.
    log: bool
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    cost_usd: float | None
    caveats: Sequence[Caveat]


def fit_sources(
    sources: Sequence[Source], import_options: ImportOptions, options: FitOptions
) -> list[TableFit]:
    tables = read_sources(sources, import_options)
    tables = [with_verdicts(table, [results_column(table, options)]) for table in tables]
    check_pass_words(tables)
    runs = with_unique_names(
        [run for table in tables for run in split_runs(table, player_column(table, options.player))]
    )
    if len(runs) > _MAX_CURVES:
        problem = f"That is {len(runs):,} curves, and the limit is {_MAX_CURVES}."
        raise UsageError(f"{problem} Choose with --where.")
    for run in runs:
        if run.by_bank:
            raise UsageError(
                f"A bank chose the questions of {run.player}, so they do not show a level's pass rate. "
                "For a threshold, run without --bank."
            )
    fits = [_summarise(run, options) for run in runs]
    if not any(fit.trials for fit in fits):
        raise UsageError(f"{tables[0].path} has no scored trials. {FORMS}")
    announce([_reading(run, options) for run in runs], import_options)
    fits[0] = replace(fits[0], caveats=[*fits[0].caveats, *similar_names([run.player for run in runs])])
    return fits


def _reading(run: PlayerRun, options: FitOptions) -> Reading:
    item = group_column(run, options.item, "item")
    return Reading(run, None if item is None else _names(run, item), results_column(run.table, options))


def _names(run: PlayerRun, column: int) -> list[str]:
    """The different names in a column. A blank is none."""
    return list(filter(None, run.names(column).values))


def _summarise(run: PlayerRun, options: FitOptions) -> TableFit:
    curve = fit_run(run, options)
    passes, trials = counts_of(run, options)
    given = ~np.isnan(passes)
    count, passed = int(trials[given].sum()), int(passes[given].sum())
    outcomes = {Outcome.PASS: passed, Outcome.WRONG: count - passed}
    if run.table.origin is Origin.OGIVE and not (options.passed or run.table.verdicts):
        outcomes = {outcome: run.outcome_counts[outcome] for outcome in Outcome}
    outcomes |= {outcome: run.outcome_counts[outcome] for outcome in Outcome if not outcome.scored}
    missing = int((~given).sum()) - sum(run.outcome_counts[outcome] for outcome in cell_values.UNSCORED)
    caveats = [*run.table.caveats, *_groups(run, options), *_caveats(run, curve, missing)]
    log = curve.dial.log
    return TableFit(run, curve_results(curve), curve.tried, log, count, outcomes, _cost(run), caveats)


def _groups(run: PlayerRun, options: FitOptions) -> Iterator[Caveat]:
    """Which trials were taken not to be independent, or perhaps should have been."""
    table = run.table
    if table.origin is Origin.OGIVE and not options.item:
        return
    item, cluster = group_column(run, options.item, "item"), group_column(run, options.cluster, "cluster")
    likely = table.find(*column_names.ITEM)
    if item is not None:
        items = counted(len(_names(run, item)), "item")
        sentence = (
            f"The column {table.headers[item]!r} names {items}. Repeats at one level count as one trial."
        )
        yield Caveat("items", sentence, "" if options.item else "`--item none` counts every row.")
    elif not options.item and likely is not None and len(run.names(likely).values) < len(run.rows):
        sentence = f"Values repeat in the column {table.headers[likely]!r}, but each row counts in full."
        yield Caveat("repeated-items", sentence, "If it names tasks, give it to --item.")
    if not options.cluster and table.find("cluster") is not None:
        yield Caveat("unused-clusters", "The column 'cluster' is not allowed for.", "Give it to --cluster.")
    if cluster is not None and len(run.names(cluster).values) >= MIN_CLUSTERS:
        clusters = counted(len(run.names(cluster).values), "cluster")
        yield Caveat(
            "clusters", f"The interval allows for the {clusters} in the column {table.headers[cluster]!r}."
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
    yield from curve_caveats(curve, "Add more trials.")
    side = None if curve.levels_off else curve.threshold.beyond
    if side == "above":
        yield Caveat("above-levels", "Nothing is extrapolated.", "Add higher levels.")
    elif side == "below":
        yield Caveat("below-levels", "Nothing is extrapolated.", "Add lower levels.")
    elif tried and tried.low == tried.high and not curve.too_few_trials:
        yield Caveat("one-level", "One level cannot place a curve.", "Add others.")
    if tried and not curve.dial.log and 0 < 30 * tried.low <= tried.high:
        yield Caveat("wide-range", "The levels span a wide range, which --log may fit better.")


def _cost(run: PlayerRun) -> float | None:
    """The cost of every row, faults included, or None if any row's is unknown."""
    column = run.table.find("cost_usd")
    if column is None:
        return None
    total = float(run.table.numbers(column)[run.places].sum())
    return None if np.isnan(total) else total
