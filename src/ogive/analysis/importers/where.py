"""Reads the conditions of `--where`."""

from collections.abc import Sequence

from ogive.analysis.importers import cell_values
from ogive.core.errors import UsageError


def wanted_values(where: Sequence[str]) -> dict[str, set[str]]:
    """For each column that is named, the values that its rows may have."""
    wanted: dict[str, set[str]] = {}
    for condition in where:
        name, equals, value = condition.partition("=")
        if not equals:
            raise UsageError(f"Cannot read --where {condition!r}. Write it as COLUMN=VALUE.")
        wanted.setdefault(cell_values.key(name), set()).add(cell_values.label(value))
    return wanted
