"""Questions about prefixes, addresses and VLANs."""

from collections.abc import Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import (
    ADDRESS,
    CLUSTER,
    DEVICE,
    FEED,
    PREFIX,
    RACK,
    SITE,
    VLAN,
    VM,
)
from ogive.families.inventory.netbox.shapes import host_of
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    at,
    fact,
    having,
    how_many,
    ids,
    in_region,
    one,
    only,
    pick,
    rows,
    tally,
    total,
    under,
)
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.templates.template import Domain, audit

asks = Domain("ipam")

_PREFIX_AUDIT = ("duplicate-prefix", "nested-prefix", "unused-vlan")
_ADDRESS_AUDIT = ("address-outside-prefix", "mask-mismatch", "no-primary-ip")
_HOST_AUDIT = (*_ADDRESS_AUDIT, "single-power-feed", "shared-panel", "unracked")


def _prefixes_for(addresses: Sequence[Row]) -> Plan[list[Row]]:
    """Every prefix in the VRFs of some addresses."""
    vrfs = sorted({str(at(row, "vrf.id") or "null") for row in addresses})
    return (yield from rows(PREFIX, f"{defects.PREFIX_FIELDS} vlan", vrf_id=vrfs))


def _address_defects(devices: Sequence[Row]) -> Plan[tuple[list[Row], defects.Found]]:
    addresses = yield from rows(ADDRESS, "vrf assigned_object", device_id=ids(devices))
    return addresses, defects.of_addresses(addresses, (yield from _prefixes_for(addresses)))


@asks(Tier.SIMPLE, "count", "How many IP addresses are recorded inside {prefix}?")
def addresses_in_prefix(prefix: str) -> Plan[Answer]:
    yield from one(PREFIX, prefix)
    return total((yield from how_many(ADDRESS, parent=prefix)), (yield from how_many(ADDRESS)))


@asks(Tier.SIMPLE, "list", "Which VLANs at site {site} have the status {vlan_status}?")
def vlans_with_status(site: str, vlan_status: str) -> Plan[Answer]:
    return pick((yield from under(SITE, site, VLAN, "status")), having("status", vlan_status))


@asks(Tier.SIMPLE, "value", "What is the 802.1Q number (VID) of the VLAN assigned to prefix {prefix}?")
def vlan_of_prefix(prefix: str) -> Plan[Answer]:
    return fact(at((yield from one(PREFIX, prefix, "vlan")), "vlan.vid"))


@asks(Tier.MEDIUM, "count", "How many IP addresses are assigned to interfaces of the devices in rack {rack}?")
def addresses_in_rack(rack: str) -> Plan[Answer]:
    devices = yield from under(RACK, rack, DEVICE)
    return total(len((yield from rows(ADDRESS, device_id=ids(devices)))))


@asks(
    Tier.MEDIUM, "list", "Which prefixes at site {site} are assigned to a VLAN whose status is {vlan_status}?"
)
def prefixes_by_vlan_status(site: str, vlan_status: str) -> Plan[Answer]:
    prefixes = yield from under(SITE, site, PREFIX, "vlan")
    vlans = ids((yield from rows(VLAN, id=ids(prefixes, "vlan.id"), status=vlan_status)))
    return pick(prefixes, lambda row: at(row, "vlan.id") in vlans)


@asks(
    Tier.MEDIUM,
    "value",
    "Which device or virtual machine has the IP address {address} on one of its interfaces?",
)
def holder_of_address(address: str) -> Plan[Answer]:
    port = (yield from one(ADDRESS, address, "assigned_object"))["assigned_object"]
    return fact(at(port, "device.name") or at(port, "virtual_machine.name"))


@asks(
    Tier.MEDIUM,
    "explanation",
    audit("the prefixes and the VLANs at site {site}, comparing them only with each other", _PREFIX_AUDIT),
)
def site_prefix_audit(site: str) -> Plan[Answer]:
    here = (yield from one(SITE, site))["id"]
    prefixes = yield from rows(PREFIX, defects.PREFIX_FIELDS, site_id=here)
    vlans = yield from rows(VLAN, "status prefix_count", site_id=here)
    found = defects.of_prefixes(prefixes) | defects.of_vlans(vlans)
    return defects.diagnosis(vlans if found["unused-vlan"] else prefixes, found, _PREFIX_AUDIT)


@asks(
    Tier.ADVANCED,
    "count",
    "How many active VLANs at the sites of tenant {tenant} in region {region} have no prefix?",
)
def unused_vlans(tenant: str, region: str) -> Plan[Answer]:
    here = ids((yield from in_region(region, tenant, SITE)))
    vlans = yield from rows(VLAN, "prefix_count", site_id=here, status="active")
    return tally(vlans, having("prefix_count", 0))


@asks(
    Tier.ADVANCED,
    "list",
    "Which devices at site {site} have, on an interface, an IP address that lies in no prefix of its VRF?",
)
def devices_outside_prefixes(site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE)
    _, found = yield from _address_defects(devices)
    stray = ids(found["address-outside-prefix"], "assigned_object.device.id")
    return pick(devices, lambda row: row["id"] in stray)


@asks(
    Tier.ADVANCED,
    "value",
    "What is the 802.1Q number (VID) of the VLAN of the most specific prefix that holds the primary IP "
    "address of the host of virtual machine {vm}?",
)
def vlan_of_host(vm: str) -> Plan[Answer]:
    machine = yield from one(VM, vm, "device")
    hosts = yield from rows(DEVICE, "primary_ip", id=ids([machine], "device.id"))
    address = only((yield from rows(ADDRESS, "vrf", id=ids(hosts, "primary_ip.id"))))
    prefixes = yield from rows(PREFIX, "vrf vlan", contains=host_of(address["address"]))
    return fact(at(only(defects.holders(address, prefixes)), "vlan.vid"))


@asks(
    Tier.ADVANCED,
    "explanation",
    audit("the devices at site {site}, and the IP addresses on their interfaces", _ADDRESS_AUDIT),
)
def site_address_audit(site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE, defects.DEVICE_FIELDS)
    addresses, found = yield from _address_defects(devices)
    found |= defects.of_machines(devices)
    return defects.diagnosis(devices if found["no-primary-ip"] else addresses, found, _ADDRESS_AUDIT)


@asks(
    Tier.EXPERT,
    "count",
    "How many active devices at the sites of tenant {tenant} in region {region} either have no primary IP "
    "address, or have an address on an interface that lies in no prefix of its VRF, or whose mask differs "
    "from that of its most specific prefix there, unless that is a container?",
)
def badly_addressed_devices(tenant: str, region: str) -> Plan[Answer]:
    here = ids((yield from in_region(region, tenant, SITE)))
    devices = yield from rows(DEVICE, "primary_ip", site_id=here, status="active")
    _, found = yield from _address_defects(devices)
    stray = ids((row for faulty in found.values() for row in faulty), "assigned_object.device.id")
    return tally(devices, lambda row: not row["primary_ip"] or row["id"] in stray)


@asks(
    Tier.EXPERT,
    "explanation",
    audit(
        "the devices that host the virtual machines of cluster {cluster}, the IP addresses on those "
        "devices' interfaces, and the racks that they are in",
        _HOST_AUDIT,
    ),
)
def cluster_host_audit(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "device")
    hosts = yield from rows(DEVICE, defects.DEVICE_FIELDS, id=ids(machines, "device.id"))
    addresses, found = yield from _address_defects(hosts)
    racks = yield from rows(RACK, "status", id=ids(hosts, "rack.id"))
    feeds = yield from rows(FEED, defects.FEED_FIELDS, rack_id=ids(racks))
    found |= defects.of_devices(hosts) | defects.of_racks(racks, feeds)
    return defects.diagnosis([*hosts, *addresses, *racks], found, _HOST_AUDIT)
