"""Aligns runs by item: averages repeats, and gives each item its groups."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ogive.analysis.comparison.identical_prompts import with_identical_prompts_merged
from ogive.analysis.comparison.input_warnings import input_warnings
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.comparison.score_matrix import Grouping, ScoreMatrix
from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.player_runs import similar_names
from ogive.analysis.importers.table import Origin
from ogive.analysis.importers.unanswered import unanswered_rows
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.text import clip, counted
from ogive.stats.standard_errors import Floats, Mask, is_graded

MAX_PLAYERS = 300
_MAX_CELLS = 30_000_000
_MAX_GROUPS = 250
_UNGROUPED = "(none)"
_TIERS = ("trivial", "easy", "simple", "low", "medium", "high", "hard", "advanced", "expert")
_NO_CLUSTERS = "none"


def align(
    family: str, entries: Sequence[ScoredRun], request: CompareRequest, max_players: int = MAX_PLAYERS
) -> ScoreMatrix:
    named = request.columns
    if not named.item:
        groupings = [*named.descriptions, *filter(None, [_family_cluster(entries)])]
        entries = with_identical_prompts_merged(entries, groupings)
    index = _ItemIndex(entries, max_players)
    raw = [_scores(entry, request.out_of) for entry in entries]
    values = index.averaged(raw)
    by = [index.grouping(name, "--by") for name in named.by]
    for grouping in by:
        if len(grouping.groups) > _MAX_GROUPS:
            problem = f"--by {grouping.name} makes {len(grouping.groups):,} groups"
            raise UsageError(f"{problem}, and the limit is {_MAX_GROUPS}. Choose a coarser column.")
    cost_columns: Sequence[str] = column_names.COST
    if named.cost:
        cost_columns = [named.cost]
        for entry in entries:
            entry.run.table.require(named.cost, "--cost")
    cost_name, costs = index.measure(cost_columns)
    spending = request.out_of is None and entries[0].spending
    lower = spending or column_names.is_error_measure(entries[0].score_name)
    lower_is_better = lower if request.lower_is_better is None else request.lower_is_better
    bounded = not spending and is_graded(values[~np.isnan(values)])
    unanswered = np.zeros(values.shape, dtype=bool)
    if bounded and not lower_is_better:
        unanswered = _unanswered(index, raw, values)
    return ScoreMatrix(
        family,
        entries[0].score_name,
        index.players,
        [next(entry.run for entry in entries if entry.run.player == player) for player in index.players],
        index.items,
        values,
        bounded,
        spending,
        lower_is_better,
        cost_name,
        costs,
        index.measure(column_names.LENGTH)[1],
        _clusters(index, request),
        by,
        list(dict.fromkeys((*input_warnings(entries, raw, request, lower=lower), *_row_caveats(index, raw)))),
        unanswered,
        request.as_on_card,
    )


def _unanswered(index: "_ItemIndex", raw: Sequence[Floats], values: Floats) -> Mask:
    """The items on which a player lost at least half of its lost marks by giving no answer."""
    rows = zip(index.entries, raw, strict=True)
    lost = index.averaged([(1 - scores) * unanswered_rows(entry) for entry, scores in rows])
    found: Mask = (lost > 0) & (2 * lost >= 1 - values)
    return found


def _scores(entry: ScoredRun, out_of: float | None) -> Floats:
    scores = entry.run.numbers(entry.score)
    if out_of is None or entry.run.table.holds_percentages(entry.score):
        return scores
    outside = (scores < 0) | (scores > out_of)
    entry.run.reject(entry.score, outside, f"is not from 0 to {out_of:g}. Check it, and --out-of.")
    return scores / out_of


def _clusters(index: "_ItemIndex", request: CompareRequest) -> Grouping | None:
    name = request.columns.cluster
    if not name and not request.wald:
        name = _family_cluster(index.entries)
    if not name or name == _NO_CLUSTERS:
        return None
    return index.grouping(name, "--cluster", alone=True)


def _family_cluster(entries: Sequence[ScoredRun]) -> str | None:
    """The tag by which the family itself says that its trials are not independent."""
    tag, *others = {entry.run.design and entry.run.design.cluster for entry in entries}
    if tag and not others and all(entry.run.table.find(tag) is not None for entry in entries):
        return tag
    return None


class _ItemIndex:
    """Where each row belongs. Items are sorted, so that the order of a file's rows changes nothing."""

    def __init__(self, entries: Sequence[ScoredRun], max_players: int) -> None:
        self.entries = entries
        self.players = list(dict.fromkeys(entry.run.player for entry in entries))
        listed = [entry.items for entry in entries]
        if len({entry.run.family for entry in entries} - {""}) > 1:
            listed = [[f"{entry.run.family}/{item}" for item in entry.items] for entry in entries]
        self.items = sorted({item for items in listed for item in items}, key=_natural_key)
        if len(self.players) > max_players or len(self.players) * len(self.items) > _MAX_CELLS:
            raise UsageError(
                f"There are {counted(len(self.players), 'player')} and {counted(len(self.items), 'item')}. "
                f"The limit is {max_players} players, and {_MAX_CELLS:,} of players times items. "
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
        """The items' groups by a column. `alone` makes each item with a blank cell a group of its own."""
        found = self._labels(name, option)
        blanks = (f"{_UNGROUPED} {item}" if alone else _UNGROUPED for item in self.items)
        labels = [label or blank for label, blank in zip(found, blanks, strict=True)]
        codes = {group: code for code, group in enumerate(sorted(set(labels), key=_group_order))}
        numbered: NDArray[np.intp] = np.array([codes[label] for label in labels], dtype=np.intp)
        return Grouping(cell_values.key(name), list(codes), numbered)

    def _labels(self, name: str, option: str) -> list[str]:
        if all(entry.run.table.find(name) is None for entry in self.entries):
            self.entries[0].run.table.require(name, option)
        labels = [""] * len(self.items)
        spellings: dict[str, str] = {}
        spell = cache(cell_values.group_key)
        for entry, places in zip(self.entries, self.places, strict=True):
            run = entry.run
            column = run.table.find(name)
            if column is None:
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


def _natural_key(name: str) -> tuple[list[str], str]:
    """A sort key that puts q2 before q10."""
    return [part.rjust(20, "0") if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def _group_order(group: str) -> tuple[float, tuple[list[str], str]]:
    if group.casefold() in _TIERS:
        return _TIERS.index(group.casefold()), _natural_key(group)
    number = cell_values.number(group, cell_values.decimal_mark(group) or ".")
    if number is None or cell_values.is_missing(group):
        return np.inf, _natural_key(group)
    return number, _natural_key(group)


def _row_caveats(index: _ItemIndex, scores: Sequence[Floats]) -> Iterator[Caveat]:
    """What was done with the rows that a reader might not expect."""
    missing = repeats = 0
    for entry, places, values in zip(index.entries, index.places, scores, strict=True):
        table, known = entry.run.table, ~np.isnan(values)
        yield from table.caveats
        missing += int((~known).sum())
        repeats += int(known.sum()) - len(set(places[known].tolist()))
    if missing:
        sentence = f"Left out as missing, not counted as 0: {counted(missing, 'result')} with no score."
        yield Caveat("missing-results", sentence)
    if repeats:
        yield Caveat("repeats-averaged", f"Averaged, not counted as new items: {counted(repeats, 'repeat')}.")
    for table in dict.fromkeys(e.run.table for e in index.entries if e.run.table.origin is Origin.USER):
        for name in ("dataset", "benchmark"):
            count = len(set(table.labels(table.find(name))))
            if count > 1:
                sentence = f"The items come from {count} values of {name}."
                yield Caveat("several-datasets", sentence, f"To see each, add --by {name}.")
    yield from similar_names(index.players)
    baselines = [player for player in index.players if player.startswith("baseline/")]
    if baselines:
        yield Caveat("baselines", f"Baselines, not models: {', '.join(baselines)}.")
