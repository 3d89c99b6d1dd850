"""Results that a Python caller holds: paths, a data frame, or dicts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.sources import ImportOptions, read_sources
from ogive.analysis.importers.table import SourceTable
from ogive.core.errors import UsageError

_FORMS = "Give a path, a data frame, or dicts with player, item and score."


def tables_of(results: Any) -> list[SourceTable]:
    given = _listed(results)
    if not given:
        raise UsageError(f"There are no results. {_FORMS}")
    if all(isinstance(each, str | os.PathLike) for each in given):
        return read_sources([Path(each) for each in given], ImportOptions())
    if not all(isinstance(each, Mapping) for each in given):
        raise UsageError(f"Cannot read results from a {type(results).__name__} of these values. {_FORMS}")
    records = ({str(name): _plain(value) for name, value in record.items()} for record in given)
    return [table_of(Path("results"), enumerate(records, 1))]


def _listed(results: Any) -> list[Any]:
    if isinstance(results, str | os.PathLike):
        return [results]
    if hasattr(results, "to_dicts"):  # Polars.
        return list(results.to_dicts())
    if hasattr(results, "to_pylist"):  # Arrow.
        return list(results.to_pylist())
    if hasattr(results, "reset_index") and hasattr(results, "columns"):  # pandas.
        frame = results.reset_index(drop=not any(results.index.names))
        return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    if isinstance(results, Mapping) or not isinstance(results, Iterable):
        raise UsageError(f"Cannot read results from a {type(results).__name__}. {_FORMS}")
    return list(results)


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, float, bool, list, dict):
        return value
    return value.item() if getattr(value, "shape", None) == () else str(value)  # A NumPy scalar.
