"""Questions about devices, racks and cables."""

from collections.abc import Iterable, Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CABLE, DEVICE, DEVICE_TYPE, INTERFACE, RACK, SITE, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import group_by, having, ids, is_active, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("dcim")

_PEERS = "link_peers link_peers_type"
_RACK_AUDIT = ("no-primary-ip", "no-tenant", "naming-violation")
_SITE_AUDIT = (*_RACK_AUDIT, "unracked", "duplicate-serial")
_CABLE_AND_RACK_AUDIT = ("half-terminated-cable", "single-power-feed", "shared-panel")


def _peers(ports: Iterable[Row]) -> set[int]:
    """The devices at the far ends of some interfaces' cables."""
    found: set[int] = set()
    for port in ports:
        devices = ids(port["link_peers"], "device.id")
        if devices and port["link_peers_type"] != INTERFACE:
            raise Unanswerable("a cable ends at a patch panel, which may or may not count")
        found.update(devices)
    return found


def _reachable(ports: Sequence[Row], starts: Iterable[int], without: int | None = None) -> set[int]:
    by_device = group_by(ports, "device.id")
    reached = frontier = set(starts) - {without}
    while frontier:
        peers = _peers(port for device in frontier for port in by_device.get(device, ()))
        frontier = peers - reached - {without}
        reached = reached | frontier
    return reached


@domain.simple.count("How many devices at site {site} have the role {role}?")
def devices_in_role(site: str, role: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "role")
    return answers.count_where(devices, having("role.name", role))


@domain.simple.list("Which devices at site {site} have the status {device_status}?")
def devices_with_status(site: str, device_status: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "status")
    return answers.names_where(devices, having("status", device_status))


@domain.simple.value("What is the serial number of device {device}?")
def device_serial(device: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "serial")
    return answers.value(found["serial"])


@domain.simple.boolean("Is device {device} made by {manufacturer}?")
def device_maker(device: str, manufacturer: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "device_type")
    return Answer(value_at(found, "device_type.manufacturer.name") == manufacturer)


@domain.simple.explanation("the devices in rack {rack}", _RACK_AUDIT)
def rack_audit(rack: str) -> Plan[Answer]:
    devices = yield from fetch.within(RACK, rack, DEVICE, defects.DEVICE_FIELDS)
    return defects.diagnosis(devices, defects.of_devices(devices), _RACK_AUDIT)


@domain.medium.count(
    "What is the total height, in rack units, of the devices in rack {rack}? Take each device's height from "
    "its device type."
)
def units_in_rack(rack: str) -> Plan[Answer]:
    devices = yield from fetch.within(RACK, rack, DEVICE, "device_type")
    models = yield from fetch.objects(DEVICE_TYPE, "u_height", id=ids(devices, "device_type.id"))
    heights = {model["id"]: model["u_height"] for model in models}
    return answers.count(sum(heights[value_at(device, "device_type.id")] for device in devices))


@domain.medium.list(
    "Which devices at the same site as device {device} are directly cabled to one of its interfaces?"
)
def neighbours(device: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "site")
    ports = yield from fetch.objects(INTERFACE, _PEERS, device_id=found["id"])
    peers = _peers(ports)
    devices = yield from fetch.objects(DEVICE, site_id=value_at(found, "site.id"))
    return answers.names_where(devices, having("id", *peers))


@domain.medium.value("Which rack at site {site} holds the most devices?")
def fullest_rack(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "rack")
    return answers.most_common(devices, "rack.name")


@domain.medium.boolean("Is any interface of device {device} directly cabled to a device in rack {rack}?")
def cabled_to_rack(device: str, rack: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "site")
    racked = yield from fetch.within(RACK, rack, DEVICE, "site")
    if ids(racked, "site.id") != [value_at(found, "site.id")]:
        raise Unanswerable("a rack at another site is too easy a no")
    ports = yield from fetch.objects(INTERFACE, _PEERS, device_id=found["id"])
    return Answer(bool(_peers(ports) & set(ids(racked))))


@domain.medium.explanation("the devices at site {site}", _SITE_AUDIT)
def site_device_audit(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, defects.DEVICE_FIELDS)
    return defects.diagnosis(devices, defects.of_devices(devices), _SITE_AUDIT)


@domain.advanced.count(
    "How many active devices at site {site} have an interface that is directly cabled to a device in a "
    "different rack? Ignore a cable if either of its devices is in no rack."
)
def devices_cabled_across_racks(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "status rack")
    ports = yield from fetch.objects(INTERFACE, f"device {_PEERS}", device_id=ids(devices), cabled=True)
    far = yield from fetch.objects(DEVICE, "rack", id=sorted(_peers(ports)))
    racks = {row["id"]: value_at(row, "rack.id") for row in far}
    ports_by_device = group_by(ports, "device.id")

    def crosses(device: Row) -> bool:
        reached = {racks.get(peer) for peer in _peers(ports_by_device.get(device["id"], ()))}
        return bool(device["rack"] and reached - {None, value_at(device, "rack.id")})

    return answers.count_where(list(filter(is_active, devices)), crosses)


@domain.advanced.list(
    "Which active devices with the role {role} at site {site} have no cable on any interface?"
)
def uncabled_devices(role: str, site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "role", status="active")
    devices = list(filter(having("role.name", role), devices))
    ports = yield from fetch.objects(INTERFACE, "device", device_id=ids(devices), cabled=True)
    cabled = ids(ports, "device.id")
    return answers.names_where(devices, lambda row: row["id"] not in cabled)


@domain.advanced.value(
    "Take the active devices at the sites of tenant {tenant} in region {region}. Which model is the most "
    "common among them? Give the model without its manufacturer."
)
def commonest_model(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.in_region(region, tenant, SITE)
    devices = yield from fetch.objects(DEVICE, "device_type", site_id=ids(sites), status="active")
    return answers.most_common(devices, "device_type.model")


@domain.advanced.boolean(
    "Is there another device with the role {role} that can be reached from device {device} over one or two "
    "interface cables?"
)
def role_within_two_cables(role: str, device: str) -> Plan[Answer]:
    device_id = yield from fetch.id_of(DEVICE, device)
    ports = yield from fetch.objects(INTERFACE, _PEERS, device_id=device_id)
    near = _peers(ports)
    if not near:
        raise Unanswerable("the device has no cable to follow")
    ports = yield from fetch.objects(INTERFACE, _PEERS, device_id=sorted(near), cabled=True)
    far = _peers(ports)
    devices = yield from fetch.objects(DEVICE, "role", id=sorted((near | far) - {device_id}))
    return Answer(any(map(having("role.name", role), devices)))


@domain.advanced.explanation("the cables and the racks at site {site}", _CABLE_AND_RACK_AUDIT)
def site_plant_audit(site: str) -> Plan[Answer]:
    site_id = yield from fetch.id_of(SITE, site)
    cables = yield from fetch.objects(CABLE, "a_terminations b_terminations", site_id=site_id)
    racks = yield from fetch.objects(RACK, "status", site_id=site_id)
    found = defects.of_cables(cables)
    found |= yield from defects.of_racks(racks)
    examined = cables if found["half-terminated-cable"] else racks
    return defects.diagnosis(examined, found, _CABLE_AND_RACK_AUDIT)


def _cut_off(device: str, role: str) -> Plan[tuple[list[Row], set[int]]]:
    """The other devices at a device's site, and those of them that reach a role only through it."""
    found = yield from fetch.by_name(DEVICE, device, "site")
    devices = yield from fetch.objects(DEVICE, "role status", site_id=value_at(found, "site.id"))
    ports = yield from fetch.objects(INTERFACE, f"device {_PEERS}", device_id=ids(devices), cabled=True)
    targets = ids(filter(having("role.name", role), devices))
    before = _reachable(ports, targets)
    if found["id"] not in before or found["id"] in targets or before - set(ids(devices)):
        raise Unanswerable("the device is on no path to the role, or cables leave the site")
    others = [row for row in devices if row["id"] != found["id"]]
    return others, before - _reachable(ports, targets, without=found["id"])


_REMOVED = "Suppose that device {device} is removed."
_CUT_OFF = "had a path to a device with the role {role}, and now have none"
_PATHS = (
    "A path follows interface cables, whatever the status of the cables and devices. A device with that "
    "role needs no path, so leave it out."
)


@domain.expert.list(f"{_REMOVED} Which other devices at its site {_CUT_OFF}? {_PATHS}")
def devices_cut_off(device: str, role: str) -> Plan[Answer]:
    devices, lost = yield from _cut_off(device, role)
    return answers.names_where(devices, having("id", *lost))


@domain.expert.count(
    f"{_REMOVED} Take the other devices at its site that {_CUT_OFF}. How many active virtual machines do "
    f"they host? {_PATHS}"
)
def machines_cut_off(device: str, role: str) -> Plan[Answer]:
    devices, lost = yield from _cut_off(device, role)
    machines = yield from fetch.objects(VM, "device", device_id=ids(devices), status="active")
    return answers.count_where(machines, having("device.id", *lost))
