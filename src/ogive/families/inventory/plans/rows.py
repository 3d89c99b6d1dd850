"""Reads, groups and compares the rows that a plan has fetched."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.plans.plan import Tie, Unanswerable

_T = TypeVar("_T")
Predicate: TypeAlias = Callable[[Row], Any]


def only(found: Sequence[_T]) -> _T:
    if len(found) != 1:
        raise Unanswerable(f"{len(found)} objects match, and not one")
    return found[0]


def value_at(row: Row | None, path: str) -> Any:
    """A nested field, as in `site.name`, or None. A choice is read as its value."""
    value: Any = row
    for step in path.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    if isinstance(value, dict) and "value" in value:
        return value["value"]
    return value


def values_at(rows: Iterable[Row], path: str) -> list[Any]:
    """A nested field of each row that has it."""
    values = (value_at(row, path) for row in rows)
    return [value for value in values if value is not None]


def having(path: str, *values: Any) -> Predicate:
    """A test of whether a row's field is one of some values."""
    return lambda row: value_at(row, path) in values


is_active = having("status", "active")


def ids(rows: Iterable[Row], path: str = "id") -> list[int]:
    return sorted(set(values_at(rows, path)))


def group_by(rows: Iterable[Row], path: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(value_at(row, path), []).append(row)
    return groups


def name_of(row: Row) -> str:
    name = next((row[key] for key in ("name", "cid", "prefix", "address", "label") if row.get(key)), None)
    if not isinstance(name, str):
        raise Unanswerable("an object has no name")
    return name


def sum_of(rows: Iterable[Row], path: str) -> float:
    return sum(value_at(row, path) or 0 for row in rows)


def unique_argmax(amounts: Mapping[_T, float]) -> _T:
    ranked = Counter(amounts).most_common(2)
    if len(ranked) < 2:
        raise Unanswerable("there are not two things to compare")
    (best, highest), (_, second_highest) = ranked
    if highest == second_highest:
        raise Tie
    return best


def largest(rows: Sequence[Row], path: str) -> Row:
    return rows[unique_argmax({index: value_at(row, path) or 0 for index, row in enumerate(rows)})]
