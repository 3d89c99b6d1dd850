"""Plans: ways to answer a question through the tools. A plan yields calls, and is sent their results."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import Api, Row
from ogive.families.inventory.netbox.schema import KINDS
from ogive.families.inventory.netbox.tools import Call, listing, use_tool

_T = TypeVar("_T")
Plan: TypeAlias = Generator[Call, Row, _T]
Wanted: TypeAlias = Callable[[Row], Any]

_MAX_VALUES = 120  # More ids than this in one filter overflow a web server's request line.


class Unanswerable(Exception):
    """The data gives this question no single, fair answer."""


class Tie(Unanswerable):
    """A maximum is not unique."""


@dataclass(frozen=True)
class Answer:
    value: Any  # A whole number, a sorted list of names, some text, or a boolean.
    unfiltered: Any = None  # What a player would say who ignored the question's last condition.
    defect: str | None = None


def carry_out(plan: Plan[_T], api: Api, most_calls: int) -> _T:
    try:
        call = next(plan)
        for _ in range(most_calls):
            call = plan.send(use_tool(api, *call))
    except StopIteration as stop:
        result: _T = stop.value
        return result
    raise Unanswerable(f"it takes more than {most_calls} calls")


def rows(kind: str, fields: str = "", /, **filters: Any) -> Plan[list[Row]]:
    """Every match, with its id, its name, and some other fields."""
    lists = [values for values in filters.values() if isinstance(values, list)]
    if not all(lists):
        return []
    if any(len(values) > _MAX_VALUES for values in lists):
        raise Unanswerable("it needs too long a filter")
    wanted = list(dict.fromkeys(["id", KINDS[kind].label, *fields.split()]))
    found: list[Row] = []
    while True:
        page = _checked((yield listing(kind, filters, wanted, offset=len(found))))
        found += page["results"]
        if not page["next"] or not page["results"]:
            return found


def how_many(kind: str, /, **filters: Any) -> Plan[int]:
    return int(_checked((yield listing(kind, filters, ["id"], limit=1)))["count"])


def _checked(page: Row) -> Row:
    if "results" not in page:
        raise Unanswerable(f"{page.get('error')} {page.get('response', '')}".strip())
    return page


def one(kind: str, name: str, fields: str = "") -> Plan[Row]:
    found = yield from rows(kind, fields, **{KINDS[kind].label: name})
    return only(found)


def under(holder: str, name: str, kind: str, fields: str = "", /, **filters: Any) -> Plan[list[Row]]:
    """The objects of a kind at a named site, in a named rack, of a named tenant, and so on."""
    found = yield from one(holder, name)
    key = "power_panel" if holder == schema.PANEL else schema.model_of(holder)
    return (yield from rows(kind, fields, **{f"{key}_id": found["id"]}, **filters))


def in_region(region: str, tenant: str, kind: str, /, **filters: Any) -> Plan[list[Row]]:
    """A tenant's objects in a region, or in any region within it."""
    here = yield from one(schema.REGION, region)
    return (yield from under(schema.TENANT, tenant, kind, region_id=here["id"], **filters))


def only(found: Sequence[_T]) -> _T:
    if len(found) != 1:
        raise Unanswerable(f"{len(found)} objects match, and not one")
    return found[0]


def at(row: Row | None, path: str) -> Any:
    """A nested field, as in `site.name`, or None. A choice is read as its value."""
    value: Any = row
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value["value"] if isinstance(value, dict) and "value" in value else value


def having(path: str, value: Any) -> Wanted:
    return lambda row: at(row, path) == value


active = having("status", "active")


def ids(found: Iterable[Row], path: str = "id") -> list[int]:
    return sorted({at(row, path) for row in found} - {None})


def grouped(found: Iterable[Row], path: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in found:
        groups.setdefault(at(row, path), []).append(row)
    return groups


def name_of(row: Row) -> str:
    name = next((row[key] for key in ("name", "cid", "prefix", "address", "label") if row.get(key)), None)
    if not isinstance(name, str):
        raise Unanswerable("an object has no name")
    return name


def names_of(found: Iterable[Row]) -> list[str]:
    return sorted(set(map(name_of, found)))


def tally(found: Sequence[Row], wanted: Wanted, path: str = "") -> Answer:
    """How many are wanted, or the sum of a field of theirs."""
    chosen = list(filter(wanted, found))
    return total(summed(chosen, path), summed(found, path)) if path else total(len(chosen), len(found))


def summed(found: Iterable[Row], path: str) -> float:
    return sum(at(row, path) or 0 for row in found)


def total(value: float, unfiltered: float | None = None) -> Answer:
    if not value or value == unfiltered or value != int(value):
        raise Unanswerable("the count is zero, a fraction, or the same without the filter")
    return Answer(int(value), None if unfiltered is None else int(unfiltered))


def pick(found: Sequence[Row], wanted: Wanted, defect: str | None = None) -> Answer:
    """The names of those wanted. They are at most half, so that naming all of them earns nothing."""
    chosen, others = names_of(filter(wanted, found)), names_of(row for row in found if not wanted(row))
    everything = sorted({*chosen, *others})
    if len(everything) < max(2 * len(chosen), 2):
        raise Unanswerable("most of the objects in question match")
    return Answer(chosen, everything, defect)


def fact(value: Any) -> Answer:
    if value in (None, ""):
        raise Unanswerable("the value is not set")
    return Answer(f"{value:.15g}" if isinstance(value, float) else str(value))


def greatest(amounts: Mapping[str, float]) -> Answer:
    ranked = Counter(amounts).most_common(2)
    if len(ranked) < 2:
        raise Unanswerable("there are not two things to compare")
    if ranked[0][1] == ranked[1][1]:
        raise Tie
    return fact(ranked[0][0])


def largest(found: Sequence[Row], path: str) -> Row:
    return found[int(greatest({str(place): at(row, path) or 0 for place, row in enumerate(found)}).value)]


def commonest(found: Iterable[Row], path: str) -> Answer:
    return greatest(Counter(value for row in found if (value := at(row, path)) is not None))
