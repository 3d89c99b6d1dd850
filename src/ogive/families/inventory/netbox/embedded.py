"""A stand-in for NetBox's read-only REST API, which needs no server."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from ogive.families.inventory.netbox.api import MAX_PAGE_SIZE, Query, Response, Row
from ogive.families.inventory.netbox.filters import InvalidValue, filters_of
from ogive.families.inventory.netbox.records import Event, Record, replay
from ogive.families.inventory.netbox.schema import RESOURCES
from ogive.families.inventory.netbox.serializer import ROOT, Serializer, brief_fields

_DEFAULT_PAGE_SIZE = 50
_DIGITS = re.compile(r"(\d+)")


class EmbeddedNetBox:
    def __init__(self, history: Iterable[Event]) -> None:
        self.tables = replay(history)
        self._serializer = Serializer(self.tables)
        self._in_order = cache(self._default_order)

    def get(self, kind: str, query: Query = (), object_id: int | None = None) -> Response:
        given: dict[str, list[str]] = {}
        for name, value in query:
            if value:
                given.setdefault(name, []).append(value)
        params = {name: values[-1] for name, values in given.items()}
        serialize = partial(self._serialize, _field_selector(kind, params))
        if object_id is not None:
            if object_id not in self.tables[kind]:
                return Response(404, {"detail": f"No {RESOURCES[kind].model} matches the given query."})
            return Response(200, serialize(self.tables[kind][object_id]))
        records, errors = self._in_order(kind), {}
        for name, values in given.items():
            try:
                if name in filters_of(kind):
                    records = list(filter(filters_of(kind)[name](self.tables, values), records))
            except InvalidValue as error:
                errors[name] = [str(error)]
        if errors:
            return Response(400, errors)
        records = _reorder(kind, records, params.get("ordering", ""))
        return Response(200, _page(kind, query, params, records, serialize))

    def _default_order(self, kind: str) -> list[Record]:
        return _sorted(self.tables[kind].values(), RESOURCES[kind].order.split())

    def _serialize(self, wanted: Callable[[str], bool], record: Record) -> Row:
        return {name: value for name, value in self._serializer.full(record).items() if wanted(name)}


def _field_selector(kind: str, params: dict[str, str]) -> Callable[[str], bool]:
    if "fields" in params:
        fields = set(params["fields"].split(","))
        return lambda name: name in fields
    if "omit" in params:
        return lambda name: name not in params["omit"].split(",")
    if "brief" in params and RESOURCES[kind].brief:
        return set(brief_fields(kind)).__contains__
    return lambda name: True


def _reorder(kind: str, records: list[Record], ordering: str) -> list[Record]:
    spec, keys = RESOURCES[kind], []
    for key in (key.strip() for key in ordering.split(",")):
        name = key.removeprefix("-")
        if name in spec.links:
            keys.append(f"{key}.{RESOURCES[spec.links[name]].label}")
        elif name == "id" or name in spec.choices or (name in spec.scalars and not name.endswith("_data")):
            keys.append(key)
        elif name in spec.counts:
            keys.append(key.replace(name, f"#{spec.counts[name]}"))
    return _sorted(records, keys)


def _sorted(records: Iterable[Record], keys: list[str]) -> list[Record]:
    """Sorts by keys: each a path to read, or `#` and a route whose objects are counted. `-` reverses one."""
    ordered = list(records)
    for key in reversed(keys):
        ordered.sort(key=partial(_sort_key, key.removeprefix("-")), reverse=key.startswith("-"))
    return ordered


def _sort_key(path: str, record: Record) -> tuple[bool, Any]:
    """A sort key for natural order, as in sw2 before sw10, with unset values last."""
    if path.startswith("#"):
        return False, len(record.follow(path[1:]))
    value = record.read(path)
    if isinstance(value, str):
        value = [int(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(value.lower()))]
    return value is None, value


def _page(
    kind: str, query: Query, params: dict[str, str], records: list[Record], serialize: Callable[[Record], Row]
) -> Row:
    limit = min(_whole_number(params.get("limit", ""), _DEFAULT_PAGE_SIZE) or MAX_PAGE_SIZE, MAX_PAGE_SIZE)

    def link(**place: int) -> str:
        kept = [pair for pair in query if pair[0] not in ("limit", "offset", "start")]
        pairs = [*kept, ("limit", limit), *((name, at) for name, at in place.items() if at > 0)]
        text = urlencode(sorted(pairs, key=lambda pair: pair[0]), errors="replace")
        return f"{ROOT}/{RESOURCES[kind].path}/?{text}"

    if "start" in params:
        rest = _sorted((each for each in records if each.id >= _whole_number(params["start"], 0)), ["id"])
        following = link(start=rest[limit - 1].id + 1) if len(rest) > limit else None
        return {
            "count": None,
            "next": following,
            "previous": None,
            "results": list(map(serialize, rest[:limit])),
        }
    offset = _whole_number(params.get("offset", ""), 0)
    following = previous = None
    if offset + limit < len(records):
        following = link(offset=offset + limit)
    if offset:
        previous = link(offset=offset - limit)
    results = list(map(serialize, records[offset : offset + limit]))
    return {"count": len(records), "next": following, "previous": previous, "results": results}


def _whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 20 else default
