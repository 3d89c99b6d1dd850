"""Generates a site's hardware: racks, power, devices and cables, with their defects and their past."""

from collections import Counter
from itertools import pairwise

from ogive.families.inventory.estate.builder import Builder, Draft
from ogive.families.inventory.estate.catalogue import Catalogue, IslandDraft
from ogive.families.inventory.netbox import schema

_DEVICE_DEFECTS = ("no-primary-ip", "unracked", "no-tenant", "naming-violation", "duplicate-serial", None)
_CABLE_AND_POWER_DEFECTS = ("half-terminated-cable", "single-power-feed", "shared-panel", None)
_INACTIVE = ("offline", "planned", "staged", "failed", "decommissioning")


class SiteHardware:
    """A site and its hardware. Constructing one adds them to the estate."""

    def __init__(self, build: Builder, catalogue: Catalogue, island: IslandDraft) -> None:
        self._build, self._random, self._catalogue = build, build.random, catalogue
        self._tenant = island.tenant
        self._next_unit: Counter[int] = Counter()
        self._ports: Counter[int] = Counter()
        self.site = build.add_named(
            schema.SITE,
            build.unique_word(),
            region=build.cycle("region", catalogue.regions),
            tenant=island.tenant,
            facility=build.numbered("FAC-", 4),
        )
        self.devices: list[Draft] = []
        self.unaddressed: list[Draft] = []
        self._racks = [self._rack("active") for _ in range(self._random.randint(2, 3))]
        defect = build.cycle("hardware defect", _CABLE_AND_POWER_DEFECTS)
        self._add_power(defect)
        self.servers = self._add_network(defect)
        self._add_device_defect(build.cycle("device defect", _DEVICE_DEFECTS))
        self._add_look_alikes(island)

    def add_history(self) -> None:
        """Give the devices a past. It comes last, since their drafts then hold their first state."""
        build, racked = self._build, [device for device in self.devices if device["rack"]]
        for device in build.pick_up_to([device for device in racked if device["serial"]], 4):
            build.add_history(
                device, *({"serial": self._serial()} for _ in range(self._random.randint(1, 3)))
            )
        for device in self._random.sample(racked, 4):
            others = [status for status in ("active", *_INACTIVE) if status != device["status"]]
            build.add_history(device, *({"status": status} for status in build.pick_up_to(others, 3)))
        for device in build.pick_up_to(racked, 3):
            rack = self._random.choice([rack for rack in self._racks if rack is not device["rack"]])
            build.add_history(device, self._mount(device["device_type"], rack))
        for _ in range(self._random.randint(0, 3)):
            build.delete(self._device("srv", status="decommissioning"))

    def _rack(self, status: str) -> Draft:
        name, height = self._build.numbered("R-", 4), self._random.choice((42, 45, 48))
        return self._build.add(
            schema.RACK, name=name, site=self.site, tenant=self._tenant, status=status, u_height=height
        )

    def _mount(self, model: Draft, rack: Draft | None = None) -> Draft:
        """A place in a rack. None is given out twice, so a device's past never collides with another."""
        height = int(model["u_height"])
        with_room = [each for each in self._racks if self._next_unit[each["id"]] + height <= 28]
        rack = rack or self._random.choice(with_room or self._racks)
        position = self._next_unit[rack["id"]] + 1
        if position + height > rack["u_height"]:
            return {"rack": rack, "position": None, "face": "front"}
        self._next_unit[rack["id"]] += height
        return {"rack": rack, "position": float(position), "face": "front"}

    def _serial(self) -> str:
        return self._build.numbered("".join(self._random.choices("BCDFGHJKLM", k=3)), 6)

    def _device(self, code: str, status: str = "active", rack: Draft | None = None) -> Draft:
        catalogue = self._catalogue
        model = self._random.choice(catalogue.models[code])
        systems = catalogue.server_systems if code == "srv" else catalogue.network_systems
        return self._build.add(
            schema.DEVICE,
            name=self._build.numbered(f"{self.site['slug']}-{code}", 2),
            role=catalogue.roles[code],
            device_type=model,
            platform=None if code == "pdu" else self._random.choice(systems),
            site=self.site,
            tenant=self._tenant,
            status=status,
            serial=self._serial(),
            **self._mount(model, rack),
        )

    def _install(self, code: str, count: int, inactive_share: float = 0.0) -> list[Draft]:
        statuses = [
            self._random.choice(_INACTIVE) if self._build.chance(inactive_share) else "active"
            for _ in range(count)
        ]
        devices = [self._device(code, status) for status in statuses]
        self.devices += devices
        return devices

    def _add_power(self, defect: str | None) -> None:
        build = self._build
        panels = [build.add(schema.PANEL, name=build.numbered("PP-", 4), site=self.site) for _ in range(3)]
        faulty = self._random.choice(self._racks)
        for rack in self._racks:
            first, second = self._random.sample(panels, 2)
            supplies = [(first, "active"), (second, "active")]
            if rack is faulty and defect == "shared-panel":
                supplies[1] = (first, "active")
            elif rack is faulty and defect == "single-power-feed":
                supplies[1:] = self._random.choice(([], [(second, "failed")], [(second, "offline")]))
            if build.chance(0.4):
                supplies.append((self._random.choice(panels), self._random.choice(("planned", "offline"))))
            pdu = self._device("pdu", rack=rack)
            self.devices.append(pdu)
            for number, (panel, status) in enumerate(supplies, 1):
                feed = self._feed(panel, rack, status, "primary" if number == 1 else "redundant")
                if status != "planned":
                    self._cable(build.add(schema.POWER_PORT, device=pdu, name=f"inlet{number}"), feed)
        if build.chance(0.5):  # One feed is no defect in a rack that is not yet in use.
            self._feed(self._random.choice(panels), self._rack("planned"), "active", "primary")

    def _feed(self, panel: Draft, rack: Draft, status: str, purpose: str) -> Draft:
        return self._build.add(
            schema.FEED,
            name=self._build.numbered("PF-", 5),
            power_panel=panel,
            rack=rack,
            tenant=self._tenant,
            status=status,
            type=purpose,
            phase=self._random.choice(("single-phase", "three-phase")),
            voltage=230,
            amperage=self._random.choice((10, 13, 16, 20, 25, 32, 40, 63)),
        )

    def _add_network(self, defect: str | None) -> list[Draft]:
        """Cable a tree from the router down, with some second uplinks, and return its servers."""
        build, randint = self._build, self._random.randint
        spine = [*self._install("rt", 1), *self._install("fw", randint(0, 1)), *self._install("core", 1)]
        switches, servers = self._install("sw", randint(2, 3), 0.2), self._install("srv", randint(3, 5), 0.3)
        links = [*pairwise(spine), *((spine[-1], switch) for switch in switches)]
        for server in servers:
            uplinks = self._random.sample(switches, self._random.choice((0, 1, 1, 1, 2)))
            links += [(switch, server) for switch in uplinks]
        for upper, lower in links:
            status = "planned" if lower["status"] == "planned" else "connected"
            self._cable(self._interface(upper), self._interface(lower), status)
        for device in build.pick_up_to(switches, 2):
            self._interface(device)["enabled"] = False
        if defect == "half-terminated-cable":
            for switch in build.pick_up_to(switches, 2):
                removed = self._device("srv", status="decommissioning")
                port = self._interface(removed)
                self._cable(self._interface(switch), port)
                build.delete(port)
                build.delete(removed)
        return servers

    def _interface(self, device: Draft) -> Draft:
        self._ports[device["id"]] += 1
        name = f"eth{self._ports[device['id']]}"
        return self._build.add(schema.INTERFACE, device=device, name=name, type="10gbase-x-sfpp")

    def _cable(self, near: Draft, far: Draft, status: str = "connected") -> None:
        ends = ([{"object_type": end["kind"], "object_id": end["id"]}] for end in (near, far))
        self._build.add(
            schema.CABLE,
            label=self._build.numbered("CB-", 5),
            status=status,
            tenant=self._tenant,
            **dict(zip(schema.CABLE_SIDES, ends, strict=True)),
        )

    def _add_device_defect(self, defect: str | None) -> None:
        build, pdu = self._build, self._catalogue.roles["pdu"]
        active = [each for each in self.devices if each["status"] == "active" and each["role"] is not pdu]
        if defect == "duplicate-serial":
            original, copy = self._random.sample(active, 2)
            copy["serial"] = original["serial"]
            return
        for device in build.pick_up_to(active, 3):
            if defect == "no-primary-ip":
                self.unaddressed.append(device)
            elif defect == "unracked":
                device.update(rack=None, position=None, face="")
            elif defect == "no-tenant":
                device["tenant"] = None
            elif defect == "naming-violation":
                stem = self._random.choice(("temp-", "new-switch", f"{self.site['slug'][:-1]}-sw"))
                device["name"] = build.numbered(stem, 3)

    def _add_look_alikes(self, island: IslandDraft) -> None:
        """Adds sound objects that a careless audit takes for defects."""
        build = self._build
        self.unaddressed += [device for device in self.devices if device["status"] == "planned"]
        for spare in self._install("sw", self._random.choice((0, 1, 2))):
            spare.update(status="inventory", serial="", rack=None, position=None, face="")
            self.unaddressed.append(spare)
        for guest in self._install("srv", self._random.choice((0, 0, 1, 2))):
            guest["tenant"] = self._random.choice(island.neighbours)
        if build.chance(0.4):
            self._random.choice(self.servers)["name"] += "-old"
