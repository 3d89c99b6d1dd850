"""Rows that are not results: units, totals, and remarks under the table."""

import re
from collections.abc import Sequence

import numpy as np

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.cell_values import Value
from ogive.analysis.importers.table import SourceTable
from ogive.core.caveats import Caveat

_MAX_LISTED = 5
_UNIT = re.compile(r"[-–—%$€£]?|\(.*\)|\[.*\]")


def without_footers(table: SourceTable) -> SourceTable:
    if not table.lines or not table.columns:
        return table
    if _starts_with_units(table):
        table = table.select_rows(range(1, len(table.lines)))
    summaries, remarks = _summaries(table), _remarks(table)
    end = len(table.lines) - len(remarks)
    while end - 1 in summaries:
        end -= 1
    # Among the rows, "sum" in small letters is more likely an item's name than a subtotal.
    doubtful = {name for row, name in summaries.items() if row < end and name.islower()}
    extra = {row for row, name in summaries.items() if name not in doubtful} | remarks
    for name in sorted(doubtful):
        sentence = f"{table.path.name}: rows named {name!r} count as results, not as totals."
        table = table.with_caveats(Caveat("possible-totals", sentence))
    if not extra:
        return table
    lines = ", ".join(str(table.lines[row]) for row in sorted(extra)[:_MAX_LISTED])
    if len(extra) > _MAX_LISTED:
        lines += ", …"
    caveat = Caveat("totals-left-out", f"{table.path.name}: totals and remarks are left out (line {lines}).")
    return table.select_rows([row for row in range(len(table.lines)) if row not in extra]).with_caveats(
        caveat
    )


def _starts_with_units(table: SourceTable) -> bool:
    """Whether each cell of the first row is blank, a dash, in brackets, or the unit that its header gives."""
    for header, column in zip(table.headers, table.columns, strict=True):
        cell = cell_values.label(column[0])
        if not (_UNIT.fullmatch(cell) or f"({cell})" in header or f"[{cell}]" in header):
            return False
    return table.typed_in


def _summaries(table: SourceTable) -> dict[int, str]:
    """The rows whose player, item or level is a word like Total, and that word."""
    found: dict[int, str] = {}
    kinds = (column_names.PLAYER, column_names.ITEM, column_names.LEVEL)
    for column in {table.find(*kind) for kind in kinds} | {0}:
        if column is not None and _has_a_summary(table.columns[column]):
            names = table.names(column)
            rows = np.flatnonzero(names.where(_is_summary)).tolist()
            found |= {row: names[row] for row in rows}
    return found


def _has_a_summary(cells: Sequence[Value]) -> bool:
    # Levels and ids may all differ, and most end in a digit.
    words = {cell for cell in cells if isinstance(cell, str) and not cell[-1:].isdigit()}
    return any(_is_summary(cell_values.label(word)) for word in words)


def _is_summary(name: str) -> bool:
    return cell_values.key(name) in column_names.SUMMARIES


def _remarks(table: SourceTable) -> set[int]:
    """The last rows, while each is some words in the first column alone."""
    if not table.typed_in:
        return set()
    first, *others = table.columns
    start = len(first)
    while start and " " in str(first[start - 1]) and all(column[start - 1] == "" for column in others):
        start -= 1
    return set(range(start, len(first)))
