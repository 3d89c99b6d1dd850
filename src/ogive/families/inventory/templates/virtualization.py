"""Questions about clusters and virtual machines."""

from collections import Counter

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import CLUSTER, DEVICE, RACK, SITE, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan
from ogive.families.inventory.plans.rows import group_by, having, ids, is_active, sum_of, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("virtualization")

_MACHINE_AUDIT = ("no-primary-ip", "no-tenant")
_CLUSTER_AUDIT = (*_MACHINE_AUDIT, "empty-cluster")


@domain.simple.count("How many virtual machines in cluster {cluster} are active?")
def active_machines(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "status")
    return answers.count_where(machines, is_active)


@domain.simple.list("Which virtual machines in cluster {cluster} run the platform {vm_platform}?")
def machines_on_platform(cluster: str, vm_platform: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "platform")
    return answers.names_where(machines, having("platform.name", vm_platform))


@domain.simple.value("How much memory does virtual machine {vm} have, in MB as NetBox records it?")
def machine_memory(vm: str) -> Plan[Answer]:
    machine = yield from fetch.by_name(VM, vm, "memory")
    return answers.value(machine["memory"])


@domain.simple.explanation("the virtual machines in cluster {cluster}", _MACHINE_AUDIT)
def cluster_audit(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "status tenant primary_ip")
    return defects.diagnosis(machines, defects.of_machines(machines), _MACHINE_AUDIT)


@domain.medium.count(
    "What is the total number of vCPUs of the virtual machines in cluster {cluster}, whatever their status?"
)
def cluster_vcpus(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "vcpus")
    return answers.count(sum_of(machines, "vcpus"))


@domain.medium.list("Which virtual machines in cluster {cluster} are hosted on a device that is not active?")
def machines_on_idle_hosts(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "device")
    idle = yield from fetch.objects(DEVICE, id=ids(machines, "device.id"), status__n="active")
    return answers.names_where(machines, having("device.id", *ids(idle)))


@domain.medium.value("Which virtual machine in cluster {cluster} has the most memory?")
def largest_machine(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "memory")
    return answers.name_of_largest(machines, "memory")


@domain.medium.boolean("Is virtual machine {vm} hosted on a device made by {manufacturer}?")
def host_maker(vm: str, manufacturer: str) -> Plan[Answer]:
    host = yield from fetch.vm_host(vm, "device_type")
    return Answer(value_at(host, "device_type.manufacturer.name") == manufacturer)


@domain.advanced.count(
    "Take the active devices in rack {rack}. What is the total number of vCPUs of the active virtual "
    "machines that they host?"
)
def rack_vcpus(rack: str) -> Plan[Answer]:
    hosts = yield from fetch.within(RACK, rack, DEVICE, status="active")
    machines = yield from fetch.objects(VM, "status vcpus", device_id=ids(hosts))
    return answers.sum_where(machines, is_active, "vcpus")


@domain.advanced.list("Which devices that are members of cluster {cluster} host no active virtual machine?")
def unused_hosts(cluster: str) -> Plan[Answer]:
    hosts = yield from fetch.within(CLUSTER, cluster, DEVICE)
    machines = yield from fetch.objects(VM, "device", device_id=ids(hosts), status="active")
    used = ids(machines, "device.id")
    return answers.names_where(hosts, lambda row: row["id"] not in used)


@domain.advanced.value(
    "For each device at site {site}, add up the memory of the active virtual machines that it hosts. Which "
    "device has the highest total?"
)
def busiest_host(site: str) -> Plan[Answer]:
    hosts = yield from fetch.within(SITE, site, DEVICE)
    machines = yield from fetch.objects(VM, "device memory", device_id=ids(hosts), status="active")
    hosted = group_by(machines, "device.name")
    return answers.argmax({host: sum_of(own, "memory") for host, own in hosted.items()})


@domain.advanced.explanation("the clusters at site {site}, and their virtual machines", _CLUSTER_AUDIT)
def site_cluster_audit(site: str) -> Plan[Answer]:
    clusters = yield from fetch.within(SITE, site, CLUSTER, "status tenant virtualmachine_count")
    machines = yield from fetch.objects(VM, "status tenant primary_ip", cluster_id=ids(clusters))
    found = defects.of_machines(machines) | defects.of_clusters(clusters)
    found |= defects.of_ownership([*clusters, *machines])
    examined = clusters if found["empty-cluster"] else machines
    return defects.diagnosis(examined, found, _CLUSTER_AUDIT)


@domain.expert.value(
    "Suppose that rack {rack} is lost, with every virtual machine hosted in it. Which other rack at its "
    "site then hosts the most vCPUs, counting active virtual machines on active devices?"
)
def busiest_surviving_rack(rack: str) -> Plan[Answer]:
    lost = yield from fetch.by_name(RACK, rack, "site")
    hosts = yield from fetch.objects(DEVICE, "rack", site_id=value_at(lost, "site.id"), status="active")
    surviving = [row for row in hosts if value_at(row, "rack.id") not in (None, lost["id"])]
    racks = {row["id"]: value_at(row, "rack.name") for row in surviving}
    vcpus: Counter[str] = Counter()
    machines = yield from fetch.objects(VM, "device vcpus", device_id=sorted(racks), status="active")
    for machine in machines:
        vcpus[racks[value_at(machine, "device.id")]] += machine["vcpus"] or 0
    return answers.argmax(vcpus)
