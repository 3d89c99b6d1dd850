"""Questions about the change log. NetBox writes its own times and users, so none is asked about."""

from collections.abc import Iterable, Sequence
from typing import Any

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CHANGE, CLUSTER, DEVICE, RACK, SITE, VM
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import group_by, having, ids, name_of, only, value_at
from ogive.families.inventory.templates.template import Domain

domain = Domain("changelog")

_LOG = "According to the change log,"


def _device_log(fields: str, **filters: Any) -> Plan[list[Row]]:
    """The change log's entries about devices, newest first."""
    return fetch.objects(CHANGE, fields, changed_object_type=DEVICE, **filters)


def _updates(devices: Sequence[Row]) -> Plan[list[Row]]:
    fields = "changed_object_id prechange_data postchange_data"
    return _device_log(fields, changed_object_id=ids(devices), action="update")


def _changes_to(field: str, updates: Iterable[Row]) -> list[Row]:
    recorded = (row for row in updates if row["prechange_data"] and row["postchange_data"])
    return [row for row in recorded if _old_value(row, field) != row["postchange_data"].get(field)]


def _old_value(update: Row, field: str) -> Any:
    return update["prechange_data"].get(field)


def _past_values(device: str, field: str) -> Plan[list[Any]]:
    """The values that a device's field was changed from, newest first."""
    found = yield from fetch.by_name(DEVICE, device)
    updates = yield from _updates([found])
    return [_old_value(update, field) for update in _changes_to(field, updates)]


def _original_racks(devices: Sequence[Row]) -> Plan[dict[int, int | None]]:
    """The rack that each device was in before the earliest of its moves."""
    updates = yield from _updates(devices)
    moves = _changes_to("rack", updates)
    racks = {device["id"]: value_at(device, "rack.id") for device in devices}
    return racks | {move["changed_object_id"]: _old_value(move, "rack") for move in moves}


@domain.simple.count(
    "How many change-log entries record an update of device {device}? Leave out entries about its "
    "interfaces, addresses or other parts."
)
def device_updates(device: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device)
    entries = yield from _device_log("action", changed_object_id=found["id"])
    return answers.count_where(entries, having("action", "update"))


@domain.simple.list(f"{_LOG} which serial numbers did device {{device}} have before its present one?")
def former_serials(device: str) -> Plan[Answer]:
    found = yield from fetch.by_name(DEVICE, device, "serial")
    updates = yield from _updates([found])
    changes = _changes_to("serial", updates)
    return Answer(sorted({_old_value(change, "serial") for change in changes} - {"", None, found["serial"]}))


@domain.simple.value(f"{_LOG} what was the status of device {{device}} just before its status last changed?")
def former_status(device: str) -> Plan[Answer]:
    statuses = yield from _past_values(device, "status")
    return answers.value(only(statuses[:1]))


@domain.simple.boolean(f"{_LOG} has the status of device {{device}} ever been changed?")
def status_ever_changed(device: str) -> Plan[Answer]:
    statuses = yield from _past_values(device, "status")
    return Answer(bool(statuses))


@domain.medium.count(f"{_LOG} how many devices have been deleted from site {{site}}?")
def deleted_devices(site: str) -> Plan[Answer]:
    site_id = yield from fetch.id_of(SITE, site)
    deletions = yield from _device_log("prechange_data", action="delete")
    return answers.count_where(deletions, having("prechange_data.site", site_id))


@domain.medium.list(f"{_LOG} which of the devices in rack {{rack}} have had their serial number changed?")
def devices_with_new_serials(rack: str) -> Plan[Answer]:
    devices = yield from fetch.within(RACK, rack, DEVICE)
    updates = yield from _updates(devices)
    changed = ids(_changes_to("serial", updates), "changed_object_id")
    return answers.names_where(devices, having("id", *changed))


@domain.medium.value(
    f"{_LOG} what is the name of the rack that device {{device}} was in just before its last move?"
)
def former_rack(device: str) -> Plan[Answer]:
    past = yield from _past_values(device, "rack")
    former = [rack for rack in past[:1] if rack]
    racks = yield from fetch.objects(RACK, id=former)
    return answers.value(name_of(only(racks)))


@domain.advanced.count(
    "Take the devices that are now active at the sites of tenant {tenant} in region {region}. How many "
    "changes of status does the change log record for them in total?"
)
def status_changes(tenant: str, region: str) -> Plan[Answer]:
    sites = yield from fetch.in_region(region, tenant, SITE)
    devices = yield from fetch.objects(DEVICE, site_id=ids(sites), status="active")
    updates = yield from _updates(devices)
    return answers.count(len(_changes_to("status", updates)), len(updates))


@domain.advanced.list(f"{_LOG} which active devices at site {{site}} once had the status {{device_status}}?")
def recovered_devices(site: str, device_status: str) -> Plan[Answer]:
    if device_status == "active":
        raise Unanswerable("they all have")
    devices = yield from fetch.within(SITE, site, DEVICE, status="active")
    updates = yield from _updates(devices)
    changes = _changes_to("status", updates)
    once = ids(filter(having("prechange_data.status", device_status), changes), "changed_object_id")
    return answers.names_where(devices, having("id", *once))


@domain.advanced.value(
    f"{_LOG} which of the devices at site {{site}} has had its serial number changed the most times?"
)
def most_replaced_device(site: str) -> Plan[Answer]:
    devices = yield from fetch.within(SITE, site, DEVICE)
    updates = yield from _updates(devices)
    changes = group_by(_changes_to("serial", updates), "changed_object_id")
    return answers.argmax({name_of(device): len(changes.get(device["id"], ())) for device in devices})


@domain.advanced.boolean(
    f"{_LOG} has the device that hosts virtual machine {{vm}} ever been moved to another rack?"
)
def host_ever_moved(vm: str) -> Plan[Answer]:
    machine = yield from fetch.by_name(VM, vm, "device")
    host = only(ids([machine], "device.id"))
    updates = yield from _updates([{"id": host}])
    return Answer(bool(_changes_to("rack", updates)))


_UNDONE = "Suppose that every move of a device between racks in the change log were undone."


@domain.expert.list(
    f"{_UNDONE} Which of the devices at the site of rack {{rack}} would then be in that rack?"
)
def rack_before_moves(rack: str) -> Plan[Answer]:
    found = yield from fetch.by_name(RACK, rack, "site")
    devices = yield from fetch.objects(DEVICE, "rack", site_id=value_at(found, "site.id"))
    first = yield from _original_racks(devices)
    if all((first[row["id"]] == found["id"]) == (value_at(row, "rack.id") == found["id"]) for row in devices):
        raise Unanswerable("no move touched the rack")
    return answers.names_where(devices, lambda row: first[row["id"]] == found["id"])


@domain.expert.boolean(
    f"{_UNDONE} Take the devices that host the active virtual machines of cluster {{cluster}}. Would they "
    "then be spread over more racks than they are now?"
)
def hosts_once_more_spread(cluster: str) -> Plan[Answer]:
    machines = yield from fetch.within(CLUSTER, cluster, VM, "device", status="active")
    hosts = yield from fetch.objects(DEVICE, "rack", id=ids(machines, "device.id"))
    if not hosts:
        raise Unanswerable("the cluster has no hosts in use")
    first = yield from _original_racks(hosts)
    return Answer(len(set(first.values()) - {None}) > len(ids(hosts, "rack.id")))
