"""An estate's objects and its change log, replayed from its history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias

from ogive.core.moves import Json
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.schema import CABLE_SIDES, RESOURCES, model_of

Event: TypeAlias = Json
"""One write: an `action`, a `kind`, an `id`, and `data` as the REST API would take it."""

_EPOCH = datetime(2025, 1, 6, 9, 0, 0, 1, tzinfo=UTC)


@dataclass(eq=False)
class Record:
    kind: str
    id: int
    data: dict[str, Any]
    created: str
    updated: str
    linked: dict[str, list["Record"]] = field(default_factory=lambda: defaultdict(list))

    def follow(self, route: str) -> list["Record"]:
        """The records at the end of a route. The schema module defines routes."""
        if route in self.linked:
            return self.linked[route]
        found: list[Record] = []
        for alternative in route.split("|"):
            here = [self]
            for step in alternative.split("."):
                here = [there for record in here for there in record.linked.get(step, ())]
            found += here
        return list(dict.fromkeys(found))

    def read(self, path: str) -> Any:
        """A field of this object, or of the first that a route leads to."""
        if path in self.data:
            return self.data[path]
        route, _, name = path.rpartition(".")
        holders = self.follow(route) if route else [self]
        if not holders:
            return None
        if name == "id":
            return holders[0].id
        return holders[0].data.get(name)

    @property
    def display(self) -> str:
        data = self.data
        match self.kind:
            case schema.VLAN:
                return f"{data['name']} ({data['vid']})"
            case schema.VRF if data["rd"]:
                return f"{data['name']} ({data['rd']})"
            case schema.DEVICE if data["asset_tag"]:
                return f"{data['name']} ({data['asset_tag']})"
            case schema.TERMINATION:
                return f"{self.read('circuit.cid')}: Termination {data['term_side']}"
        return str(data[RESOURCES[self.kind].label])


Tables: TypeAlias = dict[str, dict[int, Record]]


def replay(history: Iterable[Event]) -> Tables:
    tables: Tables = {kind: {} for kind in RESOURCES}
    for event in history:
        _apply(tables, event)
    for table in tables.values():
        for record in table.values():
            _connect(tables, record)
    return tables


def references(kind: str, data: Json) -> Iterator[tuple[str, str, int]]:
    """Every object that some data points at: the field that does, and the object's kind and id."""
    spec = RESOURCES[kind]
    for name, target in spec.links.items():
        if data.get(name) is not None:
            yield name, target, data[name]
    if spec.generic and data.get(f"{spec.generic}_id") is not None:
        yield spec.generic, data[f"{spec.generic}_type"], data[f"{spec.generic}_id"]
    for side in CABLE_SIDES:
        for end in data.get(side, ()):
            yield side, end["object_type"], end["object_id"]


def _apply(tables: Tables, event: Event) -> None:
    kind, object_id, action = event["kind"], event["id"], event["action"]
    log = tables[schema.CHANGE]
    time = (_EPOCH + timedelta(minutes=len(log))).isoformat().replace("+00:00", "Z")
    if action == "create":
        tables[kind][object_id] = Record(kind, object_id, _defaults(kind), time, time)
    record = tables[kind][object_id]
    before = record.data
    record.data, record.updated = {**before, **event["data"]}, time
    if kind == schema.TERMINATION:  # It is displayed by its circuit.
        record.linked["circuit"] = [tables[schema.CIRCUIT][record.data["circuit"]]]
    if action == "delete":
        del tables[kind][object_id]
    entry = {
        "time": time,
        "user_name": "ogive",
        "action": action,
        "changed_object_type": kind,
        "changed_object_id": object_id,
        "object_repr": record.display,
        "prechange_data": None if action == "create" else before,
        "postchange_data": None if action == "delete" else record.data,
    }
    log[len(log) + 1] = Record(schema.CHANGE, len(log) + 1, entry, time, time)
    record.linked.clear()


def _defaults(kind: str) -> dict[str, Any]:
    spec = RESOURCES[kind]
    chosen = {name: values.split()[0] for name, values in spec.choices.items()}
    return {**spec.scalars, **chosen, **dict.fromkeys(spec.links), "description": ""}


def _connect(tables: Tables, record: Record) -> None:
    for name, kind, object_id in references(record.kind, record.data):
        # A cable outlives what it was plugged into.
        if object_id in tables[kind]:
            target = tables[kind][object_id]
            record.linked[name].append(target)
            target.linked[f"<{model_of(record.kind)}"].append(record)
            if name not in RESOURCES[record.kind].links:
                record.linked[model_of(kind)].append(target)
