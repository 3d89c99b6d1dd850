"""Questions about power panels and feeds."""

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import CLUSTER, DEVICE, FEED, PANEL, POWER_PORT, RACK, SITE, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import having, ids, is_active, largest, only, sum_of, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("power")

_RACK_AUDIT = ("single-power-feed", "shared-panel")
_DARK = "A rack goes dark when it had an active power feed and is left with none."


def _dark_racks(panel: str) -> Plan[tuple[list[int], list[int]]]:
    """The racks that a panel supplies, and those of them that have no other supply."""
    found = yield from fetch.by_name(PANEL, panel, "site")
    panels = yield from defects.panels_by_rack(site_id=value_at(found, "site.id"))
    supplied = {rack: set(own) for rack, own in panels.items() if found["id"] in own}
    return sorted(supplied), sorted(rack for rack, own in supplied.items() if len(own) == 1)


@domain.simple.count("How many power feeds at site {site} are three-phase?")
def three_phase_feeds(site: str) -> Plan[Answer]:
    feeds = yield from fetch.within(SITE, site, FEED, "phase")
    return answers.count_where(feeds, having("phase", "three-phase"))


@domain.simple.list("Which power feeds at site {site} are not active?")
def idle_feeds(site: str) -> Plan[Answer]:
    feeds = yield from fetch.within(SITE, site, FEED, "status")
    return answers.names_where(feeds, lambda feed: not is_active(feed))


@domain.simple.value("Which power panel supplies the power feed {feed}?")
def panel_of_feed(feed: str) -> Plan[Answer]:
    found = yield from fetch.by_name(FEED, feed, "power_panel")
    return answers.value(value_at(found, "power_panel.name"))


@domain.simple.boolean("Is the power feed {feed} three-phase?")
def feed_phase(feed: str) -> Plan[Answer]:
    found = yield from fetch.by_name(FEED, feed, "phase")
    return Answer(value_at(found, "phase") == "three-phase")


@domain.medium.count(
    "What is the total amperage of the power feeds from power panel {panel}, whatever their status?"
)
def panel_amperage(panel: str) -> Plan[Answer]:
    feeds = yield from fetch.within(PANEL, panel, FEED, "amperage")
    return answers.count(sum_of(feeds, "amperage"))


@domain.medium.list(
    "Which devices are in a rack that has a power feed, of any status, from power panel {panel}?"
)
def devices_behind_panel(panel: str) -> Plan[Answer]:
    found = yield from fetch.by_name(PANEL, panel, "site")
    feeds = yield from fetch.objects(FEED, "rack", power_panel_id=found["id"])
    devices = yield from fetch.objects(DEVICE, "rack", site_id=value_at(found, "site.id"))
    return answers.names_where(devices, having("rack.id", *ids(feeds, "rack.id")))


@domain.medium.boolean("Does the rack that holds device {device} have a power feed that is not active?")
def rack_has_idle_feed(device: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "rack")
    rack = only(ids([found], "rack.id"))
    feeds = yield from fetch.objects(FEED, "status", rack_id=rack)
    return Answer(not all(map(is_active, feeds)))


@domain.medium.explanation("the racks at site {site}", _RACK_AUDIT)
def site_power_audit(site: str) -> Plan[Answer]:
    racks = yield from fetch.within(SITE, site, RACK, "status")
    found = yield from defects.of_racks(racks)
    return defects.diagnosis(racks, found, _RACK_AUDIT)


@domain.advanced.count(
    f"{_DARK} If power panel {{panel}} failed, how many active devices would be in racks that go dark?"
)
def devices_gone_dark(panel: str) -> Plan[Answer]:
    supplied, dark = yield from _dark_racks(panel)
    devices = yield from fetch.objects(DEVICE, "rack", rack_id=supplied, status="active")
    return answers.count_where(devices, having("rack.id", *dark))


@domain.advanced.list(
    "Which active racks of tenant {tenant} in region {region} do not have active power feeds from at least "
    "two different panels?"
)
def racks_without_redundancy(tenant: str, region: str) -> Plan[Answer]:
    racks = yield from fetch.in_region(region, tenant, RACK, status="active")
    panels = yield from defects.panels_by_rack(rack_id=ids(racks))
    return answers.names_where(racks, lambda rack: len(set(panels.get(rack["id"], ()))) < 2)


@domain.advanced.value(
    "Of the power feeds that are cabled to power ports of device {device}, take the active one with the "
    "highest amperage. Which power panel supplies it?"
)
def strongest_supply(device: str) -> Plan[Answer]:
    ports = yield from fetch.within(DEVICE, device, POWER_PORT, "link_peers link_peers_type")
    peers = [peer for port in ports if port["link_peers_type"] == FEED for peer in port["link_peers"]]
    feeds = yield from fetch.objects(FEED, "amperage power_panel", id=ids(peers), status="active")
    return answers.value(value_at(largest(feeds, "amperage"), "power_panel.name"))


@domain.expert.list(
    f"{_DARK} If power panel {{panel}} failed, which active virtual machines would be hosted on devices in "
    "racks that go dark?"
)
def machines_gone_dark(panel: str) -> Plan[Answer]:
    supplied, dark = yield from _dark_racks(panel)
    hosts = yield from fetch.objects(DEVICE, "rack", rack_id=supplied)
    lost = ids(row for row in hosts if value_at(row, "rack.id") in dark)
    machines = yield from fetch.objects(VM, "device", device_id=ids(hosts), status="active")
    return answers.names_where(machines, having("device.id", *lost))


@domain.expert.boolean(
    "Is every active virtual machine of cluster {cluster} hosted on an active device, in a rack with "
    "active power feeds from at least two panels?"
)
def cluster_is_resilient(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "device", status="active")
    if not machines or not all(machine["device"] for machine in machines):
        raise Unanswerable("a virtual machine has no host")
    hosts = yield from fetch.objects(DEVICE, "status rack", id=ids(machines, "device.id"))
    panels = yield from defects.panels_by_rack(rack_id=ids(hosts, "rack.id"))
    redundant = [rack for rack, own in panels.items() if len(set(own)) > 1]
    return Answer(all(is_active(host) and value_at(host, "rack.id") in redundant for host in hosts))
