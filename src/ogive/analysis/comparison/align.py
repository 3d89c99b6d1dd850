"""Lines runs up by item: averages repeats, and gives each item its groups."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ogive.analysis.comparison.input_warnings import input_warnings
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.comparison.score_matrix import Grouping, ScoreMatrix
from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.column_layout import Scored
from ogive.analysis.importers.table import Origin
from ogive.core.errors import UsageError
from ogive.core.text import clip, counted
from ogive.stats.standard_errors import Floats, is_graded

MAX_PLAYERS = 300
_MAX_CELLS = 30_000_000
_MAX_GROUPS = 250
_UNGROUPED = "(none)"
_TIERS = ("trivial", "easy", "simple", "low", "medium", "high", "hard", "advanced", "expert")
_NO_CLUSTERS = "none"


def align(family: str, entries: Sequence[Scored], request: CompareRequest) -> ScoreMatrix:
    grid, named = _Grid(entries), request.columns
    raw = [_scores(entry, request.out_of) for entry in entries]
    values = grid.averaged(raw)
    by = [grid.grouping(name, "--by") for name in named.by]
    for grouping in (grouping for grouping in by if len(grouping.groups) > _MAX_GROUPS):
        raise UsageError(
            f"--by {grouping.name} makes {len(grouping.groups):,} groups, and the limit is {_MAX_GROUPS}. "
            "Choose a coarser column."
        )
    cluster = named.cluster or (None if request.wald else _usual_cluster(entries))
    if named.cost:
        for entry in entries:
            entry.run.table.need(named.cost, "--cost")
    cost_name, costs = grid.measure([named.cost] if named.cost else column_names.COST)
    spending = request.out_of is None and entries[0].spending
    lower = spending or column_names.is_failing(entries[0].score_name)
    return ScoreMatrix(
        family,
        entries[0].score_name,
        grid.players,
        [next(entry.run for entry in entries if entry.run.player == player) for player in grid.players],
        grid.items,
        values,
        not spending and is_graded(values[~np.isnan(values)]),
        spending,
        lower if request.lower_is_better is None else request.lower_is_better,
        cost_name,
        costs,
        grid.measure(column_names.LENGTH)[1],
        grid.grouping(cluster, "--cluster", alone=True) if cluster not in (None, _NO_CLUSTERS) else None,
        by,
        list(dict.fromkeys((*input_warnings(entries, raw, request, lower=lower), *_notes(grid, raw)))),
    )


def _scores(entry: Scored, out_of: float | None) -> Floats:
    scores = entry.run.numbers(entry.score)
    if out_of is None or entry.run.table.holds_percentages(entry.score):
        return scores
    for place in np.flatnonzero((scores < 0) | (scores > out_of)).tolist():
        table, row = entry.run.table, entry.run.rows[place]
        problem = f"{table.shown(row, entry.score)} is not from 0 to {out_of:g}. Check it, and --out-of."
        raise table.error(row, entry.score, problem)
    return scores / out_of


def _usual_cluster(entries: Sequence[Scored]) -> str | None:
    """The tag by which the family itself says that its trials are not independent."""
    tags = {entry.run.known_family and entry.run.known_family.design.cluster for entry in entries}
    tag = tags.pop() if len(tags) == 1 else None
    return tag if tag and all(entry.run.table.find(tag) is not None for entry in entries) else None


class _Grid:
    """Where each row belongs. Items are sorted, so that the order of a file's rows changes nothing."""

    def __init__(self, entries: Sequence[Scored]) -> None:
        self.entries = entries
        self.players = list(dict.fromkeys(entry.run.player for entry in entries))
        pooled = len({entry.run.family for entry in entries} - {""}) > 1
        listed = [[f"{e.run.family}/{item}" for item in e.items] if pooled else e.items for e in entries]
        self.items = sorted({item for items in listed for item in items}, key=_natural)
        if len(self.players) > MAX_PLAYERS or len(self.players) * len(self.items) > _MAX_CELLS:
            raise UsageError(
                f"There are {counted(len(self.players), 'player')} and {counted(len(self.items), 'item')}. "
                f"The limit is {MAX_PLAYERS} players, and {_MAX_CELLS:,} of players times items. "
                "Choose some with --players or --where."
            )
        places = {item: place for place, item in enumerate(self.items)}
        self.places = [np.array([places[item] for item in items], dtype=np.intp) for items in listed]

    def averaged(self, columns: Sequence[Floats]) -> Floats:
        sums, counts = np.zeros((2, len(self.players), len(self.items)))
        for entry, places, values in zip(self.entries, self.places, columns, strict=True):
            player, known = self.players.index(entry.run.player), ~np.isnan(values)
            sums[player] += np.bincount(places[known], values[known], len(self.items))
            counts[player] += np.bincount(places[known], minlength=len(self.items))
        return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)

    def measure(self, candidates: Sequence[str]) -> tuple[str | None, Floats | None]:
        """The first of these columns that holds numbers. Only one that the user named has to."""
        for name in candidates:
            try:
                columns = [e.run.numbers(None if e.wide else e.run.table.find(name)) for e in self.entries]
            except UsageError:
                if len(candidates) == 1:
                    raise
                continue
            if not all(np.isnan(column).all() for column in columns):
                return name, self.averaged(columns)
        return None, None

    def grouping(self, name: str, option: str, *, alone: bool = False) -> Grouping:
        """`alone` makes each item with a blank cell a group of its own."""
        found = self._labels(name, option)
        blanks = (f"{_UNGROUPED} {item}" if alone else _UNGROUPED for item in self.items)
        labels = [label or blank for label, blank in zip(found, blanks, strict=True)]
        codes = {group: code for code, group in enumerate(sorted(set(labels), key=_group_order))}
        numbered: NDArray[np.intp] = np.array([codes[label] for label in labels], dtype=np.intp)
        return Grouping(cell_values.key(name), list(codes), numbered)

    def _labels(self, name: str, option: str) -> list[str]:
        if all(entry.run.table.find(name) is None for entry in self.entries):
            self.entries[0].run.table.need(name, option)
        labels = [""] * len(self.items)
        spellings: dict[str, str] = {}
        spell = cache(cell_values.spelling)
        for entry, places in zip(self.entries, self.places, strict=True):
            run = entry.run
            if (column := run.table.find(name)) is None:
                continue
            for row, place, written in zip(run.rows, places.tolist(), run.labels(column), strict=True):
                label = spellings.setdefault(spell(written), written)
                if label and labels[place] not in ("", label):
                    raise run.table.error(
                        row,
                        column,
                        f"the item {clip(self.items[place], 40)!r} has {label!r} here and {labels[place]!r} "
                        f"on another row. Give {option} a column that describes the item.",
                    )
                labels[place] = label or labels[place]
        return labels


def _natural(name: str) -> tuple[list[str], str]:
    """So that q2 comes before q10."""
    return [part.rjust(20, "0") if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def _group_order(group: str) -> tuple[float, tuple[list[str], str]]:
    if group.casefold() in _TIERS:
        return _TIERS.index(group.casefold()), _natural(group)
    number = (
        None
        if cell_values.is_missing(group)
        else cell_values.number(group, cell_values.decimal_mark(group) or ".")
    )
    return np.inf if number is None else number, _natural(group)


def _notes(grid: _Grid, scores: Sequence[Floats]) -> Iterator[str]:
    """What was done with the rows that a reader might not expect."""
    missing = repeats = 0
    for entry, places, values in zip(grid.entries, grid.places, scores, strict=True):
        table, known = entry.run.table, ~np.isnan(values)
        yield from table.notes
        missing += int((~known).sum())
        repeats += int(known.sum()) - len(set(places[known].tolist()))
    if missing:
        yield f"Left out as missing, not counted as 0: {counted(missing, 'result')} with no score."
    if repeats:
        yield f"Averaged, not counted as new items: {counted(repeats, 'repeat')}."
    for table in dict.fromkeys(e.run.table for e in grid.entries if e.run.table.origin is Origin.USER):
        for name in ("dataset", "benchmark"):
            if (count := len(set(table.labels(table.find(name))))) > 1:
                yield f"The items come from {count} values of {name}. To see each, add --by {name}."
    for spelling, count in Counter(map(cell_values.key, grid.players)).items():
        if count > 1 and spelling:
            alike = " and ".join(player for player in grid.players if cell_values.key(player) == spelling)
            yield f"{alike} are taken as different players. If they are one, spell them alike."
    if baselines := [player for player in grid.players if player.startswith("baseline/")]:
        yield f"Baselines, not models: {', '.join(baselines)}."
