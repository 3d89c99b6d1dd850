"""Questions about circuits and their providers."""

from collections.abc import Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CIRCUIT, DEVICE, SITE, TENANT, TERMINATION, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import group_by, having, ids, is_active, name_of, sum_of, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("circuits")

_CIRCUIT_AUDIT = ("retired-circuit", "no-tenant")


def _active_by_site(sites: Sequence[Row]) -> Plan[dict[int, list[Row]]]:
    """The active circuits that terminate at each of some sites."""
    circuits = yield from fetch.objects(CIRCUIT, "provider commit_rate", site_id=ids(sites), status="active")
    fields = "circuit termination_type termination_id"
    ends = yield from fetch.objects(TERMINATION, fields, site_id=ids(sites))
    if any(end["termination_type"] != SITE for end in ends):
        raise Unanswerable("a circuit ends at a location within a site")
    here = {site: ids(own, "circuit.id") for site, own in group_by(ends, "termination_id").items()}
    return {site: [row for row in circuits if row["id"] in here.get(site, ())] for site in ids(sites)}


def _providers(circuits: Sequence[Row]) -> set[str]:
    return {value_at(circuit, "provider.name") for circuit in circuits}


@domain.simple.count("How many circuits of tenant {tenant} come from provider {provider}?")
def circuits_from_provider(tenant: str, provider: str) -> Plan[Answer]:
    circuits = yield from fetch.within(TENANT, tenant, CIRCUIT, "provider")
    return answers.count_where(circuits, having("provider.name", provider))


@domain.simple.list("Which circuits of tenant {tenant} have the status {circuit_status}?")
def circuits_with_status(tenant: str, circuit_status: str) -> Plan[Answer]:
    circuits = yield from fetch.within(TENANT, tenant, CIRCUIT, "status")
    return answers.names_where(circuits, having("status", circuit_status))


@domain.simple.value("Which provider supplies circuit {circuit}?")
def circuit_provider(circuit: str) -> Plan[Answer]:
    found = yield from fetch.by_name(CIRCUIT, circuit, "provider")
    return answers.value(value_at(found, "provider.name"))


@domain.simple.explanation("the circuits that terminate at site {site}", _CIRCUIT_AUDIT)
def site_circuit_audit(site: str) -> Plan[Answer]:
    circuits = yield from fetch.within(SITE, site, CIRCUIT, "status tenant termination_a termination_z")
    return defects.diagnosis(circuits, defects.of_circuits(circuits), _CIRCUIT_AUDIT)


@domain.medium.count(
    "What is the total commit rate, in Kbps, of the circuits that terminate at site {site}, whatever their "
    "status?"
)
def site_commit_rate(site: str) -> Plan[Answer]:
    circuits = yield from fetch.within(SITE, site, CIRCUIT, "commit_rate")
    return answers.count(sum_of(circuits, "commit_rate"))


@domain.medium.list(
    "At which sites of tenant {tenant} does an active circuit from provider {provider} terminate?"
)
def sites_of_provider(tenant: str, provider: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    return answers.names_where(sites, lambda site: provider in _providers(circuits[site["id"]]))


@domain.medium.value(
    "Which of the circuits that terminate at site {site}, whatever their status, has the highest commit rate?"
)
def fastest_circuit(site: str) -> Plan[Answer]:
    circuits = yield from fetch.within(SITE, site, CIRCUIT, "commit_rate")
    return answers.name_of_largest(circuits, "commit_rate")


@domain.advanced.count(
    "What is the total commit rate, in Kbps, of the active circuits that terminate at the sites of tenant "
    "{tenant} in region {region}?"
)
def regional_commit_rate(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.in_region(region, tenant, SITE)
    circuits = yield from fetch.objects(CIRCUIT, "status commit_rate", site_id=ids(sites))
    return answers.sum_where(circuits, is_active, "commit_rate")


@domain.advanced.list(
    "Which sites of tenant {tenant} have at least one active circuit, and get all their active circuits "
    "from provider {provider}?"
)
def sites_on_one_provider(tenant: str, provider: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    return answers.names_where(sites, lambda site: _providers(circuits[site["id"]]) == {provider})


@domain.advanced.boolean(
    "Find the site of the device that hosts virtual machine {vm}. Does that site have active circuits from "
    "at least two providers?"
)
def machine_has_two_providers(vm: str) -> Plan[Answer]:
    host = yield from fetch.vm_host(vm, "site")
    site_id = value_at(host, "site.id")
    circuits = yield from fetch.objects(CIRCUIT, "provider", site_id=site_id, status="active")
    return Answer(len(ids(circuits, "provider.id")) >= 2)


@domain.expert.count(
    "Suppose that every circuit from provider {provider} fails. Take the sites of tenant {tenant} that lose "
    "more than half of the total commit rate of their active circuits. How many active virtual machines "
    "are at those sites?"
)
def machines_starved(provider: str, tenant: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE)

    def loses_over_half(circuits: Sequence[Row]) -> bool:
        lost = filter(having("provider.name", provider), circuits)
        return sum_of(lost, "commit_rate") > sum_of(circuits, "commit_rate") / 2

    by_site = yield from _active_by_site(sites)
    affected = [site for site, circuits in by_site.items() if loses_over_half(circuits)]
    machines = yield from fetch.objects(VM, "site", site_id=ids(sites), status="active")
    return answers.count_where(machines, having("site.id", *affected))


@domain.expert.value(
    "Suppose that every circuit from provider {provider} fails. For each site of tenant {tenant} that has "
    "an active device, divide the total commit rate of its remaining active circuits by its number of "
    "active devices. Which site has the highest result?"
)
def best_connected_site(provider: str, tenant: str) -> Plan[Answer]:
    sites = yield from fetch.within(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    devices = yield from fetch.objects(DEVICE, "site", site_id=ids(sites), status="active")
    devices_at = group_by(devices, "site.id")
    ratios = {}
    for site in sites:
        if site["id"] in devices_at:
            left = (row for row in circuits[site["id"]] if value_at(row, "provider.name") != provider)
            ratios[name_of(site)] = sum_of(left, "commit_rate") / len(devices_at[site["id"]])
    return answers.argmax(ratios)
