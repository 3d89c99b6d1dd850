"""Questions about prefixes, addresses and VLANs."""

from collections.abc import Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.addresses import host_of
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import ADDRESS, CLUSTER, DEVICE, PREFIX, RACK, SITE, VLAN, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan
from ogive.families.inventory.plans.rows import having, ids, only, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("ipam")

_PREFIX_AUDIT = ("duplicate-prefix", "nested-prefix", "unused-vlan")
_ADDRESS_AUDIT = ("address-outside-prefix", "mask-mismatch", "no-primary-ip")
_HOST_AUDIT = (*_ADDRESS_AUDIT, "single-power-feed", "shared-panel", "unracked")


def _address_defects(devices: Sequence[Row]) -> Plan[tuple[list[Row], defects.DefectsFound]]:
    """The addresses on some devices, and their defects, judged by every prefix in their VRFs."""
    addresses = yield from fetch.objects(ADDRESS, "vrf assigned_object", device_id=ids(devices))
    vrfs = sorted({str(value_at(row, "vrf.id") or "null") for row in addresses})
    prefixes = yield from fetch.objects(PREFIX, f"{defects.PREFIX_FIELDS} vlan", vrf_id=vrfs)
    return addresses, defects.of_addresses(addresses, prefixes)


@domain.simple.count("How many IP addresses are recorded inside {prefix}?")
def addresses_in_prefix(prefix: str) -> Plan[Answer]:
    yield from fetch.by_name(PREFIX, prefix)
    inside = yield from fetch.count(ADDRESS, parent=prefix)
    everywhere = yield from fetch.count(ADDRESS)
    return answers.count(inside, everywhere)


@domain.simple.list("Which VLANs at site {site} have the status {vlan_status}?")
def vlans_with_status(site: str, vlan_status: str) -> Plan[Answer]:
    vlans = yield from fetch.within(SITE, site, VLAN, "status")
    return answers.names_where(vlans, having("status", vlan_status))


@domain.simple.value("What is the 802.1Q number (VID) of the VLAN assigned to prefix {prefix}?")
def vlan_of_prefix(prefix: str) -> Plan[Answer]:
    found = yield from fetch.by_name(PREFIX, prefix, "vlan")
    return answers.value(value_at(found, "vlan.vid"))


@domain.medium.count("How many IP addresses are assigned to interfaces of the devices in rack {rack}?")
def addresses_in_rack(rack: str) -> Plan[Answer]:
    devices = yield from fetch.within(RACK, rack, DEVICE)
    addresses = yield from fetch.objects(ADDRESS, device_id=ids(devices))
    return answers.count(len(addresses))


@domain.medium.list("Which prefixes at site {site} are assigned to a VLAN whose status is {vlan_status}?")
def prefixes_by_vlan_status(site: str, vlan_status: str) -> Plan[Answer]:
    prefixes = yield from fetch.within(SITE, site, PREFIX, "vlan")
    vlans = yield from fetch.objects(VLAN, id=ids(prefixes, "vlan.id"), status=vlan_status)
    return answers.names_where(prefixes, having("vlan.id", *ids(vlans)))


@domain.medium.value("Which device or virtual machine has the IP address {address} on one of its interfaces?")
def holder_of_address(address: str) -> Plan[Answer]:
    found = yield from fetch.by_name(ADDRESS, address, "assigned_object")
    port = found["assigned_object"]
    return answers.value(value_at(port, "device.name") or value_at(port, "virtual_machine.name"))


@domain.medium.explanation(
    "the prefixes and the VLANs at site {site}, comparing them only with each other", _PREFIX_AUDIT
)
def site_prefix_audit(site: str) -> Plan[Answer]:
    site_id = yield from fetch.id_of(SITE, site)
    prefixes = yield from fetch.objects(PREFIX, defects.PREFIX_FIELDS, site_id=site_id)
    vlans = yield from fetch.objects(VLAN, "status prefix_count", site_id=site_id)
    found = defects.of_prefixes(prefixes) | defects.of_vlans(vlans)
    examined = vlans if found["unused-vlan"] else prefixes
    return defects.diagnosis(examined, found, _PREFIX_AUDIT)


@domain.advanced.count(
    "How many active VLANs at the sites of tenant {tenant} in region {region} have no prefix?"
)
def unused_vlans(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.in_region(region, tenant, SITE)
    vlans = yield from fetch.objects(VLAN, "prefix_count", site_id=ids(sites), status="active")
    return answers.count_where(vlans, having("prefix_count", 0))


@domain.advanced.list(
    "Which devices at site {site} have an interface with an IP address that is outside every prefix in that "
    "address's VRF?"
)
def devices_outside_prefixes(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE)
    _, found = yield from _address_defects(devices)
    stray = ids(found["address-outside-prefix"], "assigned_object.device.id")
    return answers.names_where(devices, having("id", *stray))


@domain.advanced.value(
    "Find the device that hosts virtual machine {vm}, and the most specific prefix that holds that device's "
    "primary IP address. What is the 802.1Q number (VID) of that prefix's VLAN?"
)
def vlan_of_host(vm: str) -> Plan[Answer]:
    host = yield from fetch.vm_host(vm, "primary_ip")
    addresses = yield from fetch.objects(ADDRESS, "vrf", id=ids([host], "primary_ip.id"))
    address = only(addresses)
    prefixes = yield from fetch.objects(PREFIX, "vrf vlan", contains=host_of(address["address"]))
    return answers.value(value_at(only(defects.most_specific_prefixes(address, prefixes)), "vlan.vid"))


@domain.advanced.explanation(
    "the devices at site {site}, and the IP addresses on their interfaces", _ADDRESS_AUDIT
)
def site_address_audit(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, defects.DEVICE_FIELDS)
    addresses, found = yield from _address_defects(devices)
    found |= defects.of_machines(devices)
    examined = devices if found["no-primary-ip"] else addresses
    return defects.diagnosis(examined, found, _ADDRESS_AUDIT)


@domain.expert.count(
    "How many active devices at the sites of tenant {tenant} in region {region} have at least one of these "
    "faults? (1) The device has no primary IP address. (2) One of its interfaces has an address that is "
    "outside every prefix in that address's VRF. (3) One of its interfaces has an address whose mask "
    "differs from that of the most specific prefix that holds it in its VRF, and that prefix is not a "
    "container."
)
def badly_addressed_devices(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.in_region(region, tenant, SITE)
    devices = yield from fetch.objects(DEVICE, "primary_ip", site_id=ids(sites), status="active")
    _, found = yield from _address_defects(devices)
    stray = ids((row for faulty in found.values() for row in faulty), "assigned_object.device.id")
    return answers.count_where(devices, lambda row: not row["primary_ip"] or row["id"] in stray)


@domain.expert.explanation(
    "the devices that host the virtual machines of cluster {cluster}, the IP addresses on those "
    "devices' interfaces, and the racks that they are in",
    _HOST_AUDIT,
)
def cluster_host_audit(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "device")
    hosts = yield from fetch.objects(DEVICE, defects.DEVICE_FIELDS, id=ids(machines, "device.id"))
    addresses, found = yield from _address_defects(hosts)
    racks = yield from fetch.objects(RACK, "status", id=ids(hosts, "rack.id"))
    found |= defects.of_devices(hosts)
    found |= yield from defects.of_racks(racks)
    return defects.diagnosis([*hosts, *addresses, *racks], found, _HOST_AUDIT)
