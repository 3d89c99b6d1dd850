"""The arguments that say how to read a table."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from ogive._statistics.for_python import OnRead
from ogive.analysis.importers import cell_values
from ogive.analysis.importers.json_records import scalar
from ogive.analysis.importers.sources import ImportOptions
from ogive.core.errors import UsageError

Names: TypeAlias = str | Iterable[str] | None
Where: TypeAlias = Mapping[str, Any] | Names  # Columns and their values, or texts such as "split=test".

_DECIMAL_MARKS: dict[str | None, cell_values.DecimalMark | None] = {"point": ".", "comma": ",", None: None}


def import_options(on_read: OnRead, where: Where, decimal: str | None, pass_words: Names) -> ImportOptions:
    words = texts(pass_words)
    if not all(word.strip() for word in words):
        raise UsageError("--pass is empty. Give the word that means a pass, as in --pass resolved.")
    if decimal not in _DECIMAL_MARKS:
        raise UsageError.unknown("decimal mark", str(decimal), ("point", "comma"))
    return ImportOptions(_conditions(where), _DECIMAL_MARKS[decimal], words, on_read)


def _conditions(where: Where) -> list[str]:
    if not isinstance(where, Mapping):
        return texts(where)
    found = []
    for name, given in where.items():
        values = [""] if given is None else texts(given)
        if not values:
            raise UsageError(f"--where has no value for {name!r}, so no row would be left. Give one.")
        found += [f"{name}={value}" for value in values]
    return found


def texts(given: object) -> list[str]:
    """One value or several, each spelt as a cell that holds it is."""
    if given is None:
        return []
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [value if isinstance(value, str) else cell_values.label(scalar(value)) for value in values]


def name_of(given: object) -> str | None:
    """A column or a player, which a frame may name by a number."""
    return None if given is None else str(given)
