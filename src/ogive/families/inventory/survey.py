"""Finds a NetBox's islands, and the names on each that questions can be about."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import Api, Query, Row
from ogive.families.inventory.netbox.schema import KINDS
from ogive.families.inventory.plans import at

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
_PAGE = 1000  # Questions are about an island's first page of each kind.


@dataclass(frozen=True)
class Island:
    """A tenant, with what it owns."""

    letter: str
    tenant: str
    pools: Mapping[str, list[str]]  # Sorted, so that no question depends on NetBox's ids.
    digest: str


def survey(api: Api, most: int) -> list[Island]:
    """The tenants with the most devices, largest first."""
    tenants = list(_each(api, schema.TENANT, [("fields", "id,name,device_count")]))
    tenants = [row for row in tenants if row.get("device_count") and _quotable(row["name"])]
    tenants = sorted(tenants, key=lambda row: (-row["device_count"], row["name"]))[:most]
    if not tenants:
        raise UsageError(
            "No tenant in this NetBox has a device that the token can see, so there is nothing to ask about. "
            "Load an estate with `ogive inventory load`, or give your own questions with questions=FILE."
        )
    names = sorted(row["name"] for row in tenants)
    return [_island(api, letter, row, names) for letter, row in zip(ascii_uppercase, tenants, strict=False)]


def newest_change(api: Api) -> int | None:
    """The last entry in the change log about any kind of object that the tools can read."""
    entries = _each(api, schema.CHANGE, [("fields", "id,changed_object_type"), ("ordering", "-id")], 20)
    return next((entry["id"] for entry in entries if entry["changed_object_type"] in KINDS), None)


def _each(api: Api, kind: str, query: Query, first_page: int = _PAGE) -> Iterator[Row]:
    offset = 0
    while True:
        page = _page(
            api, kind, [*query, ("limit", str(_PAGE if offset else first_page)), ("offset", str(offset))]
        )
        yield from page["results"]
        offset += len(page["results"])
        if not page["next"] or not page["results"]:
            return


def _island(api: Api, letter: str, tenant: Row, tenants: list[str]) -> Island:
    pools, seen = {"tenant": [tenant["name"]], "any_tenant": tenants}, dict[str, list[Row]]()
    for kind, (own, others) in _POOLS.items():
        paths = {own: KINDS[kind].label, **others}
        fields = ",".join(["id", "last_updated", *(path.partition(".")[0] for path in paths.values())])
        scope = [("tenant_id", str(tenant["id"]))]
        if kind in _BY_SITE:
            scope = [("site_id", str(site["id"])) for site in seen[schema.SITE][:_MAX_SITES]]
        seen[kind] = (
            _page(api, kind, [*scope, ("fields", fields), ("limit", str(_PAGE))])["results"] if scope else []
        )
        pools |= {blank: _pool(at(row, path) for row in seen[kind]) for blank, path in paths.items()}
    return Island(letter, tenant["name"], pools, fingerprint(seen))


def _pool(values: Iterable[object]) -> list[str]:
    return sorted({value for value in values if isinstance(value, str) and _quotable(value)})


def _quotable(name: str) -> bool:
    return bool(name) and name.isprintable() and '"' not in name


def _page(api: Api, kind: str, query: Query) -> Row:
    response = api.get(kind, query)
    if not (response.ok and isinstance(response.body, dict) and "results" in response.body):
        raise UsageError(
            f"The server answered {response.status} for {kind}, and not with a list as NetBox does. "
            "Check the url."
        )
    return response.body
