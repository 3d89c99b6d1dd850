"""The failures in a question: how the prompt puts them, and what they leave in service."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CABLE, CABLE_SIDES, CHANGE, DEVICE, FEED, RACK
from ogive.families.inventory.outages.network import Network
from ogive.families.inventory.plans import fetch
from ogive.families.inventory.plans.plan import Plan
from ogive.families.inventory.plans.rows import having, ids, is_active, value_at
from ogive.families.inventory.strata import Tier

ALARMS_LABEL = "Alarms: "

_DEVICES = "- It is one of these devices, which have just failed: "
_STATUS = "- Its status is not active."
_RACKS = "- It is in one of these racks, which have been shut down: "
_PANELS = (
    "- Its rack has no working power feed. A feed works if its status is active and its power panel has "
    "not failed. These panels have failed: "
)
_MOVES = (
    "None of the moves between racks in the change log has been carried out yet. So a device whose rack "
    "has been updated there is really in the rack that it had before the earliest of those updates. Use "
    "that rack in the rules above."
)


@dataclass(frozen=True)
class Outage:
    """Each tier adds to the one before: racks and statuses, then power, then the change log."""

    tier: Tier
    devices: tuple[str, ...]
    racks: tuple[str, ...]
    panels: tuple[str, ...]

    def rules(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield "A device is in service unless one of the following is true of it."
        yield f"{_DEVICES}{', '.join(self.devices)}."
        if self.tier >= Tier.MEDIUM:
            yield _STATUS
            yield f"{_RACKS}{', '.join(self.racks)}."
        if self.tier >= Tier.ADVANCED:
            yield f"{_PANELS}{', '.join(self.panels)}."
        if self.tier >= Tier.EXPERT:
            yield _MOVES
        cable = "a cable whose status is connected" if self.tier >= Tier.MEDIUM else "a cable"
        yield f"Two devices are linked if both are in service and {cable} joins them, even across sites."

    @classmethod
    def read(cls, prompt: str) -> Self:
        def listed(opening: str) -> tuple[str, ...]:
            found = re.search(rf"{re.escape(opening)}(.*)\.", prompt)
            return tuple(found[1].split(", ")) if found else ()

        tier = Tier(sum(rule in prompt for rule in (_DEVICES, _RACKS, _PANELS, _MOVES)))
        return cls(tier, listed(_DEVICES), listed(_RACKS), listed(_PANELS))

    def survivors(self) -> Plan[Network]:
        """Finds the network in service through the player's tools."""
        fields = "description rack" if self.tier >= Tier.MEDIUM else "description"
        devices = yield from fetch.objects(DEVICE, fields, status="active")
        devices = [device for device in devices if device["name"] not in self.devices]
        if self.tier >= Tier.MEDIUM:
            devices = yield from self._in_working_racks(devices)
        cables = yield from fetch.rows(CABLE, list(CABLE_SIDES), status="connected")
        ends = [[value_at(cable[side][0], "object.device.name") for side in CABLE_SIDES] for cable in cables]
        names = {device["name"] for device in devices}
        alarms = {
            device["name"]: int(device["description"].removeprefix(ALARMS_LABEL))
            for device in devices
            if device["description"]
        }
        return Network.of(names, filter(names.issuperset, ends), alarms)

    def _in_working_racks(self, devices: list[Row]) -> Plan[list[Row]]:
        racks = {device["id"]: value_at(device, "rack.id") for device in devices}
        if self.tier >= Tier.EXPERT:
            fields = ["changed_object_id", "prechange_data"]
            updates = yield from fetch.rows(CHANGE, fields, changed_object_type=DEVICE, action="update")
            # The log comes newest first, so the earliest state is the one that stays.
            racks |= {update["changed_object_id"]: update["prechange_data"]["rack"] for update in updates}
        shut_down = yield from fetch.objects(RACK, name=list(self.racks))
        working = set(racks.values()).difference(ids(shut_down))
        if self.tier >= Tier.ADVANCED:
            feeds = yield from fetch.rows(FEED, ["status", "rack", "power_panel"])
            cut_off = having("power_panel.name", *self.panels)
            working &= set(ids((feed for feed in feeds if is_active(feed) and not cut_off(feed)), "rack.id"))
        return [device for device in devices if racks[device["id"]] in working]
