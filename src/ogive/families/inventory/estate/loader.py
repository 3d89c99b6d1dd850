"""Replays an estate's history into a real NetBox. It changes and deletes only what it has itself created."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.moves import Json
from ogive.core.text import clip, counted
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.live import LiveNetBox
from ogive.families.inventory.netbox.records import Event, references
from ogive.families.inventory.netbox.schema import CABLE_SIDES, RESOURCES

_METHODS = {"create": "POST", "update": "PATCH", "delete": "DELETE"}
_BATCH = 50
# Any NetBox may have a role called Router. The estate then refers to it, and leaves it as it is.
_SHARED_KINDS = (schema.ROLE, schema.CIRCUIT_TYPE)


class Loader:
    def __init__(self, netbox: LiveNetBox, history: Sequence[Event], report: Callable[[str], None]) -> None:
        self._netbox, self._history, self._report = netbox, history, report
        self._existing_ids: dict[tuple[str, int], int] = {}  # NetBox's ids, by kind and the estate's id.
        self._created_ids: dict[tuple[str, int], int] = {}

    def load(self) -> dict[str, int]:
        """Loads the estate, and counts the objects of each kind. After a failure it removes them again."""
        self._check_names()
        events = [event for event in self._history if (event["kind"], event["id"]) not in self._existing_ids]
        done = 0
        try:
            for batch in _batches(events):
                self._write(batch)
                if (done + len(batch)) // 200 > done // 200:
                    self._report(f"{done + len(batch):,} of {len(events):,} changes written")
                done += len(batch)
        except (Fault, UsageError, KeyboardInterrupt):
            self._undo()
            raise
        return dict(Counter(kind for kind, _ in self._created_ids))

    def _check_names(self) -> None:
        """Finds the names that are taken, before any write."""
        for kind in (kind for kind, spec in RESOURCES.items() if "slug" in spec.scalars):
            ours = [event for event in self._history if event["kind"] == kind]
            for key in ("slug", RESOURCES[kind].label):
                for row in self._existing(kind, key, [event["data"][key] for event in ours]):
                    if kind not in _SHARED_KINDS:
                        raise UsageError(
                            f"NetBox already has the {kind} {row[key]!r}, so nothing was written. If this "
                            "estate is loaded, it is ready to use; if not, choose another --seed."
                        )
                    same_name = (event for event in ours if event["data"][key] == row[key])
                    self._existing_ids.update({(kind, event["id"]): row["id"] for event in same_name})

    def _existing(self, kind: str, key: str, values: list[str]) -> Iterator[Json]:
        for start in range(0, len(values), _BATCH):
            query = [(key, value) for value in values[start : start + _BATCH]]
            response = self._netbox.get(kind, [*query, ("fields", f"id,{key}"), ("limit", "1000")])
            if not response.ok or "results" not in response.body:
                raise UsageError(f"{self._netbox.url} does not list {kind} as NetBox does. Check --url.")
            yield from response.body["results"]

    def _write(self, batch: list[Event]) -> None:
        kind, action = batch[0]["kind"], batch[0]["action"]
        try:
            response = self._netbox.write(_METHODS[action], kind, [self._payload(event) for event in batch])
        except (Fault, KeyboardInterrupt) as error:
            if not isinstance(error, Fault) or error.kind is FaultKind.TRANSIENT:
                self._report(
                    f"A request to {action} {kind} objects got no answer. NetBox may have carried it out."
                )
            raise
        if not response.ok:
            raise UsageError(
                f"NetBox would not {action} a {kind}: {clip(json.dumps(response.body), 400)}. The loader "
                "needs NetBox 4.2 or later, with no required custom field or custom rule that forbids this."
            )
        if action == "create":
            for event, row in zip(batch, response.body, strict=True):
                self._created_ids[kind, event["id"]] = row["id"]
        elif action == "delete":
            for event in batch:
                del self._created_ids[kind, event["id"]]

    def _payload(self, event: Event) -> Json:
        kind = event["kind"]
        data: dict[str, Any] = dict(event["data"])
        for name, target, estate_id in references(kind, event["data"]):
            netbox_id = self._created_ids.get((target, estate_id)) or self._existing_ids[target, estate_id]
            if name in CABLE_SIDES:
                data[name] = [{"object_type": target, "object_id": netbox_id}]
            elif name in RESOURCES[kind].links:
                data[name] = netbox_id
            else:
                data[f"{name}_id"] = netbox_id
        if event["action"] != "create":
            data["id"] = self._created_ids[kind, event["id"]]
        return data

    def _undo(self) -> None:
        if not self._created_ids:
            return
        self._report(f"Removing the {counted(len(self._created_ids), 'object')} created so far")
        removals = [
            {"action": "delete", "kind": kind, "id": estate_id, "data": {}}
            for kind, estate_id in self._created_ids
        ]
        try:
            for batch in _batches(removals[::-1]):
                self._write(batch)
        except (Fault, UsageError) as error:
            left: dict[str, list[int]] = {}
            for (kind, _), netbox_id in self._created_ids.items():
                left.setdefault(kind, []).append(netbox_id)
            self._report(f"{error} These ids remain, to be deleted by hand: {json.dumps(left)}")


def _batches(events: Sequence[Event]) -> Iterator[list[Event]]:
    """Runs of like events, in order. A bulk write can name an object only once."""
    batch: list[Event] = []
    for event in events:
        alike = all(
            (event["kind"], event["action"]) == (other["kind"], other["action"])
            and event["id"] != other["id"]
            for other in batch
        )
        if not alike or len(batch) == _BATCH:
            yield batch
            batch = []
        batch.append(event)
    if batch:
        yield batch
