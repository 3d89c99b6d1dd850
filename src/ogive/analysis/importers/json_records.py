"""Reads tables from JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ogive.analysis.importers.cell_values import Value
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

_MAX_COLUMNS = 2000
_BETWEEN = re.compile(r"(?>(?:[\s,]++|(?://|#)[^\n]*)*)")
_START = re.compile(_BETWEEN.pattern + r"(?:\{|\[\s*[{\]])")


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def read_records(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, whether they stand one to a line, spread over lines, or in an array."""
    decoder, at, line, counted = json.JSONDecoder(strict=False), 0, 1, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        if text[at] in "[]":
            at += 1
            continue
        line, counted = line + text.count("\n", counted, at), at
        try:
            record, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise UsageError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
                f"Fix or remove the record that starts on line {line}."
            ) from None
        except (RecursionError, ValueError):
            record = None
        if not isinstance(record, dict):
            raise UsageError(f"{path}, line {line}: this is not a record. Give one JSON object for each row.")
        yield line, record


def table_of(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    columns: dict[str, list[Value]] = {}
    lines: list[int] = []
    shared: dict[str, str] = {}
    for line, record in records:
        for name, value in scalars(record).items():
            column = columns.setdefault(name, [])
            column.extend([None] * (len(lines) - len(column)))
            column.append(shared.setdefault(value, value) if isinstance(value, str) else value)
        lines.append(line)
        if len(columns) > _MAX_COLUMNS:
            raise UsageError(
                f"{path}, line {line}: there are over {_MAX_COLUMNS:,} different fields. "
                "Give one record for each result, with the fields player, item and score."
            )
    for column in columns.values():
        column.extend([None] * (len(lines) - len(column)))
    return SourceTable(path, list(columns), list(columns.values()), lines)


def scalars(record: Mapping[str, Any]) -> dict[str, Value]:
    """A record's fields, with those of an object inside it named as in `usage.tokens`."""
    flat: dict[str, Value] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{field}": _scalar(inner) for field, inner in value.items()}
        else:
            flat[name] = _scalar(value)
    return flat


def _scalar(value: Any) -> Value:
    if isinstance(value, list | dict):
        return "[…]"  # Not a number, and not missing either.
    return None if value != value else value  # NaN is missing.
