"""Reads Parquet files."""

from pathlib import Path
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.tables.text import check_size
from ogive.core.user_code import import_extra

PARQUET_SUFFIXES = (".parquet", ".pq")


def read_parquet(path: Path) -> dict[str, list[Any]]:
    """Each column's values: None, a bool, a number, text, bytes, a date or time, a list or a dict."""
    arrow, parquet = import_extra("pyarrow", "tables"), import_extra("pyarrow.parquet", "tables")
    check_size(path, path.stat().st_size)
    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file).read(use_threads=False)
        columns = {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if name in columns:
                raise UsageError(f"{path}: two columns are each named {name!r}. Rename one.")
            if arrow.types.is_float32(column.type):
                # By way of text, or 0.1 would come back as 0.10000000149.
                column = column.cast(arrow.string()).cast(arrow.float64())
            columns[name] = column.to_pylist()
    except UsageError:
        raise
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path} as Parquet: {error} Write the file again.") from None
    return columns
