"""Replays an estate's history into a real NetBox. It changes and deletes only what it has itself created."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.moves import Json
from ogive.core.text import clip, counted
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.live import Live
from ogive.families.inventory.netbox.records import Event, references
from ogive.families.inventory.netbox.schema import CABLE_SIDES, KINDS

_METHODS = {"create": "POST", "update": "PATCH", "delete": "DELETE"}
_BATCH = 50
# Any NetBox may have a role called Router. The estate then refers to it, and leaves it as it is.
_COMMON = (schema.ROLE, schema.CIRCUIT_TYPE)


class Loader:
    def __init__(self, netbox: Live, history: Sequence[Event], tell: Callable[[str], None]) -> None:
        self._netbox, self._history, self._tell = netbox, history, tell
        self._found: dict[tuple[str, int], int] = {}  # NetBox's ids, by kind and the estate's id.
        self._made: dict[tuple[str, int], int] = {}

    def load(self) -> dict[str, int]:
        """How many objects of each kind it left there. After a failure it takes them out again."""
        self._check_names()
        events = [event for event in self._history if (event["kind"], event["id"]) not in self._found]
        done = 0
        try:
            for batch in _batches(events):
                self._write(batch)
                if (done + len(batch)) // 200 > done // 200:
                    self._tell(f"{done + len(batch):,} of {len(events):,} changes written")
                done += len(batch)
        except (Fault, UsageError, KeyboardInterrupt):
            self._undo()
            raise
        return dict(Counter(kind for kind, _ in self._made))

    def _check_names(self) -> None:
        """Before any write, find the names that are taken."""
        for kind in (kind for kind, spec in KINDS.items() if "slug" in spec.scalars):
            ours = [event for event in self._history if event["kind"] == kind]
            for key in ("slug", KINDS[kind].label):
                for row in self._existing(kind, key, [event["data"][key] for event in ours]):
                    if kind not in _COMMON:
                        raise UsageError(
                            f"NetBox already has the {kind} {row[key]!r}, so nothing was written. If this "
                            "estate is loaded, it is ready to use; if not, choose another --seed."
                        )
                    twins = (event for event in ours if event["data"][key] == row[key])
                    self._found.update({(kind, event["id"]): row["id"] for event in twins})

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
                self._tell(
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
                self._made[kind, event["id"]] = row["id"]
        elif action == "delete":
            for event in batch:
                del self._made[kind, event["id"]]

    def _payload(self, event: Event) -> Json:
        kind = event["kind"]
        data: dict[str, Any] = dict(event["data"])
        for name, target, number in references(kind, event["data"]):
            theirs = self._made.get((target, number)) or self._found[target, number]
            if name in CABLE_SIDES:
                data[name] = [{"object_type": target, "object_id": theirs}]
            else:
                data[name if name in KINDS[kind].links else f"{name}_id"] = theirs
        if event["action"] != "create":
            data["id"] = self._made[kind, event["id"]]
        return data

    def _undo(self) -> None:
        if not self._made:
            return
        self._tell(f"Removing the {counted(len(self._made), 'object')} created so far")
        removals = [
            {"action": "delete", "kind": kind, "id": number, "data": {}} for kind, number in self._made
        ]
        try:
            for batch in _batches(removals[::-1]):
                self._write(batch)
        except (Fault, UsageError) as error:
            left: dict[str, list[int]] = {}
            for (kind, _), theirs in self._made.items():
                left.setdefault(kind, []).append(theirs)
            self._tell(f"{error} These ids remain, to be deleted by hand: {json.dumps(left)}")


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
