"""The rows of a question file, whatever its format."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.delimited import check_width, parse_delimited
from ogive.core.tables.json_records import looks_like_json, read_records
from ogive.core.tables.parquet import PARQUET_SUFFIXES, read_parquet
from ogive.core.tables.rows import Row
from ogive.core.tables.spreadsheets import SPREADSHEET_SUFFIXES, read_sheet
from ogive.core.tables.text import read_text

DATES = (datetime.date, datetime.time, datetime.timedelta)


@dataclass(frozen=True)
class Record:
    place: str  # As in "line 3".
    fields: Mapping[str, Any]  # By `column_key`, without the blank ones.


@dataclass(frozen=True)
class Records:
    columns: Sequence[str]
    rows: Sequence[Record]
    caveats: Sequence[Caveat] = ()


def read_file(path: Path, names: Iterable[str], sheet: str | None) -> Records:
    """`names` are the columns that mark a header."""
    if not path.is_file():
        raise UsageError(f"There is no file of questions {path}. Check its path.")
    known, suffix = partial(_count_known, frozenset(names)), path.suffix.lower()
    if suffix in SPREADSHEET_SUFFIXES:
        header, rows, caveats = read_sheet(path, known, sheet)
        found = _under_header(path, header, rows, "row")
        return Records(found.columns, found.rows, caveats)
    if sheet is not None:
        raise UsageError(f"{path} is not a workbook, so it has no sheets. Leave out the option sheet.")
    if suffix in PARQUET_SUFFIXES:
        columns = read_parquet(path)
        values = enumerate(zip(*columns.values(), strict=True), 1)
        return _of_objects(
            path, ((line, dict(zip(columns, row, strict=True))) for line, row in values), "row"
        )
    text, caveats = read_text(path)
    if looks_like_json(text) or suffix not in (".csv", ".tsv"):
        found = _of_objects(path, read_records(path, text), "line")
    else:
        # Windows saves a cell's own line breaks in its way too, which must not make a new question.
        found = parse_delimited(path, re.sub(r"\r\n?", "\n", text), known, partial(_delimited, path))
    return Records(found.columns, found.rows, caveats)


def column_key(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def cell_text(value: object) -> str | None:
    """A single value as a person would write it, so 7 for 7.0. None for a list, a record or bytes."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f").removesuffix(".0")
    if isinstance(value, (int, Decimal, *DATES)):
        return str(value)
    return None


def is_blank(value: object) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def _count_known(names: frozenset[str], cells: Sequence[str]) -> int:
    return len(names.intersection(map(column_key, cells)))


def _delimited(path: Path, header: Row, delimiter: str, rows: Iterable[Row]) -> Records:
    listed = list(rows)
    for row in listed:
        check_width(path, header, row, delimiter)
    return _under_header(path, header, listed, "line")


def _under_header(path: Path, header: Row, rows: Iterable[Row], unit: str) -> Records:
    names = _keys(path, [str(cell) for cell in header.cells])
    records = []
    for row in rows:
        if row.cells != header.cells:  # As where files were joined end to end.
            cells = zip(names, row.cells, strict=False)
            records.append(Record(f"{unit} {row.line}", {n: v for n, v in cells if n and not is_blank(v)}))
    return Records([name for name in names if name], records)


def _of_objects(path: Path, objects: Iterable[tuple[int, Mapping[str, Any]]], unit: str) -> Records:
    columns: dict[str, None] = {}
    records = []
    for line, found in objects:
        fields = dict(zip(_keys(path, list(found)), found.values(), strict=True))
        if isinstance(fields.get("metadata"), Mapping):  # As in Inspect's samples.
            for name, value in fields.pop("metadata").items():
                key = column_key(name)
                fields[f"metadata_{key}" if key in fields else key] = value
        columns |= dict.fromkeys(name for name in fields if name)
        records.append(Record(f"{unit} {line}", {n: v for n, v in fields.items() if n and not is_blank(v)}))
    return Records(list(columns), records)


def _keys(path: Path, names: Sequence[str]) -> list[str]:
    keys = [column_key(name) for name in names]
    for key in keys:
        if key and keys.count(key) > 1:
            raise UsageError(f"{path}: two columns are each named {key!r}. Rename one.")
    return keys
