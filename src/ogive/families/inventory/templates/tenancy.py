"""Questions about who owns what."""

from collections import Counter

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import CIRCUIT, CLUSTER, DEVICE, RACK, SITE, TENANT, VLAN, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import having, ids, name_of, only, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("tenancy")

_OWNERSHIP_AUDIT = ("no-tenant", "retired-circuit", "empty-cluster", "unused-vlan")


@domain.simple.count("How many devices of tenant {tenant} have the status {device_status}?")
def tenant_devices_with_status(tenant: str, device_status: str) -> Plan[Answer]:
    devices = yield from fetch.within(TENANT, tenant, DEVICE, "status")
    return answers.count_where(devices, having("status", device_status))


@domain.simple.list("Which sites of tenant {tenant} are in region {region}?")
def tenant_sites_in_region(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE, "region")
    region_id = only(ids(filter(having("region.name", region), sites), "region.id"))
    matching = yield from fetch.objects(SITE, id=ids(sites), region_id=region_id)
    return answers.names_where(sites, having("id", *ids(matching)))


@domain.simple.value("Which tenant group is tenant {tenant} in?")
def tenant_group(tenant: str) -> Plan[Answer]:
    found = yield from fetch.by_name(TENANT, tenant, "group")
    return answers.value(value_at(found, "group.name"))


@domain.simple.boolean("Does rack {rack} belong to tenant {any_tenant}?")
def rack_owner(rack: str, any_tenant: str) -> Plan[Answer]:
    found = yield from fetch.by_name(RACK, rack, "tenant")
    return Answer(value_at(found, "tenant.name") == any_tenant)


@domain.medium.count("How many devices at site {site} belong to the same tenant as the site itself?")
def devices_of_site_owner(site: str) -> Plan[Answer]:
    found = yield from fetch.by_name(SITE, site, "tenant")
    if not found["tenant"]:
        raise Unanswerable("the site has no tenant")
    devices = yield from fetch.objects(DEVICE, "tenant", site_id=found["id"])
    return answers.count_where(devices, having("tenant.id", value_at(found, "tenant.id")))


@domain.medium.list(
    "Which devices in rack {rack} belong to a different tenant from the rack? Leave out devices with no "
    "tenant."
)
def guest_devices(rack: str) -> Plan[Answer]:
    found = yield from fetch.by_name(RACK, rack, "tenant")
    devices = yield from fetch.objects(DEVICE, "tenant", rack_id=found["id"])
    owner = value_at(found, "tenant.id")
    return answers.names_where(devices, lambda row: value_at(row, "tenant.id") not in (None, owner))


@domain.medium.value(
    "Which site has the most devices that belong to tenant {tenant} and have the role {role}?"
)
def tenant_main_site(tenant: str, role: str) -> Plan[Answer]:
    devices = yield from fetch.within(TENANT, tenant, DEVICE, "site role")
    return answers.most_common(filter(having("role.name", role), devices), "site.name")


@domain.medium.boolean("Does every device at site {site} belong to tenant {tenant}?")
def sole_occupant(site: str, tenant: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE, "tenant")
    owned = list(map(having("tenant.name", tenant), devices))
    if not any(owned):
        raise Unanswerable("the tenant has nothing there")
    return Answer(all(owned))


@domain.advanced.count("How many active devices at the sites of tenant {tenant} have no tenant?")
def unowned_devices(tenant: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE)
    devices = yield from fetch.objects(DEVICE, "tenant", site_id=ids(sites), status="active")
    return answers.count_where(devices, having("tenant", None))


@domain.advanced.list(
    "Which racks of tenant {tenant} in region {region} hold a device that belongs to another tenant, or to "
    "no tenant?"
)
def shared_racks(tenant: str, region: str) -> Plan[Answer]:
    racks = yield from fetch.in_region(region, tenant, RACK)
    devices = yield from fetch.objects(DEVICE, "tenant rack", rack_id=ids(racks))
    shared = ids((row for row in devices if value_at(row, "tenant.name") != tenant), "rack.id")
    return answers.names_where(racks, having("id", *shared))


@domain.advanced.boolean(
    "Does site {site} have any device, virtual machine or terminating circuit with no tenant?"
)
def anything_unowned(site: str) -> Plan[Answer]:
    site_id = yield from fetch.id_of(SITE, site)
    unowned = []
    for kind in (DEVICE, VM, CIRCUIT):
        unowned += yield from fetch.objects(kind, site_id=site_id, tenant_id="null")
    return Answer(bool(unowned))


@domain.expert.value(
    "For each site of tenant {tenant} in region {region}, count the devices, virtual machines and "
    "terminating circuits that belong to another tenant, or to no tenant. Which site has the most?"
)
def least_owned_site(tenant: str, region: str) -> Plan[Answer]:
    not_owned: Counter[str] = Counter()
    sites = yield from fetch.in_region(region, tenant, SITE)
    for site in sites:
        for kind in (DEVICE, VM, CIRCUIT):
            found = yield from fetch.objects(kind, "tenant", site_id=site["id"])
            not_owned[name_of(site)] += len([row for row in found if value_at(row, "tenant.name") != tenant])
    return answers.argmax(not_owned)


@domain.expert.explanation(
    "the devices, clusters, virtual machines, VLANs and terminating circuits of site {site}", _OWNERSHIP_AUDIT
)
def site_ownership_audit(site: str) -> Plan[Answer]:
    site_id = yield from fetch.id_of(SITE, site)
    devices = yield from fetch.objects(DEVICE, "tenant", site_id=site_id)
    machines = yield from fetch.objects(VM, "tenant", site_id=site_id)
    clusters = yield from fetch.objects(CLUSTER, "tenant status virtualmachine_count", site_id=site_id)
    vlans = yield from fetch.objects(VLAN, "tenant status prefix_count", site_id=site_id)
    circuits = yield from fetch.objects(CIRCUIT, "tenant status termination_a termination_z", site_id=site_id)
    everything = [*devices, *machines, *clusters, *vlans, *circuits]
    found = defects.of_circuits(circuits) | defects.of_clusters(clusters) | defects.of_vlans(vlans)
    return defects.diagnosis(everything, found | defects.of_ownership(everything), _OWNERSHIP_AUDIT)
