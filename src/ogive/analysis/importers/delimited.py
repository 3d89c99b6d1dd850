"""Makes a table of results from CSV and its relatives."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.table import SourceTable
from ogive.core.tables.delimited import check_width, parse_delimited
from ogive.core.tables.rows import Row

_SCORE = re.compile(r"[01](?:[.,]\d+)?|[\d.,]+ ?%|true|false|yes|fail", re.IGNORECASE)
_RULE = re.compile(r"[-=:+| ]*---[-=:+| ]*")


def read_delimited(path: Path, text: str) -> SourceTable:
    return parse_delimited(path, text, known_names, partial(_table, path))


def known_names(cells: Sequence[str]) -> int:
    # Beside a score, a word such as "system" is a value and not a column's name.
    if any(_SCORE.fullmatch(cell) for cell in cells):
        return 0
    return len({cell_values.key(cell) for cell in cells} & column_names.HEADERS)


def _table(path: Path, header: Row, delimiter: str, rows: Iterator[Row]) -> SourceTable:
    width = len(header.cells)
    every_cell: list[str] = []
    lines = array("L")
    share = {"": ""}.setdefault  # Most cells repeat, and need be kept only once.
    for row in rows:
        line, cells = row
        if cells == header.cells or _is_remark(cells, width):
            continue
        if len(cells) != width:
            check_width(path, header, row, delimiter)
            cells = cells + [""] * (width - len(cells))
        lines.append(line)
        every_cell.extend(map(share, cells, cells))
    columns = [every_cell[column::width] for column in range(width)]
    headers = [cell_values.label(name) for name in header.cells]
    return SourceTable(path, headers, columns, lines, delimiter=delimiter, typed_in=True)


def _is_remark(row: list[str], width: int) -> bool:
    """Whether a row is a comment, or a line drawn under the header."""
    if row[0].startswith("# "):
        return len(row) < width
    return "---" in row[-1] and bool(_RULE.fullmatch("".join(row)))
