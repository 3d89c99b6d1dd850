"""Builds an estate around a network: its sites, racks and power, and all that the failures take away."""

import math
from dataclasses import dataclass, field
from itertools import cycle

from ogive.families.inventory.estate.builder import Builder, Draft, slug_of
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.outages.network import Link, Network
from ogive.families.inventory.outages.outage import ALARMS_LABEL, Outage
from ogive.families.inventory.outages.scale import Scale
from ogive.families.inventory.strata import Tier

MAX_DEVICES_AT_SITE = 100

_LETTERS = "bcdfghjkmnpqrstvwz"
_SWITCH, _SERVER = "Switch", "Server"
_PANELS_AT_SITE = 4
_CABLES_OF_LOST_DEVICE = 3
_INACTIVE_DEVICE = ("offline", "planned", "staged", "failed", "decommissioning")
_FEED_STATUSES = ("active", "active", "active", "active", "active", "offline", "planned", "failed")


def device_names(build: Builder, count: int) -> list[str]:
    """Names that say nothing of a device's site, role or part in the question."""
    return [build.numbered("".join(build.random.choices(_LETTERS, k=2)), 2) for _ in range(count)]


@dataclass(eq=False)
class _Rack:
    devices: list[str]
    shut_down: bool = False
    dark: bool = False
    draft: Draft = field(default_factory=dict)

    @property
    def lost(self) -> bool:
        return self.shut_down or self.dark


class Campus:
    """Constructing one adds it to the estate. Its `outage` leaves exactly the given network in service.

    Objects are created in random order, since their ids would otherwise give the network's making away.
    """

    def __init__(self, build: Builder, network: Network, scale: Scale, tier: Tier) -> None:
        self._build, self._random = build, build.random
        self._network, self._scale, self._tier = network, scale, tier
        failed = device_names(build, scale.failures)
        self._inactive = device_names(build, scale.failures) if tier >= Tier.MEDIUM else []
        lost_racks = self._lost_racks()
        lost = [*failed, *self._inactive, *(name for rack in lost_racks for name in rack.devices)]
        self._roles = {name: _SERVER if name in network.servers else _SWITCH for name in network.devices}
        self._roles |= {name: self._roles[self._random.choice(network.devices)] for name in lost}
        sites = self._lay_out([*failed, *self._inactive], lost_racks)
        failed_panels = [name for racks in sites for name in self._add_site(racks)]
        self._devices = self._add_devices([rack for racks in sites for rack in racks])
        self._add_cables(lost)
        if tier >= Tier.EXPERT:
            for racks in sites:
                self._add_moves(racks)
        shut_down = [rack.draft["name"] for rack in lost_racks if rack.shut_down]
        self.outage = Outage(tier, tuple(failed), tuple(shut_down), tuple(failed_panels))

    def _lost_racks(self) -> list[_Rack]:
        racks = []
        for _ in range(self._scale.lost_racks):
            if self._tier >= Tier.MEDIUM:
                racks.append(_Rack(device_names(self._build, self._scale.rack_size), shut_down=True))
            if self._tier >= Tier.ADVANCED:
                racks.append(_Rack(device_names(self._build, self._scale.rack_size), dark=True))
        return racks

    def _lay_out(self, lost_alone: list[str], lost_racks: list[_Rack]) -> list[list[_Rack]]:
        """The racks of each site. Sites are of equal size, and tend to hold devices that are linked."""
        waiting = self._depth_first_order()
        for name in lost_alone:
            waiting.insert(self._random.randrange(len(waiting)), name)
        total, rack_size = len(self._roles), self._scale.rack_size
        count = math.ceil(total / MAX_DEVICES_AT_SITE)
        sites = []
        for number in range(count):
            racks = lost_racks[number::count]
            room = len(range(number, total, count)) - rack_size * len(racks)
            here, waiting = self._random.sample(waiting[:room], room), waiting[room:]
            racks += [_Rack(here[start : start + rack_size]) for start in range(0, room, rack_size)]
            sites.append(self._random.sample(racks, len(racks)))
        return sites

    def _depth_first_order(self) -> list[str]:
        seen: dict[str, None] = {}
        stack = list(self._network.devices)
        while stack:
            device = stack.pop()
            if device not in seen:
                seen[device] = None
                stack += self._network.neighbours[device]
        return list(seen)

    def _add_site(self, racks: list[_Rack]) -> list[str]:
        """Adds a site with its racks and power, and returns the names of its panels that fail."""
        build = self._build
        site = build.add_named(schema.SITE, build.unique_word())
        panels = [
            build.add(schema.PANEL, name=build.numbered("PP-", 4), site=site) for _ in range(_PANELS_AT_SITE)
        ]
        failing = self._random.randint(1, 2) if self._tier >= Tier.ADVANCED else 0
        failed = self._random.sample(panels, failing)
        for rack in racks:
            rack.draft = build.add(schema.RACK, name=build.numbered("R-", 4), site=site)
            for panel, status in self._supplies(panels, failed, dark=rack.dark):
                name = build.numbered("PF-", 5)
                build.add(schema.FEED, name=name, power_panel=panel, rack=rack.draft, status=status)
        return [panel["name"] for panel in failed]

    def _supplies(self, panels: list[Draft], failed: list[Draft], *, dark: bool) -> list[tuple[Draft, str]]:
        """A rack's two feeds, each as its panel and status. The rack had power before any panel failed."""
        while True:
            supplies = [(it, self._random.choice(_FEED_STATUSES)) for it in self._random.sample(panels, 2)]
            active = [panel for panel, status in supplies if status == "active"]
            if active and all(panel in failed for panel in active) == dark:
                return supplies

    def _add_devices(self, racks: list[_Rack]) -> dict[str, Draft]:
        build = self._build
        maker = build.add_named(schema.MANUFACTURER, f"{build.unique_word()} Systems")
        kinds = {}
        for role in (_SWITCH, _SERVER):
            model = build.numbered("M-", 4)
            kinds[role] = {
                "role": build.add_named(schema.ROLE, role),
                "device_type": build.add(
                    schema.DEVICE_TYPE, model=model, slug=slug_of(model), manufacturer=maker
                ),
            }
        places = [(name, rack.draft) for rack in racks for name in rack.devices]
        return {
            name: build.add(
                schema.DEVICE,
                name=name,
                site=rack["site"],
                rack=rack,
                status=self._random.choice(_INACTIVE_DEVICE) if name in self._inactive else "active",
                description=self._description(name),
                **kinds[self._roles[name]],
            )
            for name, rack in self._random.sample(places, len(places))
        }

    def _description(self, name: str) -> str:
        alarms = self._network.alarms
        if not alarms or self._roles[name] != _SWITCH:
            return ""
        count = alarms[name] if name in alarms else self._random.choice(list(alarms.values()))
        return f"{ALARMS_LABEL}{count}"

    def _add_cables(self, lost: list[str]) -> None:
        cables: list[tuple[Link, str]] = [(link, "connected") for link in self._network.links]
        for name in lost:
            peers = self._random.sample(self._possible_peers(name), _CABLES_OF_LOST_DEVICE)
            cables += [((name, peer), "connected") for peer in peers]
        if self._tier >= Tier.MEDIUM:
            for name in self._random.sample(self._network.devices, 2 * self._scale.failures):
                peer = self._random.choice(self._possible_peers(name))
                cables.append(((name, peer), self._random.choice(("planned", "decommissioning"))))
        port_counts = dict.fromkeys(self._devices, 0)
        for link, status in self._random.sample(cables, len(cables)):
            ends = {}
            for side, name in zip(schema.CABLE_SIDES, self._random.sample(link, 2), strict=True):
                port_counts[name] += 1
                port = self._build.add(
                    schema.INTERFACE, device=self._devices[name], name=f"e{port_counts[name]}"
                )
                ends[side] = [{"object_type": schema.INTERFACE, "object_id": port["id"]}]
            self._build.add(schema.CABLE, label=self._build.numbered("CB-", 5), status=status, **ends)

    def _possible_peers(self, name: str) -> list[str]:
        """Devices in service that are not linked to this one. Where there are servers, of the other role."""
        network = self._network
        taken = {name, *network.neighbours.get(name, ())}
        if network.servers:
            taken |= {device for device in network.devices if self._roles[device] == self._roles[name]}
        return [device for device in network.devices if device not in taken]

    def _add_moves(self, racks: list[_Rack]) -> None:
        """Records moves that were never made: out of lost racks, into them, and between others."""
        working = [rack for rack in racks if not rack.lost]
        lost = [rack for rack in racks if rack.lost] or working
        directions = cycle([(lost, working), (working, lost), (working, working)])
        moved = set()
        for _ in range(self._scale.failures):
            origin, target = map(self._random.choice, next(directions))
            name = self._random.choice(origin.devices)
            if origin is target or name in moved:
                continue
            moved.add(name)
            between = [rack for rack in racks if rack not in (origin, target)]
            past = [origin, *self._random.sample(between, self._random.randint(0, 1))]
            self._devices[name]["rack"] = target.draft
            self._build.add_history(self._devices[name], *({"rack": rack.draft} for rack in past))
