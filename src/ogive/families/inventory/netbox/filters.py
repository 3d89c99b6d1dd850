"""NetBox's query filters, for the embedded back end. As in NetBox, an unknown filter is ignored."""

import operator
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeAlias

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.addresses import host_of, inside, mask_length, network_of
from ogive.families.inventory.netbox.records import Record, Tables
from ogive.families.inventory.netbox.schema import CABLE_SIDES, CABLED, RESOURCES, destination
from ogive.families.inventory.netbox.serializer import peers_of

Test: TypeAlias = Callable[[Record], bool]
Filter: TypeAlias = Callable[[Tables, list[str]], Test]
"""Turns a parameter's values into a test of records, or raises InvalidValue."""
Reader: TypeAlias = Callable[[Record], Any]
Match: TypeAlias = Callable[[Any, Any], bool]


class InvalidValue(ValueError):
    """A value that NetBox answers with 400."""


_TEXT_LOOKUPS: Mapping[str, Match] = {
    "ic": lambda have, want: want.lower() in have.lower(),
    "ie": lambda have, want: have.lower() == want.lower(),
    "isw": lambda have, want: have.lower().startswith(want.lower()),
    "iew": lambda have, want: have.lower().endswith(want.lower()),
}
_NUMBER_LOOKUPS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
# Django's spellings, among which 1 and 0 are not.
_BOOLEANS = {"true": True, "True": True, "2": True, "false": False, "False": False, "3": False}
_NUMERIC_FIELDS = {
    *("position", "mtu", "maximum_draw", "allocated_draw", "vid", "vcpus", "memory", "disk"),
    *("commit_rate", "port_speed", "changed_object_id", "u_height", "voltage", "amperage", "max_utilization"),
}
_NOT_FILTERS = ("prefix", "address", "time", "prechange_data", "postchange_data")
_CASE_INSENSITIVE = {(schema.DEVICE, "name"), (schema.DEVICE, "serial"), (schema.VM, "name")}


@cache
def filters_of(kind: str) -> Mapping[str, Filter]:
    spec = RESOURCES[kind]
    filters = _number_filters("id", lambda record: record.id) | _special_filters(kind)
    filters["q"] = partial(_search, kind)
    for name, default in {**spec.scalars, "description": ""}.items():
        read = _reader(name)
        if isinstance(default, bool):
            filters[name] = partial(_flag, read)
        elif name in _NUMERIC_FIELDS:
            filters |= _number_filters(name, read)
        elif name not in _NOT_FILTERS:
            equal = _TEXT_LOOKUPS["ie"] if (kind, name) in _CASE_INSENSITIVE else operator.eq
            filters |= _text_filters(name, read, equal)
    for name, values in spec.choices.items():
        read = _reader(name)
        filters |= _text_filters(name, read) | _with_negation(name, partial(_choice, read, values.split()))
    for name, route in {**{link: link for link in spec.links}, **spec.reach}.items():
        filters |= _relation_filters(kind, name, route)
    if spec.generic:
        filters[f"{spec.generic}_type"] = partial(_compare, _reader(f"{spec.generic}_type"), operator.eq, str)
        filters |= _number_filters(f"{spec.generic}_id", _reader(f"{spec.generic}_id"))
    if kind != schema.CHANGE:  # An estate has no tags, so every tag is unknown.
        filters["tag"] = partial(_choice, lambda record: None, [])
    return filters


def _reader(path: str) -> Reader:
    return lambda record: record.read(path)


def _with_negation(name: str, positive: Filter) -> dict[str, Filter]:
    return {name: positive, f"{name}__n": partial(_negated, positive)}


def _negated(positive: Filter, tables: Tables, values: list[str]) -> Test:
    test = positive(tables, values)
    return lambda record: not test(record)


def _text_filters(name: str, read: Reader, equal: Match = operator.eq) -> dict[str, Filter]:
    filters = _with_negation(name, partial(_compare, read, equal, str))
    for lookup, match in _TEXT_LOOKUPS.items():
        positive = partial(_compare, read, match, str)
        filters |= {f"{name}__{lookup}": positive, f"{name}__n{lookup}": partial(_negated, positive)}
    return filters | {f"{name}__empty": partial(_flag, lambda record: read(record) in (None, ""))}


def _number_filters(name: str, read: Reader) -> dict[str, Filter]:
    parse = _parse_float if name in ("position", "vcpus", "u_height") else _parse_int
    filters = _with_negation(name, partial(_compare, read, operator.eq, parse))
    for lookup, match in _NUMBER_LOOKUPS.items():
        filters[f"{name}__{lookup}"] = partial(_compare, read, match, parse)
    return filters | {f"{name}__empty": partial(_flag, lambda record: read(record) is None)}


def _parse_int(text: str) -> int:
    try:
        return int(text.removesuffix(".0"))
    except ValueError:
        raise InvalidValue("Enter a whole number.") from None


def _parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InvalidValue("Enter a number.") from None


def _compare(read: Reader, match: Match, parse: Callable[[str], Any], _: Tables, values: list[str]) -> Test:
    wanted = set(map(parse, values))

    def test(record: Record) -> bool:
        have = read(record)
        if have is None:
            return "null" in wanted
        if match is operator.eq:
            return have in wanted
        return any(match(have, want) for want in wanted)

    return test


def _flag(read: Reader, _: Tables, values: list[str]) -> Test:
    wanted = _BOOLEANS.get(values[-1])
    return lambda record: wanted is None or bool(read(record)) == wanted


def _choice(read: Reader, choices: list[str], _: Tables, values: list[str]) -> Test:
    _check_known(values, set(choices))
    return lambda record: read(record) in values


def _check_known(values: list[str], known: set[str]) -> None:
    for value in values:
        if value not in known:
            raise InvalidValue(f"Select a valid choice. {value} is not one of the available choices.")


def _relation_filters(kind: str, name: str, route: str) -> dict[str, Filter]:
    spec, target = RESOURCES[kind], destination(kind, route)
    natural = next(key for key in ("slug", "rd", RESOURCES[target].label) if key in RESOURCES[target].scalars)
    keys = {} if name == "model" else {f"{name}_id": "id"}
    if name not in spec.id_only.split():
        keys[name] = natural
    filters: dict[str, Filter] = {}
    for parameter, key in keys.items():
        if name in spec.lenient.split():
            filters[parameter] = partial(_related, route, key, None)
        else:
            filters |= _with_negation(parameter, partial(_related, route, key, target))
    return filters


def _related(route: str, key: str, checked: str | None, tables: Tables, values: list[str]) -> Test:
    """A test of the objects along a route. Each value must name an object of the kind `checked`, if given."""
    for value in values:
        if key == "id" and value != "null" and not value.isdecimal():
            if checked:
                raise InvalidValue(f"“{value}” is not a valid value.")
            raise InvalidValue("Enter a whole number.")
    if checked:
        _check_known(values, {"null", *(str(record.read(key)) for record in tables[checked].values())})
    wanted = set(values)

    def test(record: Record) -> bool:
        targets = record.follow(route)
        if not targets:
            return "null" in wanted
        return any(str(target.read(key)) in wanted for target in targets)

    return test


def _search(kind: str, _: Tables, values: list[str]) -> Test:
    text, paths = values[-1].strip().lower(), [*RESOURCES[kind].search.split(), "description"]

    def test(record: Record) -> bool:
        if kind == schema.ADDRESS and record.data["address"].startswith(text):
            return True
        if kind == schema.PREFIX and _is_network(text) and inside(text, record.data["prefix"]):
            return True
        primary = record.read("primary_ip4.address")
        if primary and host_of(primary) == host_of(text):
            return True
        return any(text in str(record.read(path) or "").lower() for path in paths)

    return test


def _is_network(text: str) -> bool:
    try:
        network_of(text)
    except ValueError:
        return False
    return True


def _networks(field: str, match: Match, _: Tables, values: list[str]) -> Test:
    wanted = [value.strip() for value in values if _is_network(value.strip())]
    return lambda record: any(match(record.data[field], want) for want in wanted)


def _same_network(have: str, want: str) -> bool:
    return network_of(have) == network_of(want)


def _mask_filters(field: str) -> dict[str, Filter]:
    def length(record: Record) -> int:
        return mask_length(record.data[field])

    lookups = {"": operator.eq, "__gte": operator.ge, "__lte": operator.le}
    filters: dict[str, Filter] = {
        f"mask_length{suffix}": partial(_compare, length, match, _parse_int)
        for suffix, match in lookups.items()
    }
    return filters | {"family": partial(_compare, lambda record: 4, operator.eq, _parse_int)}


def _has(route: str) -> Filter:
    return partial(_flag, partial(Record.follow, route=route))


def _special_filters(kind: str) -> dict[str, Filter]:
    """The filters that follow no pattern."""
    filters: dict[str, Filter] = {}
    if kind in (schema.DEVICE, schema.VM):
        filters["has_primary_ip"] = _has("primary_ip4")
        for name, route in RESOURCES[kind].counts.items():
            filters |= _number_filters(name, partial(lambda route, record: len(record.follow(route)), route))
    if kind == schema.DEVICE:
        filters |= {"interfaces": _has("<interface"), "power_ports": _has("<powerport")}
    if kind in CABLED:
        filters["cabled"] = filters["occupied"] = _has("<cable")
        filters["connected"] = partial(_flag, _connected)
        filters |= _with_negation("cable_id", partial(_related, "<cable", "id", schema.CABLE))
    if kind == schema.CABLE:
        filters["unterminated"] = partial(_flag, lambda cable: not all(map(cable.follow, CABLE_SIDES)))
    if kind == schema.PREFIX:
        matches: dict[str, Match] = {
            "prefix": _same_network,
            "within": lambda have, want: inside(have, want) and not _same_network(have, want),
            "within_include": inside,
            "contains": lambda have, want: inside(want, have),
        }
        filters |= {name: partial(_networks, "prefix", match) for name, match in matches.items()}
        filters |= _mask_filters("prefix") | _number_filters("vlan_vid", _reader("vlan.vid"))
    if kind == schema.ADDRESS:
        filters |= _mask_filters("address")
        filters["assigned"] = filters["assigned_to_interface"] = _has("assigned_object")
        filters["parent"] = partial(_networks, "address", lambda have, want: inside(host_of(have), want))
        filters["address"] = partial(_networks, "address", lambda have, want: want in (have, host_of(have)))
    if kind == schema.CHANGE:
        time = _reader("time")
        filters["time_after"] = partial(_compare, time, operator.ge, str)
        filters["time_before"] = partial(_compare, time, operator.le, str)
    return filters


def _connected(port: Record) -> bool:
    return bool(peers_of(port)) and port.read("<cable.status") == "connected"
