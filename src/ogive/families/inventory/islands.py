"""Finds a NetBox's islands, and the names on each that questions can be about."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import MAX_PAGE_SIZE, Api, Row, all_rows, get_page
from ogive.families.inventory.netbox.schema import RESOURCES
from ogive.families.inventory.plans.rows import values_at

# For each kind: the blank that its own names fill, and other blanks that are filled from its fields.
_POOLS: Mapping[str, tuple[str, Mapping[str, str]]] = {
    schema.SITE: ("site", {"region": "region.name"}),
    schema.RACK: ("rack", {}),
    schema.DEVICE: (
        "device",
        {"role": "role.name", "manufacturer": "device_type.manufacturer.name", "device_status": "status"},
    ),
    schema.PANEL: ("panel", {}),
    schema.FEED: ("feed", {}),
    schema.PREFIX: ("prefix", {}),
    schema.ADDRESS: ("address", {}),
    schema.VLAN: ("vlan", {"vlan_status": "status"}),
    schema.CLUSTER: ("cluster", {}),
    schema.VM: ("vm", {"vm_platform": "platform.name"}),
    schema.CIRCUIT: ("circuit", {"provider": "provider.name", "circuit_status": "status"}),
}
_BY_SITE = (schema.PANEL, schema.FEED)
_MAX_SITES = 100


@dataclass(frozen=True)
class Island:
    """A tenant, with what it owns."""

    letter: str
    tenant: str
    pools: Mapping[str, list[str]]  # Values for each blank, sorted so as not to depend on NetBox's ids.
    digest: str


def find_islands(api: Api, max_islands: int) -> list[Island]:
    """The tenants with the most devices, largest first."""
    tenants = list(all_rows(api, schema.TENANT, [("fields", "id,name,device_count")]))
    tenants = [row for row in tenants if row.get("device_count") and _quotable(row["name"])]
    tenants = sorted(tenants, key=lambda row: (-row["device_count"], row["name"]))[:max_islands]
    if not tenants:
        raise UsageError(
            "No tenant in this NetBox has a device that the token can see, so there is nothing to ask about. "
            "Load an estate with `ogive inventory load`, or give your own questions with questions=FILE."
        )
    names = sorted(row["name"] for row in tenants)
    return [_island(api, letter, row, names) for letter, row in zip(ascii_uppercase, tenants, strict=False)]


def _island(api: Api, letter: str, tenant: Row, tenants: list[str]) -> Island:
    pools = {"tenant": [tenant["name"]], "any_tenant": tenants}
    seen: dict[str, list[Row]] = {}
    for kind, (own, others) in _POOLS.items():
        paths = {own: RESOURCES[kind].label, **others}
        fields = ",".join(["id", "last_updated", *(path.partition(".")[0] for path in paths.values())])
        scope = [("tenant_id", str(tenant["id"]))]
        if kind in _BY_SITE:
            scope = [("site_id", str(site["id"])) for site in seen[schema.SITE][:_MAX_SITES]]
        seen[kind] = []
        if scope:  # Questions are about an island's first page of each kind.
            query = [*scope, ("fields", fields), ("limit", str(MAX_PAGE_SIZE))]
            seen[kind] = get_page(api, kind, query)["results"]
        pools |= {blank: _pool(values_at(seen[kind], path)) for blank, path in paths.items()}
    return Island(letter, tenant["name"], pools, fingerprint(seen))


def _pool(values: Iterable[object]) -> list[str]:
    return sorted({value for value in values if isinstance(value, str) and _quotable(value)})


def _quotable(name: str) -> bool:
    return bool(name) and name.isprintable() and '"' not in name
