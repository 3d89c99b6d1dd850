"""Questions about who owns what."""

from collections import Counter

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.schema import (
    CIRCUIT,
    CLUSTER,
    DEVICE,
    RACK,
    SITE,
    TENANT,
    VLAN,
    VM,
)
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    Unanswerable,
    at,
    commonest,
    fact,
    greatest,
    having,
    ids,
    in_region,
    name_of,
    one,
    only,
    pick,
    rows,
    tally,
    under,
)
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.templates.template import Domain, audit

asks = Domain("tenancy")

_OWNERSHIP_AUDIT = ("no-tenant", "retired-circuit", "empty-cluster", "unused-vlan")


@asks(Tier.SIMPLE, "count", "How many devices of tenant {tenant} have the status {device_status}?")
def tenant_devices_with_status(tenant: str, device_status: str) -> Plan[Answer]:
    return tally((yield from under(TENANT, tenant, DEVICE, "status")), having("status", device_status))


@asks(Tier.SIMPLE, "list", "Which sites of tenant {tenant} are in region {region}?")
def tenant_sites_in_region(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE, "region")
    found = only(ids(filter(having("region.name", region), sites), "region.id"))
    here = ids((yield from rows(SITE, id=ids(sites), region_id=found)))
    return pick(sites, lambda site: site["id"] in here)


@asks(Tier.SIMPLE, "value", "Which tenant group is tenant {tenant} in?")
def tenant_group(tenant: str) -> Plan[Answer]:
    return fact(at((yield from one(TENANT, tenant, "group")), "group.name"))


@asks(Tier.SIMPLE, "boolean", "Does rack {rack} belong to tenant {any_tenant}?")
def rack_owner(rack: str, any_tenant: str) -> Plan[Answer]:
    return Answer(at((yield from one(RACK, rack, "tenant")), "tenant.name") == any_tenant)


@asks(Tier.MEDIUM, "count", "How many devices at site {site} belong to the same tenant as the site itself?")
def devices_of_site_owner(site: str) -> Plan[Answer]:
    found = yield from one(SITE, site, "tenant")
    if not found["tenant"]:
        raise Unanswerable("the site has no tenant")
    devices = yield from rows(DEVICE, "tenant", site_id=found["id"])
    return tally(devices, having("tenant.id", at(found, "tenant.id")))


@asks(Tier.MEDIUM, "list", "Which devices in rack {rack} have a tenant, but not the rack's own?")
def guest_devices(rack: str) -> Plan[Answer]:
    found = yield from one(RACK, rack, "tenant")
    devices = yield from rows(DEVICE, "tenant", rack_id=found["id"])
    return pick(devices, lambda row: at(row, "tenant.id") not in (None, at(found, "tenant.id")))


@asks(Tier.MEDIUM, "value", "At which site has tenant {tenant} the most devices with the role {role}?")
def tenant_main_site(tenant: str, role: str) -> Plan[Answer]:
    devices = yield from under(TENANT, tenant, DEVICE, "site role")
    return commonest(filter(having("role.name", role), devices), "site.name")


@asks(Tier.MEDIUM, "boolean", "Does every device at site {site} belong to tenant {tenant}?")
def sole_occupant(site: str, tenant: str) -> Plan[Answer]:
    owned = list(map(having("tenant.name", tenant), (yield from under(SITE, site, DEVICE, "tenant"))))
    if not any(owned):
        raise Unanswerable("the tenant has nothing there")
    return Answer(all(owned))


@asks(Tier.ADVANCED, "count", "How many active devices at the sites of tenant {tenant} have no tenant?")
def unowned_devices(tenant: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE)
    devices = yield from rows(DEVICE, "tenant", site_id=ids(sites), status="active")
    return tally(devices, having("tenant", None))


@asks(
    Tier.ADVANCED,
    "list",
    "Which racks of tenant {tenant} in region {region} hold a device that does not belong to that tenant?",
)
def shared_racks(tenant: str, region: str) -> Plan[Answer]:
    racks = yield from in_region(region, tenant, RACK)
    devices = yield from rows(DEVICE, "tenant rack", rack_id=ids(racks))
    shared = ids((row for row in devices if at(row, "tenant.name") != tenant), "rack.id")
    return pick(racks, lambda row: row["id"] in shared)


@asks(
    Tier.ADVANCED,
    "boolean",
    "Has site {site} any device, virtual machine or terminating circuit without a tenant?",
)
def anything_unowned(site: str) -> Plan[Answer]:
    here = (yield from one(SITE, site))["id"]
    unowned = []
    for kind in (DEVICE, VM, CIRCUIT):
        unowned += yield from rows(kind, site_id=here, tenant_id="null")
    return Answer(bool(unowned))


@asks(
    Tier.EXPERT,
    "value",
    "Which site of tenant {tenant} in region {region} has the most objects that are not that tenant's, "
    "counting devices, virtual machines and terminating circuits, with or without another tenant?",
)
def least_owned_site(tenant: str, region: str) -> Plan[Answer]:
    strangers: Counter[str] = Counter()
    for site in (yield from in_region(region, tenant, SITE)):
        for kind in (DEVICE, VM, CIRCUIT):
            found = yield from rows(kind, "tenant", site_id=site["id"])
            strangers[name_of(site)] += sum(at(row, "tenant.name") != tenant for row in found)
    return greatest(strangers)


@asks(
    Tier.EXPERT,
    "explanation",
    audit(
        "the devices, clusters, virtual machines, VLANs and terminating circuits of site {site}",
        _OWNERSHIP_AUDIT,
    ),
)
def site_ownership_audit(site: str) -> Plan[Answer]:
    here = (yield from one(SITE, site))["id"]
    devices = yield from rows(DEVICE, "tenant", site_id=here)
    machines = yield from rows(VM, "tenant", site_id=here)
    clusters = yield from rows(CLUSTER, "tenant status virtualmachine_count", site_id=here)
    vlans = yield from rows(VLAN, "tenant status prefix_count", site_id=here)
    circuits = yield from rows(CIRCUIT, "tenant status termination_a termination_z", site_id=here)
    everything = [*devices, *machines, *clusters, *vlans, *circuits]
    found = defects.of_circuits(circuits) | defects.of_clusters(clusters) | defects.of_vlans(vlans)
    return defects.diagnosis(everything, found | defects.of_ownership(everything), _OWNERSHIP_AUDIT)
