"""Serializes records as NetBox's REST API does."""

from functools import cache
from typing import Any

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.addresses import inside
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.records import Record, Tables
from ogive.families.inventory.netbox.schema import CABLE_SIDES, CABLED, RESOURCES

ROOT = "http://netbox.invalid/api"

_LABELS = {"single-phase": "Single phase", "1000base-t": "1000BASE-T (1GE)", "10gbase-x-sfpp": "SFP+ (10GE)"}
# Counts that NetBox works out for the object asked for, and that read 0 in a nested copy.
_NESTED_ZEROS = {schema.REGION, schema.TENANT_GROUP, schema.ROLE, schema.PLATFORM}


def brief_fields(kind: str) -> list[str]:
    return ["id", "url", "display", *RESOURCES[kind].brief.split(), "description"]


class Serializer:
    """Turns records into API rows. The rows are cached, so nobody may change them."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.full = cache(self._full)
        self._cached_brief = cache(self._brief)

    def _full(self, record: Record) -> Row:
        spec = RESOURCES[record.kind]
        row = self._own_fields(record)
        if record.kind == schema.CHANGE:
            return row
        row |= {name: self._link(record, name) for name in spec.links}
        if spec.generic:
            row |= {name: record.data.get(name) for name in (f"{spec.generic}_type", f"{spec.generic}_id")}
            row[spec.generic] = self._link(record, spec.generic)
        row |= self._special_fields(record)
        row |= {name: len(record.follow(route)) for name, route in spec.counts.items()}
        row |= {"tags": [], "custom_fields": {}, "created": record.created, "last_updated": record.updated}
        return row

    def _own_fields(self, record: Record) -> Row:
        """The fields that need no other serialized object."""
        spec, data = RESOURCES[record.kind], record.data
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
            row |= self._prefix_hierarchy(record)
        if record.kind in CABLED:
            row |= {"cable": self._link(record, "<cable"), "_occupied": bool(record.follow("<cable"))}
        return row | {"description": data["description"]}

    def _brief(self, record: Record) -> Row:
        spec, own = RESOURCES[record.kind], self._own_fields(record)
        own |= {name: self._link(record, name) for name in spec.brief.split() if name in spec.links}
        if record.kind in _NESTED_ZEROS:
            own |= dict.fromkeys(spec.counts, 0)
        return {name: own[name] for name in brief_fields(record.kind) if name in own}

    def _link(self, record: Record, route: str) -> Row | None:
        targets = record.follow(route)
        return self._cached_brief(targets[0]) if targets else None

    def _prefix_hierarchy(self, record: Record) -> Row:
        own = record.data["prefix"]
        others = [
            other.data["prefix"]
            for other in self._tables[schema.PREFIX].values()
            if other.data["vrf"] == record.data["vrf"] and other.data["prefix"] != own
        ]
        return {
            "children": len([other for other in others if inside(other, own)]),
            "_depth": len({other for other in others if inside(own, other)}),
        }

    def _special_fields(self, record: Record) -> Row:
        if record.kind in (schema.DEVICE, schema.VM):
            return {"primary_ip": self._link(record, "primary_ip4")}
        if record.kind == schema.CABLE:
            return {side: [self._cable_end(end) for end in record.follow(side)] for side in CABLE_SIDES}
        if record.kind == schema.CIRCUIT:
            return {"termination_a": self._circuit_end(record), "termination_z": None}
        if record.kind in CABLED:
            return self._peer_fields(record)
        return {}

    def _cable_end(self, end: Record) -> Row:
        return {"object_type": end.kind, "object_id": end.id, "object": self._cached_brief(end)}

    def _circuit_end(self, circuit: Record) -> Row | None:
        ends = circuit.follow("<circuittermination")
        if not ends:
            return None
        full = self.full(ends[0])
        names = ("id", "url", "display", "termination_type", "termination_id", "termination", "port_speed")
        return {name: full[name] for name in names}

    def _peer_fields(self, record: Record) -> Row:
        peers = peers_of(record)
        rows = [self._cached_brief(peer) for peer in peers]
        kind = peers[0].kind if peers else None
        return {
            "link_peers": rows,
            "link_peers_type": kind,
            "connected_endpoints": rows or None,
            "connected_endpoints_type": kind,
        }


def peers_of(port: Record) -> list[Record]:
    return [end for end in port.follow("<cable.a_terminations|<cable.b_terminations") if end is not port]


def _choice(value: str) -> Any:
    if not value:
        return None
    return {"value": value, "label": _LABELS.get(value, value.capitalize())}
