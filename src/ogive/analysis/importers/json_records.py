"""Makes a table of JSON records."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from ogive.analysis.importers.cell_values import Value
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

_MAX_COLUMNS = 2000
_CONTAINER = "[…]"  # Not a number, and not missing either.


def table_of(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    columns: dict[str, list[Value]] = {}
    lines: list[int] = []
    shared: dict[str, str] = {}
    nested: set[str] = set()
    for line, record in records:
        for name, value in scalars(record).items():
            column = columns.setdefault(name, [])
            column.extend([None] * (len(lines) - len(column)))
            column.append(shared.setdefault(value, value) if isinstance(value, str) else value)
            if value is _CONTAINER or name not in record:
                nested.add(name)
        lines.append(line)
        if len(columns) > _MAX_COLUMNS:
            raise UsageError(
                f"{path}, line {line}: there are over {_MAX_COLUMNS:,} different fields. "
                "Give one record for each result, with the fields player, item and score."
            )
    for column in columns.values():
        column.extend([None] * (len(lines) - len(column)))
    return SourceTable(path, list(columns), list(columns.values()), lines, nested=frozenset(nested))


def scalars(record: Mapping[str, Any]) -> dict[str, Value]:
    """A record's fields, with those of an object inside it named as in `usage.tokens`."""
    flat: dict[str, Value] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{field}": scalar(inner) for field, inner in value.items()}
        else:
            flat[name] = scalar(value)
    return flat


def scalar(value: Any) -> Value:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple | dict):
        return _CONTAINER
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return None if value != value else float(value)  # NaN is missing.
    return str(value)  # Such as a date.
