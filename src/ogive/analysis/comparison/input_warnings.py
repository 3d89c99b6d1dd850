"""Warnings that a table may mean something other than it was taken to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.table import Origin
from ogive.core.caveats import Caveat
from ogive.core.text import counted, listed_briefly
from ogive.stats.standard_errors import Floats

_MAX_OUTLIER_SHARE = 0.1


def input_warnings(
    entries: Sequence[ScoredRun], scores: Sequence[Floats], request: CompareRequest, *, lower: bool
) -> Iterator[Caveat]:
    """`scores` has each entry's rows, and `lower` is whether less is better by default."""
    first = entries[0]
    if request.lower_is_better is None and first.score_name not in (*column_names.SCORE, "outcome"):
        taken, other = ("Lower", "higher") if lower else ("Higher", "lower")
        sentence = f"{taken} {first.score_name} is taken as better."
        yield Caveat("assumed-direction", sentence, f"If it is not, add --{other}-is-better.")
    yield from _unlike_logs(entries)
    own = [pair for pair in zip(entries, scores, strict=True) if pair[0].run.table.origin is Origin.USER]
    if own and not first.spending:
        yield from _out_of_range(own)
        yield from _possible_costs(own)
        yield from _scored_errors(own)
    if not request.columns.item and any(_by_task_and_sample(entry) for entry, _ in own):
        cure = "If samples are repeats of a task, add --item task."
        yield Caveat("samples-as-items", "Each sample counts as an item.", cure)


def _unlike_logs(entries: Sequence[ScoredRun]) -> Iterator[Caveat]:
    """Warns where runs of one harness were scored in different ways, or on different versions of an item."""
    scores: defaultdict[str, dict[str, None]] = defaultdict(dict)
    versions = defaultdict(set)
    for entry in entries:
        table = entry.run.table
        if table.origin is Origin.HARNESS:
            scores[f"{table.format} {entry.run.family}"][table.headers[entry.score]] = None
            for item, version in zip(entry.items, entry.run.labels(table.find("item_version")), strict=True):
                versions[table.format, entry.run.family, item].add(version)
    for names in scores.values():
        if len(names) > 1:
            sentence = f"Warning: these runs are scored in different ways: {listed_briefly(names, '; ')}."
            yield Caveat("unlike-scores", sentence, "Name one for all with --score.")
    changed = [item for (*_, item), found in versions.items() if len(found - {""}) > 1]
    if changed:
        sentence = (
            f"Warning: the runs had different versions of {counted(len(changed), 'task')}, paired by name "
            f"all the same: {listed_briefly(changed)}."
        )
        yield Caveat("changed-items", sentence)


def _out_of_range(scored: Sequence[tuple[ScoredRun, Floats]]) -> Iterator[Caveat]:
    """Warns of a score outside 0 to 1: a code such as -1, a typo, or a player on another scale."""
    outside = [(values < 0) | (values > 1) for _, values in scored]
    count = sum(int(flags.sum()) for flags in outside)
    # However few the scores are, one alone can be a stray.
    total = sum(int((~np.isnan(values)).sum()) for _, values in scored)
    few = count <= _MAX_OUTLIER_SHARE * total or count == 1 < total
    if count and (few or not all(flags.any() for flags in outside)):
        first = next(place for place, flags in enumerate(outside) if flags.any())
        entry = scored[first][0]
        table, row, column = entry.run.table, entry.run.rows[int(outside[first].argmax())], entry.score
        cell = f"{table.location(row, column)}: {table.quoted(row, column)}"
        sentence = f"Warning: {cell} is unlike the other scores of 0 to 1, and counts as it stands."
        cure = "Empty it if it means missing, and give every player one scale."
        yield Caveat("score-out-of-range", sentence, cure)


def _possible_costs(scored: Sequence[tuple[ScoredRun, Floats]]) -> Iterator[Caveat]:
    """Warns that a table with one column for each player may hold costs, since no header says."""
    unnamed = all(e.wide and not e.run.table.holds_percentages(e.score) for e, _ in scored)
    if unnamed and 0 < max(np.nanmax(values, initial=0) for _, values in scored) < 1:
        sentence = "These are taken as scores out of 1, though none reaches it."
        yield Caveat("possible-costs", sentence, "For costs, add --score cost.")


def _scored_errors(scored: Sequence[tuple[ScoredRun, Floats]]) -> Iterator[Caveat]:
    """Warns of scores of 0 beside an error, which harnesses often write for an outage."""
    count, name = 0, ""
    for entry, values in scored:
        column = entry.run.table.find(*column_names.ERROR)
        if column is not None and not entry.wide:
            name = entry.run.table.keys[column]
            rows = zip(entry.run.labels(column), values.tolist(), strict=True)
            count += sum(1 for text, score in rows if score == 0 and not cell_values.is_number(text))
    if count:
        sentence = f"Warning: {counted(count, 'result')} with an {name} scored 0, and that counts."
        yield Caveat("scored-errors", sentence, f"If those were outages, leave them out with --where {name}=")


def _by_task_and_sample(entry: ScoredRun) -> bool:
    table = entry.run.table
    item = table.find(*column_names.ITEM)
    if item is None or table.keys[item] not in column_names.SAMPLES or table.find("task") is None:
        return False
    return entry.items != entry.run.labels(item)
