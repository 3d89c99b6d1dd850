"""A stand-in for NetBox's read-only REST API, which needs no server."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from ogive.families.inventory.netbox.api import Query, Response, Row
from ogive.families.inventory.netbox.filters import Invalid, filters_of
from ogive.families.inventory.netbox.records import Event, Record, replay
from ogive.families.inventory.netbox.schema import KINDS
from ogive.families.inventory.netbox.shapes import ROOT, Shapes, brief_fields

_DEFAULT_LIMIT, _MAX_LIMIT = 50, 1000
_DIGITS = re.compile(r"(\d+)")


class Embedded:
    def __init__(self, history: Iterable[Event]) -> None:
        self.tables = replay(history)
        self._shapes = Shapes(self.tables)
        self._in_order = cache(self._sort)

    def get(self, kind: str, query: Query = (), number: int | None = None) -> Response:
        given: dict[str, list[str]] = {}
        for name, value in query:
            if value:
                given.setdefault(name, []).append(value)
        last = {name: values[-1] for name, values in given.items()}
        shape = partial(self._shape, _wanted(kind, last))
        if number is not None:
            if number not in self.tables[kind]:
                return Response(404, {"detail": f"No {KINDS[kind].model} matches the given query."})
            return Response(200, shape(self.tables[kind][number]))
        records, errors = self._in_order(kind), {}
        for name, values in given.items():
            try:
                if name in filters_of(kind):
                    records = list(filter(filters_of(kind)[name](self.tables, values), records))
            except Invalid as error:
                errors[name] = [str(error)]
        if errors:
            return Response(400, errors)
        return Response(
            200, _page(kind, query, last, _reorder(kind, records, last.get("ordering", "")), shape)
        )

    def _sort(self, kind: str) -> list[Record]:
        return _sorted(self.tables[kind].values(), KINDS[kind].order.split())

    def _shape(self, wanted: Callable[[str], bool], record: Record) -> Row:
        return {name: value for name, value in self._shapes.full(record).items() if wanted(name)}


def _wanted(kind: str, last: dict[str, str]) -> Callable[[str], bool]:
    if "fields" in last:
        return set(last["fields"].split(",")).__contains__
    if "omit" in last:
        return lambda name: name not in last["omit"].split(",")
    if "brief" in last and KINDS[kind].brief:
        return set(brief_fields(kind)).__contains__
    return lambda name: True


def _reorder(kind: str, records: list[Record], ordering: str) -> list[Record]:
    spec, keys = KINDS[kind], []
    for key in (key.strip() for key in ordering.split(",")):
        name = key.removeprefix("-")
        if name in spec.links:
            keys.append(f"{key}.{KINDS[spec.links[name]].label}")
        elif name == "id" or name in spec.choices or (name in spec.scalars and not name.endswith("_data")):
            keys.append(key)
        elif name in spec.counts:
            keys.append(key.replace(name, f"#{spec.counts[name]}"))
    return _sorted(records, keys)


def _sorted(records: Iterable[Record], keys: list[str]) -> list[Record]:
    """A key is a path to read, or `#` and a route whose objects are counted. `-` reverses it."""
    ordered = list(records)
    for key in reversed(keys):
        ordered.sort(key=partial(_rank, key.removeprefix("-")), reverse=key.startswith("-"))
    return ordered


def _rank(path: str, record: Record) -> tuple[bool, Any]:
    """Natural order, as in sw2 before sw10, with unset values last."""
    value = len(record.follow(path[1:])) if path.startswith("#") else record.read(path)
    if isinstance(value, str):
        value = [int(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(value.lower()))]
    return value is None, value


def _page(
    kind: str, query: Query, last: dict[str, str], records: list[Record], shape: Callable[[Record], Row]
) -> Row:
    limit = min(_natural(last.get("limit", ""), _DEFAULT_LIMIT) or _MAX_LIMIT, _MAX_LIMIT)

    def link(**place: int) -> str:
        kept = [pair for pair in query if pair[0] not in ("limit", "offset", "start")]
        pairs = [*kept, ("limit", limit), *((name, at) for name, at in place.items() if at > 0)]
        text = urlencode(sorted(pairs, key=lambda pair: pair[0]), errors="replace")
        return f"{ROOT}/{KINDS[kind].path}/?{text}"

    if "start" in last:
        rest = _sorted((each for each in records if each.id >= _natural(last["start"], 0)), ["id"])
        following = link(start=rest[limit - 1].id + 1) if len(rest) > limit else None
        return {"count": None, "next": following, "previous": None, "results": list(map(shape, rest[:limit]))}
    offset = _natural(last.get("offset", ""), 0)
    return {
        "count": len(records),
        "next": link(offset=offset + limit) if offset + limit < len(records) else None,
        "previous": link(offset=offset - limit) if offset else None,
        "results": list(map(shape, records[offset : offset + limit])),
    }


def _natural(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 20 else default
