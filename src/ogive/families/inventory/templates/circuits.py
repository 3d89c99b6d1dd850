"""Questions about circuits and their providers."""

from collections.abc import Sequence

from ogive.families.inventory import defects
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CIRCUIT, DEVICE, SITE, TENANT, TERMINATION, VM
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    Unanswerable,
    active,
    at,
    fact,
    greatest,
    grouped,
    having,
    ids,
    in_region,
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

asks = Domain("circuits")

_CIRCUIT_AUDIT = ("retired-circuit", "no-tenant")


def _active_by_site(sites: Sequence[Row]) -> Plan[dict[int, list[Row]]]:
    """The active circuits that terminate at each of some sites."""
    circuits = yield from rows(CIRCUIT, "provider commit_rate", site_id=ids(sites), status="active")
    ends = yield from rows(TERMINATION, "circuit termination_type termination_id", site_id=ids(sites))
    if any(end["termination_type"] != SITE for end in ends):
        raise Unanswerable("a circuit ends at a location within a site")
    here = {site: ids(own, "circuit.id") for site, own in grouped(ends, "termination_id").items()}
    return {site: [row for row in circuits if row["id"] in here.get(site, ())] for site in ids(sites)}


@asks(Tier.SIMPLE, "count", "How many circuits of tenant {tenant} come from provider {provider}?")
def circuits_from_provider(tenant: str, provider: str) -> Plan[Answer]:
    return tally((yield from under(TENANT, tenant, CIRCUIT, "provider")), having("provider.name", provider))


@asks(Tier.SIMPLE, "list", "Which circuits of tenant {tenant} have the status {circuit_status}?")
def circuits_with_status(tenant: str, circuit_status: str) -> Plan[Answer]:
    return pick((yield from under(TENANT, tenant, CIRCUIT, "status")), having("status", circuit_status))


@asks(Tier.SIMPLE, "value", "Which provider supplies circuit {circuit}?")
def circuit_provider(circuit: str) -> Plan[Answer]:
    return fact(at((yield from one(CIRCUIT, circuit, "provider")), "provider.name"))


@asks(Tier.SIMPLE, "explanation", audit("the circuits that terminate at site {site}", _CIRCUIT_AUDIT))
def site_circuit_audit(site: str) -> Plan[Answer]:
    circuits = yield from under(SITE, site, CIRCUIT, "status tenant termination_a termination_z")
    return defects.diagnosis(circuits, defects.of_circuits(circuits), _CIRCUIT_AUDIT)


@asks(
    Tier.MEDIUM,
    "count",
    "What is the total commit rate, in Kbps, of the circuits that terminate at site {site}?",
)
def site_commit_rate(site: str) -> Plan[Answer]:
    return total(summed((yield from under(SITE, site, CIRCUIT, "commit_rate")), "commit_rate"))


@asks(
    Tier.MEDIUM,
    "list",
    "At which sites of tenant {tenant} does an active circuit from provider {provider} terminate?",
)
def sites_of_provider(tenant: str, provider: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    return pick(sites, lambda site: any(map(having("provider.name", provider), circuits[site["id"]])))


@asks(
    Tier.MEDIUM, "value", "Which of the circuits that terminate at site {site} has the highest commit rate?"
)
def fastest_circuit(site: str) -> Plan[Answer]:
    circuits = yield from under(SITE, site, CIRCUIT, "commit_rate")
    return fact(name_of(largest(circuits, "commit_rate")))


@asks(
    Tier.ADVANCED,
    "count",
    "What is the total commit rate, in Kbps, of the active circuits that terminate at the sites of tenant "
    "{tenant} in region {region}?",
)
def regional_commit_rate(tenant: str, region: str) -> Plan[Answer]:
    here = ids((yield from in_region(region, tenant, SITE)))
    return tally((yield from rows(CIRCUIT, "status commit_rate", site_id=here)), active, "commit_rate")


@asks(
    Tier.ADVANCED,
    "list",
    "Which sites of tenant {tenant} have an active circuit from provider {provider}, and none that is "
    "active from any other?",
)
def sites_on_one_provider(tenant: str, provider: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    return pick(sites, lambda site: list(grouped(circuits[site["id"]], "provider.name")) == [provider])


@asks(
    Tier.ADVANCED,
    "boolean",
    "Has the site of the device that hosts virtual machine {vm} active circuits from at least two providers?",
)
def machine_has_two_providers(vm: str) -> Plan[Answer]:
    machine = yield from one(VM, vm, "device")
    host = only((yield from rows(DEVICE, "site", id=ids([machine], "device.id"))))
    circuits = yield from rows(CIRCUIT, "provider", site_id=at(host, "site.id"), status="active")
    return Answer(len(ids(circuits, "provider.id")) >= 2)


@asks(
    Tier.EXPERT,
    "count",
    "If every circuit from provider {provider} failed, some sites of tenant {tenant} would lose more than "
    "half of the commit rate of their active circuits. How many active virtual machines are at those sites?",
)
def machines_starved(provider: str, tenant: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE)

    def starved(circuits: Sequence[Row]) -> bool:
        lost = filter(having("provider.name", provider), circuits)
        return summed(lost, "commit_rate") > summed(circuits, "commit_rate") / 2

    hit = [site for site, circuits in (yield from _active_by_site(sites)).items() if starved(circuits)]
    machines = yield from rows(VM, "site", site_id=ids(sites), status="active")
    return tally(machines, lambda row: at(row, "site.id") in hit)


@asks(
    Tier.EXPERT,
    "value",
    "If every circuit from provider {provider} failed, which site of tenant {tenant} would be left with "
    "the highest ratio of its active circuits' total commit rate to its number of active devices?",
)
def best_connected_site(provider: str, tenant: str) -> Plan[Answer]:
    sites = yield from under(TENANT, tenant, SITE)
    circuits = yield from _active_by_site(sites)
    devices = grouped((yield from rows(DEVICE, "site", site_id=ids(sites), status="active")), "site.id")

    def share(site: int) -> float:
        left = (row for row in circuits[site] if at(row, "provider.name") != provider)
        return summed(left, "commit_rate") / len(devices[site])

    return greatest({name_of(site): share(site["id"]) for site in sites if site["id"] in devices})
