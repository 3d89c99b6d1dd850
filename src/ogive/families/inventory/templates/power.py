"""Questions about power panels and feeds."""

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import (
    CLUSTER,
    DEVICE,
    FEED,
    PANEL,
    POWER_PORT,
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
    fact,
    having,
    ids,
    in_region,
    largest,
    one,
    only,
    pick,
    rows,
    summed,
    tally,
    total,
    under,
)
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.templates.template import Domain, audit

asks = Domain("power")

_RACK_AUDIT = ("single-power-feed", "shared-panel")
_DARK = "A rack goes dark when it had an active power feed and is left with none."


def _dark_racks(panel: str) -> Plan[tuple[list[int], list[int]]]:
    """The racks that a panel supplies, and those of them that have no other supply."""
    found = yield from one(PANEL, panel, "site")
    feeds = yield from rows(FEED, defects.FEED_FIELDS, site_id=at(found, "site.id"))
    supplied = {rack: set(own) for rack, own in defects.panels_by_rack(feeds).items() if found["id"] in own}
    return sorted(supplied), sorted(rack for rack, own in supplied.items() if len(own) == 1)


@asks(Tier.SIMPLE, "count", "How many power feeds at site {site} are three-phase?")
def three_phase_feeds(site: str) -> Plan[Answer]:
    return tally((yield from under(SITE, site, FEED, "phase")), having("phase", "three-phase"))


@asks(Tier.SIMPLE, "list", "Which power feeds at site {site} are not active?")
def idle_feeds(site: str) -> Plan[Answer]:
    return pick((yield from under(SITE, site, FEED, "status")), lambda feed: not active(feed))


@asks(Tier.SIMPLE, "value", "Which power panel supplies the power feed {feed}?")
def panel_of_feed(feed: str) -> Plan[Answer]:
    return fact(at((yield from one(FEED, feed, "power_panel")), "power_panel.name"))


@asks(Tier.SIMPLE, "boolean", "Is the power feed {feed} three-phase?")
def feed_phase(feed: str) -> Plan[Answer]:
    return Answer(at((yield from one(FEED, feed, "phase")), "phase") == "three-phase")


@asks(Tier.MEDIUM, "count", "What is the total amperage of the power feeds from power panel {panel}?")
def panel_amperage(panel: str) -> Plan[Answer]:
    return total(summed((yield from under(PANEL, panel, FEED, "amperage")), "amperage"))


@asks(
    Tier.MEDIUM,
    "list",
    "Which devices are in a rack that has a power feed, of any status, from power panel {panel}?",
)
def devices_behind_panel(panel: str) -> Plan[Answer]:
    found = yield from one(PANEL, panel, "site")
    racks = ids((yield from rows(FEED, "rack", power_panel_id=found["id"])), "rack.id")
    devices = yield from rows(DEVICE, "rack", site_id=at(found, "site.id"))
    return pick(devices, lambda row: at(row, "rack.id") in racks)


@asks(Tier.MEDIUM, "boolean", "Has the rack that holds device {device} a power feed that is not active?")
def rack_has_idle_feed(device: str) -> Plan[Answer]:
    rack = only(ids([(yield from one(DEVICE, device, "rack"))], "rack.id"))
    return Answer(not all(map(active, (yield from rows(FEED, "status", rack_id=rack)))))


@asks(Tier.MEDIUM, "explanation", audit("the racks at site {site}", _RACK_AUDIT))
def site_power_audit(site: str) -> Plan[Answer]:
    racks = yield from under(SITE, site, RACK, "status")
    feeds = yield from rows(FEED, defects.FEED_FIELDS, rack_id=ids(racks))
    return defects.diagnosis(racks, defects.of_racks(racks, feeds), _RACK_AUDIT)


@asks(
    Tier.ADVANCED,
    "count",
    f"{_DARK} If power panel {{panel}} failed, how many active devices would be in racks that go dark?",
)
def devices_gone_dark(panel: str) -> Plan[Answer]:
    supplied, dark = yield from _dark_racks(panel)
    devices = yield from rows(DEVICE, "rack", rack_id=supplied, status="active")
    return tally(devices, lambda row: at(row, "rack.id") in dark)


@asks(
    Tier.ADVANCED,
    "list",
    "Which active racks of tenant {tenant} in region {region} lack active power feeds from two different "
    "panels?",
)
def racks_without_redundancy(tenant: str, region: str) -> Plan[Answer]:
    racks = yield from in_region(region, tenant, RACK, status="active")
    panels = defects.panels_by_rack((yield from rows(FEED, defects.FEED_FIELDS, rack_id=ids(racks))))
    return pick(racks, lambda rack: len(set(panels.get(rack["id"], ()))) < 2)


@asks(
    Tier.ADVANCED,
    "value",
    "Of the power feeds that are cabled to power ports of device {device}, take the active one with the "
    "highest amperage. Which power panel supplies it?",
)
def strongest_supply(device: str) -> Plan[Answer]:
    ports = yield from under(DEVICE, device, POWER_PORT, "link_peers link_peers_type")
    peers = [peer for port in ports if port["link_peers_type"] == FEED for peer in port["link_peers"]]
    feeds = yield from rows(FEED, "amperage power_panel", id=ids(peers), status="active")
    return fact(at(largest(feeds, "amperage"), "power_panel.name"))


@asks(
    Tier.EXPERT,
    "list",
    f"{_DARK} If power panel {{panel}} failed, which active virtual machines would be hosted on devices in "
    "racks that go dark?",
)
def machines_gone_dark(panel: str) -> Plan[Answer]:
    supplied, dark = yield from _dark_racks(panel)
    hosts = yield from rows(DEVICE, "rack", rack_id=supplied)
    lost = ids(row for row in hosts if at(row, "rack.id") in dark)
    machines = yield from rows(VM, "device", device_id=ids(hosts), status="active")
    return pick(machines, lambda row: at(row, "device.id") in lost)


@asks(
    Tier.EXPERT,
    "boolean",
    "Is every active virtual machine of cluster {cluster} hosted on an active device, in a rack with "
    "active power feeds from at least two panels?",
)
def cluster_is_resilient(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "device", status="active")
    if not machines or not all(machine["device"] for machine in machines):
        raise Unanswerable("a virtual machine has no host")
    hosts = yield from rows(DEVICE, "status rack", id=ids(machines, "device.id"))
    panels = defects.panels_by_rack(
        (yield from rows(FEED, defects.FEED_FIELDS, rack_id=ids(hosts, "rack.id")))
    )
    return Answer(all(active(host) and len(set(panels.get(at(host, "rack.id"), ()))) > 1 for host in hosts))
