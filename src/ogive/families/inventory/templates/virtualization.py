"""Questions about clusters and virtual machines."""

from collections import Counter

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import CLUSTER, DEVICE, RACK, SITE, VM
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    active,
    at,
    fact,
    greatest,
    grouped,
    having,
    ids,
    largest,
    name_of,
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

asks = Domain("virtualization")

_MACHINE_AUDIT = ("no-primary-ip", "no-tenant")
_CLUSTER_AUDIT = (*_MACHINE_AUDIT, "empty-cluster")


@asks(Tier.SIMPLE, "count", "How many virtual machines in cluster {cluster} are active?")
def active_machines(cluster: str) -> Plan[Answer]:
    return tally((yield from under(CLUSTER, cluster, VM, "status")), active)


@asks(Tier.SIMPLE, "list", "Which virtual machines in cluster {cluster} run the platform {vm_platform}?")
def machines_on_platform(cluster: str, vm_platform: str) -> Plan[Answer]:
    return pick((yield from under(CLUSTER, cluster, VM, "platform")), having("platform.name", vm_platform))


@asks(Tier.SIMPLE, "value", "How much memory has virtual machine {vm}, in MB as NetBox records it?")
def machine_memory(vm: str) -> Plan[Answer]:
    return fact((yield from one(VM, vm, "memory"))["memory"])


@asks(Tier.SIMPLE, "explanation", audit("the virtual machines in cluster {cluster}", _MACHINE_AUDIT))
def cluster_audit(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "status tenant primary_ip")
    return defects.diagnosis(machines, defects.of_machines(machines), _MACHINE_AUDIT)


@asks(Tier.MEDIUM, "count", "How many vCPUs have the virtual machines in cluster {cluster} in all?")
def cluster_vcpus(cluster: str) -> Plan[Answer]:
    return total(summed((yield from under(CLUSTER, cluster, VM, "vcpus")), "vcpus"))


@asks(
    Tier.MEDIUM,
    "list",
    "Which virtual machines in cluster {cluster} are hosted on a device that is not active?",
)
def machines_on_idle_hosts(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "device")
    idle = ids((yield from rows(DEVICE, id=ids(machines, "device.id"), status__n="active")))
    return pick(machines, lambda row: at(row, "device.id") in idle)


@asks(Tier.MEDIUM, "value", "Which virtual machine in cluster {cluster} has the most memory?")
def largest_machine(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "memory")
    return fact(name_of(largest(machines, "memory")))


@asks(Tier.MEDIUM, "boolean", "Is virtual machine {vm} hosted on a device made by {manufacturer}?")
def host_maker(vm: str, manufacturer: str) -> Plan[Answer]:
    machine = yield from one(VM, vm, "device")
    host = only((yield from rows(DEVICE, "device_type", id=ids([machine], "device.id"))))
    return Answer(at(host, "device_type.manufacturer.name") == manufacturer)


@asks(
    Tier.ADVANCED,
    "count",
    "How many vCPUs in all have the active virtual machines that are hosted on active devices in rack "
    "{rack}?",
)
def rack_vcpus(rack: str) -> Plan[Answer]:
    hosts = yield from under(RACK, rack, DEVICE, status="active")
    return tally((yield from rows(VM, "status vcpus", device_id=ids(hosts))), active, "vcpus")


@asks(
    Tier.ADVANCED,
    "list",
    "Which devices that are members of cluster {cluster} host no active virtual machine?",
)
def unused_hosts(cluster: str) -> Plan[Answer]:
    hosts = yield from under(CLUSTER, cluster, DEVICE)
    used = ids((yield from rows(VM, "device", device_id=ids(hosts), status="active")), "device.id")
    return pick(hosts, lambda row: row["id"] not in used)


@asks(
    Tier.ADVANCED,
    "value",
    "Which device at site {site} hosts the most memory, summed over its active virtual machines?",
)
def busiest_host(site: str) -> Plan[Answer]:
    hosts = yield from under(SITE, site, DEVICE)
    machines = yield from rows(VM, "device memory", device_id=ids(hosts), status="active")
    hosted = grouped(machines, "device.name")
    return greatest({host: summed(own, "memory") for host, own in hosted.items()})


@asks(
    Tier.ADVANCED,
    "explanation",
    audit("the clusters at site {site}, and their virtual machines", _CLUSTER_AUDIT),
)
def site_cluster_audit(site: str) -> Plan[Answer]:
    clusters = yield from under(SITE, site, CLUSTER, "status tenant virtualmachine_count")
    machines = yield from rows(VM, "status tenant primary_ip", cluster_id=ids(clusters))
    found = defects.of_machines(machines) | defects.of_clusters(clusters)
    found |= defects.of_ownership([*clusters, *machines])
    return defects.diagnosis(clusters if found["empty-cluster"] else machines, found, _CLUSTER_AUDIT)


@asks(
    Tier.EXPERT,
    "value",
    "Suppose that rack {rack} is lost, with every virtual machine hosted in it. Which other rack at its "
    "site then hosts the most vCPUs, counting active virtual machines on active devices?",
)
def busiest_surviving_rack(rack: str) -> Plan[Answer]:
    lost = yield from one(RACK, rack, "site")
    hosts = yield from rows(DEVICE, "rack", site_id=at(lost, "site.id"), status="active")
    racks = {row["id"]: at(row, "rack.name") for row in hosts if at(row, "rack.id") not in (None, lost["id"])}
    vcpus: Counter[str] = Counter()
    for machine in (yield from rows(VM, "device vcpus", device_id=sorted(racks), status="active")):
        vcpus[racks[at(machine, "device.id")]] += machine["vcpus"] or 0
    return greatest(vcpus)
