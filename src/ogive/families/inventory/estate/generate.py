"""Generates a whole estate from a seed."""

from random import Random

from ogive.families.inventory.estate.builder import Builder
from ogive.families.inventory.estate.catalogue import IslandDraft, build_catalogue
from ogive.families.inventory.estate.hardware import SiteHardware
from ogive.families.inventory.estate.services import SiteServices
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.records import Event

# Every site takes a /16 of 10.0.0.0/8, which bounds the two together.
MAX_ISLANDS = 8
MAX_SIZE = 5

_TRADES = ("Logistics", "Health", "Foods", "Bank", "Media", "Energy", "Labs", "Rail", "Retail", "Marine")


def generate_history(seed: int, size: int = 1, islands: int = 2) -> list[Event]:
    """The writes that make an estate. Each island is a tenant with its own sites and address space."""
    build = Builder(Random(seed))
    catalogue = build_catalogue(build)
    groups = [build.add_named(schema.TENANT_GROUP, f"{build.unique_word()} Group") for _ in range(2)]
    # The two tenants beyond the islands have no site, and only keep devices at others'.
    tenants = []
    for trade in build.random.sample(_TRADES, islands + 2):
        name = f"{build.unique_word()} {trade}"
        tenants.append(build.add_named(schema.TENANT, name, group=build.cycle("group", groups)))
    blocks = build.random.sample(range(1, 255), 254)
    for rank, tenant in enumerate(tenants[:islands]):
        # NetBox takes a duplicate prefix only in a VRF that allows it.
        rd = build.numbered("65000:", 5)
        vrf = build.add(schema.VRF, name=tenant["slug"], rd=rd, tenant=tenant, enforce_unique=False)
        island = IslandDraft(tenant, vrf, tenants[islands:])
        sites = 6 if rank == 0 else 5
        for _ in range(size * sites):
            hardware = SiteHardware(build, catalogue, island)
            SiteServices(build, catalogue, island, hardware, blocks.pop()).add()
            hardware.add_history()
    return build.history()
