"""What each kind of defect means, in words for the player and as a search of the data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any, TypeAlias

from ogive.families.inventory.netbox.addresses import host_of, inside, mask_length
from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import FEED
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan
from ogive.families.inventory.plans.rows import group_by, having, ids, is_active, only, value_at

DEFECTS = {
    "no-primary-ip": "an active device or virtual machine has no primary IP address",
    "unracked": "an active device is in no rack",
    "no-tenant": "an object has no tenant",
    "naming-violation": "a device's name does not begin with its site's slug and a hyphen",
    "duplicate-serial": "devices at one site share a serial number that is not blank (all are at fault)",
    "half-terminated-cable": "a cable is terminated at one end only (the cable is at fault)",
    "single-power-feed": "an active rack has exactly one active power feed (the rack is at fault)",
    "shared-panel": (
        "an active rack has two or more active power feeds, all from one panel (the rack is at fault)"
    ),
    "address-outside-prefix": "an IP address lies in no prefix of its VRF (the address is at fault)",
    "mask-mismatch": (
        "an IP address's mask differs from that of the most specific prefix that holds it in its VRF, "
        "and that prefix is not a container (the address is at fault)"
    ),
    "duplicate-prefix": "a prefix is recorded more than once in one VRF",
    "nested-prefix": (
        "a prefix lies inside a larger one of its VRF that is not a container (the smaller is at fault)"
    ),
    "unused-vlan": "an active VLAN has no prefix",
    "empty-cluster": "an active cluster has no virtual machine",
    "retired-circuit": "a decommissioned circuit still has a termination",
}

DefectsFound: TypeAlias = dict[str, list[Row]]
"""The objects at fault, by kind of defect."""

DEVICE_FIELDS = "status site rack tenant serial primary_ip"
PREFIX_FIELDS = "status vrf"


def diagnosis(examined: Sequence[Row], found: Mapping[str, list[Row]], kinds: Iterable[str]) -> Answer:
    """The one kind of defect, of those asked about, that is present, with the objects at fault."""
    defect = only([kind for kind in kinds if found[kind]])
    return answers.names_where(examined, lambda row: row in found[defect], defect)


def of_ownership(objects: Sequence[Row]) -> DefectsFound:
    return {"no-tenant": [row for row in objects if not row["tenant"]]}


def of_machines(machines: Sequence[Row]) -> DefectsFound:
    unaddressed = [row for row in machines if is_active(row) and not row["primary_ip"]]
    return {"no-primary-ip": unaddressed, **of_ownership(machines)}


def of_devices(devices: Sequence[Row]) -> DefectsFound:
    serials = Counter((value_at(row, "site.id"), row["serial"]) for row in devices if row["serial"])
    return of_machines(devices) | {
        "unracked": [row for row in devices if is_active(row) and not row["rack"]],
        "naming-violation": [
            row for row in devices if not (row["name"] or "").startswith(f"{value_at(row, 'site.slug')}-")
        ],
        "duplicate-serial": [row for row in devices if serials[value_at(row, "site.id"), row["serial"]] > 1],
    }


def of_cables(cables: Sequence[Row]) -> DefectsFound:
    one_ended = [row for row in cables if bool(row["a_terminations"]) != bool(row["b_terminations"])]
    return {"half-terminated-cable": one_ended}


def panels_by_rack(**filters: Any) -> Plan[dict[int, list[int]]]:
    """The panel of each active feed that matches the filters, by its rack."""
    feeds = yield from fetch.objects(FEED, "status rack power_panel", **filters)
    racks = group_by(filter(is_active, feeds), "rack.id")
    return {rack: [value_at(feed, "power_panel.id") for feed in own] for rack, own in racks.items() if rack}


def of_racks(racks: Sequence[Row]) -> Plan[DefectsFound]:
    panels = yield from panels_by_rack(rack_id=ids(racks))
    supplied = [(rack, panels.get(rack["id"], [])) for rack in racks if is_active(rack)]
    return {
        "single-power-feed": [rack for rack, own in supplied if len(own) == 1],
        "shared-panel": [rack for rack, own in supplied if len(own) > 1 and len(set(own)) == 1],
    }


def most_specific_prefixes(address: Row, prefixes: Iterable[Row]) -> list[Row]:
    """The most specific prefixes that hold an address in its VRF: several, if one is duplicated."""
    host, vrf = host_of(address["address"]), value_at(address, "vrf.id")
    enclosing = [row for row in prefixes if inside(host, row["prefix"]) and value_at(row, "vrf.id") == vrf]
    longest = max((mask_length(row["prefix"]) for row in enclosing), default=0)
    return [row for row in enclosing if mask_length(row["prefix"]) == longest]


_is_container = having("status", "container")


def of_addresses(addresses: Sequence[Row], prefixes: Sequence[Row]) -> DefectsFound:
    outside, mismatched = [], []
    for row in addresses:
        parents = most_specific_prefixes(row, prefixes)
        if not parents:
            outside.append(row)
        elif any(
            not _is_container(it) and mask_length(it["prefix"]) != mask_length(row["address"])
            for it in parents
        ):
            mismatched.append(row)
    return {"address-outside-prefix": outside, "mask-mismatch": mismatched}


def of_prefixes(prefixes: Sequence[Row]) -> DefectsFound:
    duplicates, nested = [], []
    for row, other in permutations(prefixes, 2):
        if value_at(row, "vrf.id") != value_at(other, "vrf.id"):
            continue
        if row["prefix"] == other["prefix"]:
            duplicates.append(row)
        elif inside(row["prefix"], other["prefix"]) and not _is_container(other):
            nested.append(row)
    return {"duplicate-prefix": duplicates, "nested-prefix": nested}


def of_vlans(vlans: Sequence[Row]) -> DefectsFound:
    return {"unused-vlan": [row for row in vlans if is_active(row) and not row["prefix_count"]]}


def of_clusters(clusters: Sequence[Row]) -> DefectsFound:
    return {"empty-cluster": [row for row in clusters if is_active(row) and not row["virtualmachine_count"]]}


def of_circuits(circuits: Sequence[Row]) -> DefectsFound:
    retired = filter(having("status", "decommissioned"), circuits)
    terminated = [row for row in retired if row["termination_a"] or row["termination_z"]]
    return {"retired-circuit": terminated, **of_ownership(circuits)}
