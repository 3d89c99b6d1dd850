"""Which columns hold the players, the items and the scores: in long form, or one column for each player."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ogive.analysis.importers import cell_values, column_names, unknown_shapes
from ogive.analysis.importers.pass_words import verdict_columns, with_verdicts
from ogive.analysis.importers.player_runs import PlayerRun, player_column, split_runs
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError


@dataclass(frozen=True)
class Columns:
    """The columns that the user named."""

    player: str | None = None
    item: str | None = None
    score: str | None = None
    cluster: str | None = None
    by: Sequence[str] = ()
    cost: str | None = None
    players: Sequence[str] = ()  # Only these: headers, in a table with one column for each.

    @property
    def descriptions(self) -> list[str]:
        """The columns that group items."""
        return [name for name in (*self.by, self.cluster) if name]


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """A run, with an item for each of its rows."""

    run: PlayerRun
    items: Sequence[str]
    score: int  # The column.
    score_name: str
    spending: bool  # Whether the scores are something spent, such as tokens.
    wide: bool = False  # Its row is shared with the other players, so holds no cost or length of its own.


def scored_runs(table: SourceTable, named: Columns) -> list[ScoredRun]:
    player = player_column(table, named.player)
    if table.origin is Origin.USER and not (named.item or named.players or table.main_score):
        unknown_shapes.check_not_a_summary(table)
    worded = verdict_columns(table)
    if not named.score and len(worded) == 1 and not table.main_score:
        named = replace(named, score=table.headers[worded[0]])
    if _lacks_scores(table, named) and not named.player and (player is None or table.holds_numbers(player)):
        return _wide_runs(table, named)
    score, item = _score_column(table, named.score), _item_column(table, named.item)
    if item is None:
        raise table.missing_error(
            "column of items", "Name it with --item: players are compared item by item."
        )
    table = with_verdicts(table, [score])
    runs = split_runs(table, player, named.descriptions)
    if not named.item:
        item = _problem_column(table, item, runs)
    items = _items(table, item, runs)
    spending = column_names.is_spending(table.headers[score]) or table.holds_money(score)
    name = table.keys[score]
    if table.verdicts or (table.main_score and not named.score):
        name = "score"
    return [ScoredRun(run, [items[row] for row in run.rows], score, name, spending) for run in runs]


def _lacks_scores(table: SourceTable, named: Columns) -> bool:
    if table.main_score or table.origin is Origin.HARNESS:
        return False
    # With one column for each player, `--score cost` names no column: it says what the cells hold.
    if named.score and (table.find(named.score) is not None or not column_names.is_spending(named.score)):
        return False
    return table.find(*column_names.SCORE, "outcome") is None


def _score_column(table: SourceTable, named: str | None) -> int:
    if named:
        return table.require(named, "--score")
    if table.main_score:
        return table.require(table.main_score, "--score")
    if table.origin is Origin.HARNESS:
        raise table.missing_error("main score that ogive knows", "Say which to compare with --score.")
    score = table.find("score")
    if score is not None:
        return score
    found = [column for column in map(table.find, column_names.SCORE) if column is not None]
    if len(found) > 1:
        raise table.missing_error("single column of scores", "Say which to compare with --score.")
    score = table.find(*column_names.SCORE, "outcome")
    if score is None:
        raise table.missing_error(
            "column of scores", "Name it with --score, and a word that passes with --pass."
        )
    return score


def _item_column(table: SourceTable, named: str | None) -> int | None:
    if named:
        return table.require(named, "--item")
    if table.origin is Origin.OGIVE:
        return table.find("case")
    return table.find(*column_names.ITEM)


def _problem_column(table: SourceTable, item: int, runs: Sequence[PlayerRun]) -> int:
    """The column of problems, if `item` only numbers the repeats of each. Otherwise `item`."""
    if table.origin is not Origin.USER or table.keys[item] not in column_names.SAMPLES:
        return item
    other = table.find(*column_names.SAMPLED)
    if other is None:
        return item
    crossed = _first_conflict(table.labels(item), other, runs) and _first_conflict(
        table.labels(other), item, runs
    )
    return other if crossed else item


def _items(table: SourceTable, column: int, runs: Sequence[PlayerRun]) -> list[str]:
    items = table.labels(column)
    if "" in items:
        raise table.error(items.index(""), column, "the item is missing. Name it on every row.")
    if table.origin is not Origin.USER:
        return items
    for name in column_names.METRICS:
        metric = table.find(name)
        if metric is None:
            continue
        row = _first_conflict(items, metric, runs)
        if row is not None:
            cure = f"Choose one, as in --where {name}={table.labels(metric)[row]}."
            raise table.error(row, metric, f"this item already has a score by another {name}. {cure}")
    for name in column_names.SCOPES:
        scope = table.find(name)
        if scope is not None and _first_conflict(items, scope, runs) is not None:
            items = [f"{within}/{item}" for within, item in zip(table.labels(scope), items, strict=True)]
    return items


def _first_conflict(items: Sequence[str], column: int, runs: Sequence[PlayerRun]) -> int | None:
    """The first row that repeats a player's item with another value in this column."""
    for run in runs:
        first: dict[str, str] = {}
        for row, value in zip(run.rows, run.labels(column), strict=True):
            if first.setdefault(items[row], value) != value:
                return row
    return None


def _wide_runs(table: SourceTable, named: Columns) -> list[ScoredRun]:
    item = _item_column(table, named.item)
    if item is None and _first_column_names_rows(table):
        item = 0
    columns = _player_columns(table, named, item)
    table = with_verdicts(table, columns)
    spending = bool(named.score) or all(table.holds_money(column) for column in columns)
    if not named.players:
        unknown_shapes.check_columns_are_players(
            table, columns, item_named=bool(named.item), spending=spending
        )
    if not spending and not named.players:
        _check_same_scale(table, columns)
    taken = {item, *columns, *map(table.find, named.descriptions)}
    others = ", ".join(name for column, name in enumerate(table.headers) if name and column not in taken)
    if others and not named.players:
        sentence = f"{table.path.name} has one column for each player. Not taken as players: {others}."
        table = table.with_caveats(Caveat("ignored-columns", sentence))
    runs = split_runs(table, None, named.descriptions)
    if item is None:
        items = [f"row {row + 1}" for row in range(len(table.lines))]
    else:
        items = _items(table, item, runs)
    score_name = cell_values.key(named.score or ("cost" if spending else "score"))
    scored = []
    for column, run in product(columns, runs):
        own = replace(run, player=table.headers[column])
        scored.append(
            ScoredRun(own, [items[row] for row in run.rows], column, score_name, spending, wide=True)
        )
    return scored


def _first_column_names_rows(table: SourceTable) -> bool:
    distinct = len(set(table.labels(0))) == len(table.lines)
    return distinct and (not table.keys[0] or not table.holds_numbers(0))


def _player_columns(table: SourceTable, named: Columns, item: int | None) -> list[int]:
    if named.players:
        return [column for column in map(table.find, named.players) if column is not None]
    others = {*column_names.DESCRIPTIONS, *map(cell_values.key, (*named.descriptions, named.cost or ""))}
    scored = verdict_columns(table) or filter(table.holds_numbers, range(len(table.headers)))
    columns = [
        column
        for column in scored
        if column != item and table.keys[column] not in others and table.headers[column]
    ]
    unlike = len({column_names.is_spending(table.headers[column]) for column in columns}) > 1
    if named.score and (unlike or len(columns) < 2):
        table.require(named.score, "--score")  # The columns are one player's measures after all.
    if not columns:
        raise table.missing_error("scores", unknown_shapes.CURE)
    headers = [table.headers[column] for column in columns]
    for header in headers:
        if headers.count(header) > 1:
            raise UsageError(f"{table.path}: two columns are each named {header!r}. Rename one.")
    return columns


def _check_same_scale(table: SourceTable, columns: Sequence[int]) -> None:
    graded = {column: bool(np.nanmax(table.numbers(column)) <= 1) for column in columns}
    if any(graded.values()) and not all(graded.values()):
        odd = next(column for column in columns if not graded[column])
        row = int(np.nanargmax(table.numbers(odd)))
        cure = "Name the players' columns with --players."
        raise table.error(
            row, odd, f"{table.quoted(row, odd)} is unlike the others' scores of 0 to 1. {cure}"
        )
