"""CSV and its relatives: finds the delimiter, and the header below any title."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from ogive.core.errors import UsageError
from ogive.core.tables.rows import ROWS_SEARCHED, KnownNames, Row, ranked_headers
from ogive.core.tables.text import MAX_BYTES

_Table = TypeVar("_Table")

_DELIMITERS = "\t;,|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class _UnclosedQuote(UsageError):
    pass


def parse_delimited(
    path: Path, text: str, known: KnownNames, build: Callable[[Row, str, Iterator[Row]], _Table]
) -> _Table:
    """What `build` makes of the header, the delimiter and the rows below. It may be called twice."""
    csv.field_size_limit(MAX_BYTES)
    delimiter, header = _find_header(path, text, known)

    def table(quoted: bool) -> _Table:
        rows = _rows(path, text, delimiter, start=header.line, quoted=quoted)
        return build(header, delimiter, islice(rows, 1, None))

    try:
        return table(quoted=True)
    except _UnclosedQuote:
        if delimiter != "\t":
            raise
    # Many programs write tabs and never quote, so a quote there may be only a character.
    return table(quoted=False)


def check_width(path: Path, header: Row, row: Row, delimiter: str) -> None:
    if len(row.cells) > len(header.cells):
        raise UsageError(
            f"{path}, line {row.line}, column {len(row.cells)}: the header on line {header.line} has only "
            f"{len(header.cells)} columns. Name that column, or put quotes around a cell that holds "
            f"{delimiter!r}."
        )


def _rows(
    path: Path, text: str, delimiter: str, *, start: int = 1, strict: bool = True, quoted: bool = True
) -> Iterator[Row]:
    lines: Iterator[str] = map(itemgetter(0), islice(_LINE.finditer(text), start - 1, None))
    if '" ' in text:
        # Spaces after a closing quote do no harm, but a quote left open would swallow rows.
        padding = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict)
    line = start
    try:
        for row in reader:
            filled = list(map(str.strip, row))
            while filled and not filled[-1]:
                filled.pop()
            if filled:
                yield Row(line, filled)
            line = start + reader.line_num
    except csv.Error:
        raise _UnclosedQuote(
            f'{path}, line {line}: a quoted cell does not end where it should. Close it, and write "" '
            "for each quote inside it."
        ) from None


def _find_header(path: Path, text: str, known: KnownNames) -> tuple[str, Row]:
    """The first of the early rows that has the most known names, and then the most columns."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = list(islice(_rows(path, text, delimiter, strict=False), ROWS_SEARCHED))
        candidates += [(delimiter, row, rank) for row, rank in ranked_headers(rows, known)]
    if not candidates:
        raise UsageError(
            f"{path} does not look like a table. Give a header row, and separate the columns with commas, "
            "semicolons or tabs."
        )
    delimiter, row, _ = max(candidates, key=lambda candidate: candidate[2])
    return delimiter, row
