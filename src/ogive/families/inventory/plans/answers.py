"""Builds a plan's answer from fetched rows, or raises Unanswerable where it would not be a fair one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.plans.plan import Answer, Unanswerable
from ogive.families.inventory.plans.rows import Predicate, largest, name_of, sum_of, unique_argmax, values_at


def count(amount: float, unfiltered: float | None = None) -> Answer:
    if not amount or amount == unfiltered or amount != int(amount):
        raise Unanswerable("the count is zero, a fraction, or the same without the filter")
    return Answer(int(amount), None if unfiltered is None else int(unfiltered))


def count_where(rows: Sequence[Row], matches: Predicate) -> Answer:
    return count(len(list(filter(matches, rows))), len(rows))


def sum_where(rows: Sequence[Row], matches: Predicate, path: str) -> Answer:
    return count(sum_of(filter(matches, rows), path), sum_of(rows, path))


def names_where(rows: Sequence[Row], matches: Predicate, defect: str | None = None) -> Answer:
    """The names of the matching rows. They are at most half, so that naming every row earns nothing."""
    matching = sorted({name_of(row) for row in rows if matches(row)})
    everything = sorted({name_of(row) for row in rows})
    if len(everything) < max(2 * len(matching), 2):
        raise Unanswerable("most of the objects in question match")
    return Answer(matching, everything, defect)


def value(found: Any) -> Answer:
    if found in (None, ""):
        raise Unanswerable("the value is not set")
    return Answer(f"{found:.15g}" if isinstance(found, float) else str(found))


def argmax(amounts: Mapping[str, float]) -> Answer:
    return value(unique_argmax(amounts))


def name_of_largest(rows: Sequence[Row], path: str) -> Answer:
    return value(name_of(largest(rows, path)))


def most_common(rows: Iterable[Row], path: str) -> Answer:
    return argmax(Counter(values_at(rows, path)))
