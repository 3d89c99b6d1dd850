"""Questions about devices, racks and cables."""

from collections.abc import Iterable, Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import (
    CABLE,
    CABLE_SIDES,
    DEVICE,
    DEVICE_TYPE,
    FEED,
    INTERFACE,
    RACK,
    SITE,
    VM,
)
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    Unanswerable,
    active,
    at,
    commonest,
    fact,
    grouped,
    having,
    ids,
    in_region,
    one,
    pick,
    rows,
    tally,
    total,
    under,
)
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.templates.template import Domain, audit

asks = Domain("dcim")

_RACK_AUDIT = ("no-primary-ip", "no-tenant", "naming-violation")
_SITE_AUDIT = (*_RACK_AUDIT, "unracked", "duplicate-serial")
_PLANT_AUDIT = ("half-terminated-cable", "single-power-feed", "shared-panel")


def _peers(ports: Iterable[Row]) -> set[int]:
    """The devices at the far ends of some interfaces' cables."""
    peers = [peer for port in ports for peer in port["link_peers"] if at(peer, "device.id")]
    if not all("/interfaces/" in peer["url"] for peer in peers):
        raise Unanswerable("a cable ends at a patch panel, which may or may not count")
    return set(ids(peers, "device.id"))


def _reached(ports: Sequence[Row], starts: Iterable[int], without: int | None = None) -> set[int]:
    by_device = grouped(ports, "device.id")
    reached = edge = set(starts) - {without}
    while edge:
        edge = _peers(port for device in edge for port in by_device.get(device, ())) - reached - {without}
        reached = reached | edge
    return reached


@asks(Tier.SIMPLE, "count", "How many devices at site {site} have the role {role}?")
def devices_in_role(site: str, role: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, "role")
    return tally(devices, having("role.name", role))


@asks(Tier.SIMPLE, "list", "Which devices at site {site} have the status {device_status}?")
def devices_with_status(site: str, device_status: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, "status")
    return pick(devices, having("status", device_status))


@asks(Tier.SIMPLE, "value", "What is the serial number of device {device}?")
def device_serial(device: str) -> Plan[Answer]:
    return fact((yield from one(DEVICE, device, "serial"))["serial"])


@asks(Tier.SIMPLE, "boolean", "Is device {device} made by {manufacturer}?")
def device_maker(device: str, manufacturer: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device, "device_type")
    return Answer(at(found, "device_type.manufacturer.name") == manufacturer)


@asks(Tier.SIMPLE, "explanation", audit("the devices in rack {rack}", _RACK_AUDIT))
def rack_audit(rack: str) -> Plan[Answer]:
    devices = yield from under(RACK, rack, DEVICE, defects.DEVICE_FIELDS)
    return defects.diagnosis(devices, defects.of_devices(devices), _RACK_AUDIT)


@asks(
    Tier.MEDIUM,
    "count",
    "Going by their device types, how many rack units high are the devices in rack {rack} in all?",
)
def units_in_rack(rack: str) -> Plan[Answer]:
    devices = yield from under(RACK, rack, DEVICE, "device_type")
    models = yield from rows(DEVICE_TYPE, "u_height", id=ids(devices, "device_type.id"))
    heights = {model["id"]: model["u_height"] for model in models}
    return total(sum(heights[at(device, "device_type.id")] for device in devices))


@asks(Tier.MEDIUM, "list", "Which devices at its site have an interface cabled straight to device {device}?")
def neighbours(device: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device, "site")
    peers = _peers((yield from rows(INTERFACE, "link_peers", device_id=found["id"])))
    devices = yield from rows(DEVICE, site_id=at(found, "site.id"))
    return pick(devices, lambda row: row["id"] in peers)


@asks(Tier.MEDIUM, "value", "Which rack at site {site} holds the most devices?")
def fullest_rack(site: str) -> Plan[Answer]:
    return commonest((yield from under(SITE, site, DEVICE, "rack")), "rack.name")


@asks(Tier.MEDIUM, "boolean", "Has device {device} an interface cabled straight to a device in rack {rack}?")
def cabled_to_rack(device: str, rack: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device, "site")
    racked = yield from under(RACK, rack, DEVICE, "site")
    if ids(racked, "site.id") != [at(found, "site.id")]:
        raise Unanswerable("a rack at another site is too easy a no")
    peers = _peers((yield from rows(INTERFACE, "link_peers", device_id=found["id"])))
    return Answer(bool(peers & set(ids(racked))))


@asks(Tier.MEDIUM, "explanation", audit("the devices at site {site}", _SITE_AUDIT))
def site_device_audit(site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, defects.DEVICE_FIELDS)
    return defects.diagnosis(devices, defects.of_devices(devices), _SITE_AUDIT)


@asks(
    Tier.ADVANCED,
    "count",
    "How many active devices at site {site} have an interface cabled straight to a device in a different "
    "rack? Both devices must be in a rack.",
)
def devices_cabled_across_racks(site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, "status rack")
    ports = yield from rows(INTERFACE, "device link_peers", device_id=ids(devices), cabled=True)
    far = yield from rows(DEVICE, "rack", id=sorted(_peers(ports)))
    racks, own = {row["id"]: at(row, "rack.id") for row in far}, grouped(ports, "device.id")

    def crosses(device: Row) -> bool:
        reached = {racks.get(peer) for peer in _peers(own.get(device["id"], ()))}
        return bool(device["rack"] and reached - {None, at(device, "rack.id")})

    return tally(list(filter(active, devices)), crosses)


@asks(
    Tier.ADVANCED,
    "list",
    "Which active devices with the role {role} at site {site} have no cable on any interface?",
)
def uncabled_devices(role: str, site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, "role", status="active")
    devices = list(filter(having("role.name", role), devices))
    cabled = ids((yield from rows(INTERFACE, "device", device_id=ids(devices), cabled=True)), "device.id")
    return pick(devices, lambda row: row["id"] not in cabled)


@asks(
    Tier.ADVANCED,
    "value",
    "Which device model (without its manufacturer) is the most common among the active devices at the "
    "sites of tenant {tenant} in "
    "region {region}?",
)
def commonest_model(tenant: str, region: str) -> Plan[Answer]:
    here = ids((yield from in_region(region, tenant, SITE)))
    return commonest(
        (yield from rows(DEVICE, "device_type", site_id=here, status="active")), "device_type.model"
    )


@asks(
    Tier.ADVANCED,
    "boolean",
    "Can a device with the role {role} be reached from device {device} over one or two interface cables, "
    "not counting that device itself?",
)
def role_within_two_cables(role: str, device: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device)
    near = _peers((yield from rows(INTERFACE, "link_peers", device_id=found["id"])))
    if not near:
        raise Unanswerable("the device has no cable to follow")
    far = _peers((yield from rows(INTERFACE, "link_peers", device_id=sorted(near), cabled=True)))
    devices = yield from rows(DEVICE, "role", id=sorted((near | far) - {found["id"]}))
    return Answer(any(map(having("role.name", role), devices)))


@asks(Tier.ADVANCED, "explanation", audit("the cables and the racks at site {site}", _PLANT_AUDIT))
def site_plant_audit(site: str) -> Plan[Answer]:
    here = (yield from one(SITE, site))["id"]
    cables = yield from rows(CABLE, " ".join(CABLE_SIDES), site_id=here)
    racks = yield from rows(RACK, "status", site_id=here)
    feeds = yield from rows(FEED, defects.FEED_FIELDS, rack_id=ids(racks))
    found = defects.of_cables(cables) | defects.of_racks(racks, feeds)
    return defects.diagnosis(cables if found["half-terminated-cable"] else racks, found, _PLANT_AUDIT)


def _cut_off(device: str, role: str) -> Plan[tuple[list[Row], set[int]]]:
    """The other devices at a device's site, and those of them that reach a role only through it."""
    found = yield from one(DEVICE, device, "site")
    devices = yield from rows(DEVICE, "role status", site_id=at(found, "site.id"))
    ports = yield from rows(INTERFACE, "device link_peers", device_id=ids(devices), cabled=True)
    goals = ids(filter(having("role.name", role), devices))
    before = _reached(ports, goals)
    if found["id"] not in before or found["id"] in goals or before - set(ids(devices)):
        raise Unanswerable("the device is on no path to the role, or cables leave the site")
    others = [row for row in devices if row["id"] != found["id"]]
    return others, before - _reached(ports, goals, without=found["id"])


_CUT = "at its site would lose every path over interface cables to a device there with the role {role}"


@asks(
    Tier.EXPERT,
    "list",
    f"If device {{device}} were removed, which other devices {_CUT}? Leave out those that have no such path "
    "to lose.",
)
def devices_cut_off(device: str, role: str) -> Plan[Answer]:
    devices, lost = yield from _cut_off(device, role)
    return pick(devices, lambda row: row["id"] in lost)


@asks(
    Tier.EXPERT,
    "count",
    f"If device {{device}} were removed, some other devices {_CUT}. How many active virtual machines do "
    "those devices host?",
)
def machines_cut_off(device: str, role: str) -> Plan[Answer]:
    devices, lost = yield from _cut_off(device, role)
    machines = yield from rows(VM, "device", device_id=ids(devices), status="active")
    return tally(machines, lambda row: at(row, "device.id") in lost)
