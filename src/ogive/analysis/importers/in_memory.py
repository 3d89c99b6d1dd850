"""Results that a Python caller holds: paths, cards, data frames and dicts."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ogive.analysis.importers.formats import table_from_records
from ogive.analysis.importers.pandas_frames import pandas_records
from ogive.analysis.importers.sources import Source
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

_FORMS = "Give a path, a Card, a data frame, or a list with one dict for each result."
_PLAIN = (str, int, float, bool)
_MISSING_TYPES = ("NAType", "NaTType")  # By name, since pandas may not be installed.


def sources_of(given: Iterable[Any]) -> list[Source]:
    """Tables in memory are named `results`, or where there are several, `results 1` and so on."""
    parts = [part for each in given for part in _parts(each)]
    if not parts:
        raise UsageError(f"There are no results. {_FORMS}")
    several = sum(not isinstance(part, Path) for part in parts) > 1
    names = (f"results {number}" if several else "results" for number in count(1))
    return [part if isinstance(part, Path) else _table(next(names), part) for part in parts]


def _parts(given: Any) -> Iterator[Path | list[Mapping[Any, Any]]]:
    """The paths and the lists of records in one argument."""
    if isinstance(given, str | os.PathLike):
        yield Path(given).expanduser()
    elif hasattr(type(given), "_study_folders"):  # A Card, which this package cannot import.
        yield from given._study_folders()
    elif _library(given) and hasattr(type(given), "columns"):
        yield _frame_records(given)
    elif _library(given) == "pandas" and hasattr(given, "to_frame"):
        yield pandas_records(given.to_frame("score" if given.name is None else given.name))
    elif isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
        raise UsageError(f"Cannot read results from a value of type {type(given).__name__}. {_FORMS}")
    else:
        yield from _listed_parts(list(given))


def _listed_parts(values: list[Any]) -> Iterator[Path | list[Mapping[Any, Any]]]:
    if values and all(isinstance(value, Mapping) for value in values):
        yield values
        return
    for value in values:
        if isinstance(value, tuple):  # A row of cells, whose texts are not paths.
            raise UsageError(f"Cannot read results from tuples, which do not name their fields. {_FORMS}")
        yield from _parts(value)


def _library(value: object) -> str:
    """Where its class, or one that it extends, comes from."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in ("pandas", "polars", "pyarrow")), "")


def _frame_records(frame: Any) -> list[Mapping[Any, Any]]:
    if _library(frame) == "pandas":
        return pandas_records(frame)
    if _library(frame) == "polars":
        return list(frame.lazy().collect().to_dicts())
    return list(frame.to_pylist())


def _table(name: str, records: list[Mapping[Any, Any]]) -> SourceTable:
    table = table_from_records(Path(name), enumerate(map(_plain, records)))
    return replace(table, unit="row") if table.unit == "line" else table


def _plain(value: Any) -> Any:
    """The value as JSON would hold it, with None for whatever means missing."""
    if type(value) in _PLAIN:
        return value if value == value else None
    if isinstance(value, Mapping):
        return {str(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if type(value).__name__ in _MISSING_TYPES:
        return None
    if hasattr(value, "tolist"):  # A scalar or an array of NumPy's.
        return _plain(value.tolist())
    return value
