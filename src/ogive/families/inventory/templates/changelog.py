"""Questions about the change log. NetBox writes its own times and users, so none is asked about."""

from collections.abc import Iterable, Sequence
from typing import Any

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CHANGE, CLUSTER, DEVICE, RACK, SITE, VM
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    Unanswerable,
    at,
    fact,
    greatest,
    grouped,
    having,
    ids,
    in_region,
    name_of,
    one,
    only,
    pick,
    rows,
    tally,
    total,
    under,
)
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.templates.template import Domain

asks = Domain("changelog")

_LOG = "According to the change log,"


def _updates(devices: Sequence[Row]) -> Plan[list[Row]]:
    """The updates of some devices, newest first."""
    fields = "changed_object_id prechange_data postchange_data"
    filters = {"changed_object_type": DEVICE, "changed_object_id": ids(devices), "action": "update"}
    return (yield from rows(CHANGE, fields, **filters))


def _altering(field: str, updates: Iterable[Row]) -> list[Row]:
    recorded = (row for row in updates if row["prechange_data"] and row["postchange_data"])
    return [row for row in recorded if _before(row, field) != row["postchange_data"].get(field)]


def _before(update: Row, field: str) -> Any:
    return update["prechange_data"].get(field)


def _past(device: str, field: str) -> Plan[list[Any]]:
    """The values that a device's field was changed from, newest first."""
    updates = yield from _updates([(yield from one(DEVICE, device))])
    return [_before(update, field) for update in _altering(field, updates)]


def _first_racks(devices: Sequence[Row]) -> Plan[dict[int, int | None]]:
    """The rack that each device was in before the earliest of its moves."""
    moves = _altering("rack", (yield from _updates(devices)))
    racks = {device["id"]: at(device, "rack.id") for device in devices}
    return racks | {move["changed_object_id"]: _before(move, "rack") for move in moves}


@asks(
    Tier.SIMPLE,
    "count",
    "How many change-log entries record an update of the object for device {device} itself?",
)
def device_updates(device: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device)
    entries = yield from rows(CHANGE, "action", changed_object_type=DEVICE, changed_object_id=found["id"])
    return tally(entries, having("action", "update"))


@asks(Tier.SIMPLE, "list", f"{_LOG} which serial numbers did device {{device}} have before its present one?")
def former_serials(device: str) -> Plan[Answer]:
    found = yield from one(DEVICE, device, "serial")
    changes = _altering("serial", (yield from _updates([found])))
    return Answer(sorted({_before(change, "serial") for change in changes} - {"", None, found["serial"]}))


@asks(
    Tier.SIMPLE,
    "value",
    f"{_LOG} what was the status of device {{device}} just before its status last changed?",
)
def former_status(device: str) -> Plan[Answer]:
    return fact(only((yield from _past(device, "status"))[:1]))


@asks(Tier.SIMPLE, "boolean", f"{_LOG} has the status of device {{device}} ever been changed?")
def status_ever_changed(device: str) -> Plan[Answer]:
    return Answer(bool((yield from _past(device, "status"))))


@asks(Tier.MEDIUM, "count", f"{_LOG} how many devices have been deleted from site {{site}}?")
def deleted_devices(site: str) -> Plan[Answer]:
    here = (yield from one(SITE, site))["id"]
    deletions = yield from rows(CHANGE, "prechange_data", changed_object_type=DEVICE, action="delete")
    return tally(deletions, having("prechange_data.site", here))


@asks(
    Tier.MEDIUM, "list", f"{_LOG} which of the devices in rack {{rack}} have had their serial number changed?"
)
def devices_with_new_serials(rack: str) -> Plan[Answer]:
    devices = yield from under(RACK, rack, DEVICE)
    changed = ids(_altering("serial", (yield from _updates(devices))), "changed_object_id")
    return pick(devices, lambda row: row["id"] in changed)


@asks(
    Tier.MEDIUM,
    "value",
    f"{_LOG} what is the name of the rack that device {{device}} was in just before its last move?",
)
def former_rack(device: str) -> Plan[Answer]:
    former = [rack for rack in (yield from _past(device, "rack"))[:1] if rack]
    return fact(name_of(only((yield from rows(RACK, id=former)))))


@asks(
    Tier.ADVANCED,
    "count",
    f"{_LOG} how many status changes in all have the active devices at the sites of tenant {{tenant}} in "
    f"region {{region}} been through?",
)
def status_changes(tenant: str, region: str) -> Plan[Answer]:
    here = ids((yield from in_region(region, tenant, SITE)))
    updates = yield from _updates((yield from rows(DEVICE, site_id=here, status="active")))
    return total(len(_altering("status", updates)), len(updates))


@asks(
    Tier.ADVANCED,
    "list",
    f"{_LOG} which active devices at site {{site}} once had the status {{device_status}}?",
)
def recovered_devices(site: str, device_status: str) -> Plan[Answer]:
    if device_status == "active":
        raise Unanswerable("they all have")
    devices = yield from under(SITE, site, DEVICE, status="active")
    changes = _altering("status", (yield from _updates(devices)))
    once = ids(filter(having("prechange_data.status", device_status), changes), "changed_object_id")
    return pick(devices, lambda row: row["id"] in once)


@asks(
    Tier.ADVANCED,
    "value",
    f"{_LOG} which of the devices at site {{site}} has had its serial number changed the most times?",
)
def most_replaced_device(site: str) -> Plan[Answer]:
    devices = yield from under(SITE, site, DEVICE)
    changes = grouped(_altering("serial", (yield from _updates(devices))), "changed_object_id")
    return greatest({name_of(device): len(changes.get(device["id"], ())) for device in devices})


@asks(
    Tier.ADVANCED,
    "boolean",
    f"{_LOG} has the device that hosts virtual machine {{vm}} ever been moved to another rack?",
)
def host_ever_moved(vm: str) -> Plan[Answer]:
    host = only(ids([(yield from one(VM, vm, "device"))], "device.id"))
    return Answer(bool(_altering("rack", (yield from _updates([{"id": host}])))))


_UNDONE = "Suppose that every move of a device between racks in the change log were undone."


@asks(
    Tier.EXPERT,
    "list",
    f"{_UNDONE} Which of the devices at the site of rack {{rack}} would then be in that rack?",
)
def rack_before_moves(rack: str) -> Plan[Answer]:
    found = yield from one(RACK, rack, "site")
    devices = yield from rows(DEVICE, "rack", site_id=at(found, "site.id"))
    first = yield from _first_racks(devices)
    if all((first[row["id"]] == found["id"]) == (at(row, "rack.id") == found["id"]) for row in devices):
        raise Unanswerable("no move touched the rack")
    return pick(devices, lambda row: first[row["id"]] == found["id"])


@asks(
    Tier.EXPERT,
    "boolean",
    f"{_UNDONE} Would the devices that host the active virtual machines of cluster {{cluster}} then be in "
    "more racks than they are?",
)
def hosts_once_more_spread(cluster: str) -> Plan[Answer]:
    machines = yield from under(CLUSTER, cluster, VM, "device", status="active")
    hosts = yield from rows(DEVICE, "rack", id=ids(machines, "device.id"))
    if not hosts:
        raise Unanswerable("the cluster has no hosts in use")
    first = yield from _first_racks(hosts)
    return Answer(len(set(first.values()) - {None}) > len(ids(hosts, "rack.id")))
