"""Rows that are not results: totals, and remarks under the table."""

from dataclasses import replace

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.table import SourceTable

_MAX_LISTED = 5


def without_footers(table: SourceTable) -> SourceTable:
    if not table.lines or not table.columns:
        return table
    summaries, remarks = _summaries(table), _remarks(table)
    end = len(table.lines) - len(remarks)
    while end - 1 in summaries:
        end -= 1
    # Among the rows, "sum" in small letters is more likely an item's name than a subtotal.
    doubtful = {name for row, name in summaries.items() if row < end and name.islower()}
    extra = {row for row, name in summaries.items() if name not in doubtful} | remarks
    notes = [
        f"{table.path.name}: rows named {name!r} count as results, not as totals."
        for name in sorted(doubtful)
    ]
    if extra:
        lines = [str(table.lines[row]) for row in sorted(extra)]
        listed = ", ".join(lines[:_MAX_LISTED]) + (", …" if len(lines) > _MAX_LISTED else "")
        notes.append(f"{table.path.name}: totals and remarks are left out (line {listed}).")
    kept = table.keeping([row for row in range(len(table.lines)) if row not in extra]) if extra else table
    return replace(kept, notes=(*table.notes, *notes)) if notes else table


def _summaries(table: SourceTable) -> dict[int, str]:
    """The rows whose player, item or level is a word like Total, and that word."""
    found: dict[int, str] = {}
    for column in {
        table.find(*kind) for kind in (column_names.PLAYER, column_names.ITEM, column_names.LEVEL)
    } | {0}:
        labels = table.labels(column)
        words = {name for name in set(labels) if cell_values.key(name) in column_names.SUMMARIES}
        found |= {row: name for row, name in enumerate(labels) if name in words}
    return found


def _remarks(table: SourceTable) -> set[int]:
    """The last rows, while each is some words in the first column alone."""
    first, *others = table.columns
    start = len(first)
    while (
        table.delimiter and start and " " in str(first[start - 1]) and not any(c[start - 1] for c in others)
    ):
        start -= 1
    return set(range(start, len(first)))
