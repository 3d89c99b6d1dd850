"""The steps of a plan that fetch objects through the tools. Each is used with `yield from`."""

from typing import Any

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import RESOURCES
from ogive.families.inventory.netbox.tools import list_call
from ogive.families.inventory.plans.plan import Plan, Unanswerable
from ogive.families.inventory.plans.rows import ids, only

_MAX_VALUES = 120  # More ids than this in one filter overflow a web server's request line.


def objects(kind: str, fields: str = "", /, **filters: Any) -> Plan[list[Row]]:
    """Every match, with its id, its name, and some other fields."""
    wanted = list(dict.fromkeys(["id", RESOURCES[kind].label, *fields.split()]))
    return rows(kind, wanted, **filters)


def rows(kind: str, fields: list[str], /, **filters: Any) -> Plan[list[Row]]:
    """Every match, with only these fields."""
    lists = [values for values in filters.values() if isinstance(values, list)]
    if not all(lists):
        return []
    if any(len(values) > _MAX_VALUES for values in lists):
        raise Unanswerable("it needs too long a filter")
    found: list[Row] = []
    while True:
        page = yield from _page(kind, filters, fields, offset=len(found))
        found += page["results"]
        if not page["next"] or not page["results"]:
            return found


def count(kind: str, /, **filters: Any) -> Plan[int]:
    page = yield from _page(kind, filters, ["id"], limit=1)
    return int(page["count"])


def by_name(kind: str, name: str, fields: str = "") -> Plan[Row]:
    found = yield from objects(kind, fields, **{RESOURCES[kind].label: name})
    return only(found)


def id_of(kind: str, name: str) -> Plan[int]:
    found = yield from by_name(kind, name)
    return int(found["id"])


def within(parent_kind: str, name: str, kind: str, fields: str = "", /, **filters: Any) -> Plan[list[Row]]:
    """The objects of a kind at a named site, in a named rack, of a named tenant, and so on."""
    parent_id = yield from id_of(parent_kind, name)
    key = "power_panel" if parent_kind == schema.PANEL else schema.model_of(parent_kind)
    return (yield from objects(kind, fields, **{f"{key}_id": parent_id}, **filters))


def in_region(region: str, tenant: str, kind: str, /, **filters: Any) -> Plan[list[Row]]:
    """A tenant's objects in a region, or in any region within it."""
    region_id = yield from id_of(schema.REGION, region)
    return (yield from within(schema.TENANT, tenant, kind, region_id=region_id, **filters))


def vm_host(vm: str, fields: str) -> Plan[Row]:
    """The device that hosts a named virtual machine."""
    machine = yield from by_name(schema.VM, vm, "device")
    hosts = yield from objects(schema.DEVICE, fields, id=ids([machine], "device.id"))
    return only(hosts)


def _page(kind: str, filters: Row, fields: list[str], **paging: int) -> Plan[Row]:
    page = yield list_call(kind, filters, fields, **paging)
    if "results" not in page:
        raise Unanswerable(f"{page.get('error')} {page.get('response', '')}".strip())
    return page
