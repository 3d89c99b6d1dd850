"""CSV and its relatives: finds the delimiter, and the header below any title."""

import csv
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.files import MAX_BYTES
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

_DELIMITERS = "\t;,|"
_ROWS_SEARCHED = 40
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SCORE = re.compile(r"[01](?:[.,]\d+)?|[\d.,]+ ?%|true|false|yes|fail", re.IGNORECASE)
_RULE = re.compile(r"[-=:+| ]*---[-=:+| ]*")


class _Row(NamedTuple):
    line: int
    cells: list[str]  # Without the blank ones at its end.


class _UnclosedQuote(UsageError):
    pass


def read_delimited(path: Path, text: str) -> SourceTable:
    csv.field_size_limit(MAX_BYTES)
    delimiter, header = _find_header(path, text)
    try:
        return _table(path, header, delimiter, _rows(path, text, delimiter, start=header.line))
    except _UnclosedQuote:
        if delimiter != "\t":
            raise
    # Many programs write tabs and never quote, so a quote there may be only a character.
    return _table(path, header, delimiter, _rows(path, text, delimiter, start=header.line, quoted=False))


def _table(path: Path, header: _Row, delimiter: str, rows: Iterator[_Row]) -> SourceTable:
    width = len(header.cells)
    columns: list[list[str]] = [[] for _ in header.cells]
    lines = array("L")
    shared: dict[str, str] = {}  # Most cells repeat, and need be kept only once.
    for line, row in islice(rows, 1, None):
        if row == header.cells or _is_remark(row, width):
            continue
        if len(row) > width:
            raise UsageError(
                f"{path}, line {line}, column {len(row)}: the header on line {header.line} has only {width} "
                f"columns. Name that column, or put quotes around a cell that holds {delimiter!r}."
            )
        lines.append(line)
        for column, cell in zip(columns, row + [""] * (width - len(row)), strict=True):
            column.append(shared.setdefault(cell, cell))
    headers = [cell_values.label(name) for name in header.cells]
    return SourceTable(path, headers, columns, lines, delimiter=delimiter)


def _rows(
    path: Path, text: str, delimiter: str, *, start: int = 1, strict: bool = True, quoted: bool = True
) -> Iterator[_Row]:
    lines = (found[0] for found in islice(_LINE.finditer(text), start - 1, None))
    # Spaces after a closing quote do no harm, but a quote left open would swallow rows.
    padding = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)')
    lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict)
    line = start
    try:
        for row in reader:
            filled = [cell.strip() for cell in row]
            while filled and not filled[-1]:
                filled.pop()
            if filled:
                yield _Row(line, filled)
            line = start + reader.line_num
    except csv.Error:
        raise _UnclosedQuote(
            f'{path}, line {line}: a quoted cell does not end where it should. Close it, and write "" '
            "for each quote inside it."
        ) from None


def _find_header(path: Path, text: str) -> tuple[str, _Row]:
    """The first of the early rows that has the most known names, and then the most columns."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = list(islice(_rows(path, text, delimiter, strict=False), _ROWS_SEARCHED))
        for place, row in enumerate(rows):
            if len(row.cells) > 1:
                candidates.append((delimiter, row, _header_rank(row, rows[place + 1 :])))
    if not candidates:
        raise UsageError(
            f"{path} does not look like a table. Give a header row, and separate the columns with commas, "
            "semicolons or tabs."
        )
    delimiter, row, _ = max(candidates, key=lambda candidate: candidate[2])
    return delimiter, row


def _header_rank(row: _Row, below: list[_Row]) -> tuple[int, int, int]:
    # Beside a score, a word such as "system" is a value and not a column's name.
    scored = any(_SCORE.fullmatch(cell) for cell in row.cells)
    known = 0 if scored else len({cell_values.key(cell) for cell in row.cells} & column_names.HEADERS)
    # Under a title the rows are wider, and under the wrong delimiter they are ragged.
    fitting = sum(1 < len(other.cells) <= len(row.cells) for other in below)
    return known, fitting, len(row.cells)


def _is_remark(row: list[str], width: int) -> bool:
    """Whether a row is a comment, or a line drawn under the header."""
    if row[0].startswith("# "):
        return len(row) < width
    return "---" in row[-1] and bool(_RULE.fullmatch("".join(row)))
