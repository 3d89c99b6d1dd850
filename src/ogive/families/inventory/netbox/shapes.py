"""Records in the shapes that NetBox's API gives them."""

from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.records import Record, Tables
from ogive.families.inventory.netbox.schema import CABLE_SIDES, CABLED, KINDS

ROOT = "http://netbox.invalid/api"

_LABELS = {"single-phase": "Single phase", "1000base-t": "1000BASE-T (1GE)", "10gbase-x-sfpp": "SFP+ (10GE)"}
# Counts that NetBox works out for the object asked for, and that read 0 in a nested copy.
_NESTED_ZEROS = {schema.REGION, schema.TENANT_GROUP, schema.ROLE, schema.PLATFORM}


@cache
def network_of(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text, strict=False)


def inside(inner: str, outer: str) -> bool:
    """Whether one prefix, or a bare address, lies within another prefix or equals it."""
    small, large = network_of(inner), network_of(outer)
    return small.version == large.version and small.prefixlen >= large.prefixlen and small[0] in large


def host_of(address: str) -> str:
    return address.partition("/")[0]


def brief_fields(kind: str) -> list[str]:
    return ["id", "url", "display", *KINDS[kind].brief.split(), "description"]


class Shapes:
    """Draws each record once. Nobody may change the rows that it returns."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.full = cache(self._full)
        self._nested = cache(self._nest)

    def _full(self, record: Record) -> Row:
        spec = KINDS[record.kind]
        row = self._own(record)
        if record.kind == schema.CHANGE:
            return row
        row |= {name: self._link(record, name) for name in spec.links}
        if spec.generic:
            row |= {name: record.data.get(name) for name in (f"{spec.generic}_type", f"{spec.generic}_id")}
            row[spec.generic] = self._link(record, spec.generic)
        row |= self._particulars(record)
        row |= {name: len(record.follow(route)) for name, route in spec.counts.items()}
        return row | {
            "tags": [],
            "custom_fields": {},
            "created": record.created,
            "last_updated": record.updated,
        }

    def _own(self, record: Record) -> Row:
        """The fields that need no other object's shape."""
        spec, data = KINDS[record.kind], record.data
        row: Row = {"id": record.id, "url": f"{ROOT}/{spec.path}/{record.id}/", "display": record.display}
        row |= {name: data[name] for name in spec.scalars}
        row |= {name: _choice(data[name]) for name in spec.choices}
        if record.kind == schema.CHANGE:
            action = f"{data['action']}d"
            row["action"]["label"] = action.capitalize()
            row["display"] = f"{data['changed_object_type']} {data['object_repr']} {action}"
            return row
        if record.kind in (schema.PREFIX, schema.ADDRESS):
            row["family"] = {"value": 4, "label": "IPv4"}
        if record.kind == schema.PREFIX:
            row |= self._nesting(record)
        if record.kind in CABLED:
            row |= {"cable": self._link(record, "<cable"), "_occupied": bool(record.follow("<cable"))}
        return row | {"description": data["description"]}

    def _nest(self, record: Record) -> Row:
        spec, own = KINDS[record.kind], self._own(record)
        own |= {name: self._link(record, name) for name in spec.brief.split() if name in spec.links}
        if record.kind in _NESTED_ZEROS:
            own |= dict.fromkeys(spec.counts, 0)
        return {name: own[name] for name in brief_fields(record.kind) if name in own}

    def _link(self, record: Record, route: str) -> Row | None:
        targets = record.follow(route)
        return self._nested(targets[0]) if targets else None

    def _nesting(self, record: Record) -> Row:
        own = record.data["prefix"]
        others = [
            other.data["prefix"]
            for other in self._tables[schema.PREFIX].values()
            if other.data["vrf"] == record.data["vrf"] and other.data["prefix"] != own
        ]
        return {
            "children": sum(inside(other, own) for other in others),
            "_depth": len({other for other in others if inside(own, other)}),
        }

    def _particulars(self, record: Record) -> Row:
        if record.kind in (schema.DEVICE, schema.VM):
            return {"primary_ip": self._link(record, "primary_ip4")}
        if record.kind == schema.CABLE:
            return {side: [self._end(end) for end in record.follow(side)] for side in CABLE_SIDES}
        if record.kind == schema.CIRCUIT:
            ends = record.follow("<circuittermination")
            return {"termination_a": self._circuit_end(ends[0]) if ends else None, "termination_z": None}
        return self._peers(record) if record.kind in CABLED else {}

    def _end(self, end: Record) -> Row:
        return {"object_type": end.kind, "object_id": end.id, "object": self._nested(end)}

    def _circuit_end(self, end: Record) -> Row:
        full = self.full(end)
        names = ("id", "url", "display", "termination_type", "termination_id", "termination", "port_speed")
        return {name: full[name] for name in names}

    def _peers(self, record: Record) -> Row:
        peers = peers_of(record)
        rows, kind = [self._nested(peer) for peer in peers], peers[0].kind if peers else None
        return {
            "link_peers": rows,
            "link_peers_type": kind,
            "connected_endpoints": rows or None,
            "connected_endpoints_type": kind,
        }


def peers_of(port: Record) -> list[Record]:
    return [end for end in port.follow("<cable.a_terminations|<cable.b_terminations") if end is not port]


def _choice(value: str) -> Any:
    return {"value": value, "label": _LABELS.get(value, value.capitalize())} if value else None
