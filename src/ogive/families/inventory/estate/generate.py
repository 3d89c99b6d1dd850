"""A whole estate from a seed."""

from random import Random

from ogive.families.inventory.estate.builder import Builder
from ogive.families.inventory.estate.catalogue import TenantPlan, stock
from ogive.families.inventory.estate.plant import Plant
from ogive.families.inventory.estate.services import Services
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.records import Event

# Every site takes a /16 of 10.0.0.0/8, which bounds the two together.
MAX_ISLANDS = 8
LARGEST_SIZE = 5

_TRADES = ("Logistics", "Health", "Foods", "Bank", "Media", "Energy", "Labs", "Rail", "Retail", "Marine")


def generate_history(seed: int, size: int = 1, islands: int = 2) -> list[Event]:
    """The writes that make an estate. Each island is a tenant with its own sites and address space."""
    build = Builder(Random(seed))
    catalogue = stock(build)
    groups = [build.named(schema.TENANT_GROUP, f"{build.word()} Group") for _ in range(2)]
    # The two tenants beyond the islands have no site, and only keep devices at others'.
    tenants = [
        build.named(schema.TENANT, f"{build.word()} {trade}", group=build.in_turn("group", groups))
        for trade in build.random.sample(_TRADES, islands + 2)
    ]
    blocks = build.random.sample(range(1, 255), 254)
    for rank, tenant in enumerate(tenants[:islands]):
        # NetBox takes a duplicate prefix only in a VRF that allows it.
        vrf = build.add(
            schema.VRF,
            name=tenant["slug"],
            rd=build.numbered("65000:", 5),
            tenant=tenant,
            enforce_unique=False,
        )
        island = TenantPlan(tenant, vrf, tenants[islands:])
        for _ in range(size * (5 if rank else 6)):
            plant = Plant(build, catalogue, island)
            Services(build, catalogue, island, plant, blocks.pop()).add()
            plant.age()
    return build.history()
