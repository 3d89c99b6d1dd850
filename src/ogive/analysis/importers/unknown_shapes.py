"""Refuses the tables whose players or scores could only be guessed."""

import re
from collections.abc import Sequence

import numpy as np

from ogive.analysis.importers import column_names
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

CURE = (
    "With one row for each result, name the columns with --player, --item and --score, and a word that "
    "passes with --pass. With one column for each player, give --item and --players."
)


def check_not_a_summary(table: SourceTable) -> None:
    """A lone record with lists in it is a whole run, and its score is a total."""
    names_item = _names_items(table) and table.find(*column_names.ITEM) != table.find("task")
    if len(table.lines) == 1 and table.nested and not names_item:
        cure = "If a field lists the results, give those alone, one record for each."
        raise _unknown(table, "it is a single record, with others inside", f"{cure} {CURE}")


def check_columns_are_players(
    table: SourceTable, columns: Sequence[int], *, item_named: bool, spending: bool
) -> None:
    """Columns of numbers may as well be items, or one player's measures, or a program's bookkeeping."""
    headers = [table.headers[column] for column in columns]
    if not item_named and any(header in table.nested for header in headers):
        raise _unknown(table, "its numbers are in nested fields", CURE)
    if not (item_named or _names_items(table)) and _rows_may_be_players(table, headers):
        raise _unknown(table, "its rows could be either items or players", CURE)
    if spending:
        return
    if len(columns) > 1:
        doubtful = any(map(column_names.is_measure, headers))
    else:
        only = table.keys[columns[0]]
        # Beside a column that may hold the results in words, large numbers are likelier to be counts.
        unknown = [key for key in table.keys[1:] if key not in (*column_names.DESCRIPTIONS, only)]
        is_unlike_scores = bool(unknown) and np.nanmax(table.numbers(columns[0]), initial=0) > 1
        doubtful = bool(is_unlike_scores or table.nested) or column_names.is_spending(headers[0])
    if doubtful:
        raise _unknown(
            table, "no column is named as a score, and its numbers do not look like players'", CURE
        )


def _rows_may_be_players(table: SourceTable, headers: Sequence[str]) -> bool:
    """Items usually outnumber players. An `id` is the item's, unless only the columns are numbered."""
    if len(table.lines) == 1:
        return True
    if len(headers) <= len(table.lines):
        return False
    item = table.find("id")
    return item is None or (_are_numbered(headers) and not _are_numbered(table.labels(item)))


def _are_numbered(names: Sequence[str]) -> bool:
    """As q1, q2 and q3 are."""
    return len({re.sub(r"\d+", "#", name) for name in names}) == 1


def _names_items(table: SourceTable) -> bool:
    """An `id` may as well be a run's or a player's."""
    item = table.find(*column_names.ITEM)
    return item is not None and table.keys[item] != "id"


def _unknown(table: SourceTable, why: str, cure: str) -> UsageError:
    return table.missing_error(f"layout that ogive knows: {why}", cure)
