"""What each kind of defect means, in words for the player and as a search of the data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import CABLE_SIDES
from ogive.families.inventory.netbox.shapes import host_of, inside, network_of
from ogive.families.inventory.plans import Answer, active, at, grouped, having, only, pick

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

Found: TypeAlias = dict[str, list[Row]]
"""The objects at fault, by kind of defect."""

DEVICE_FIELDS = "status site rack tenant serial primary_ip"
PREFIX_FIELDS = "status vrf"
FEED_FIELDS = "status rack power_panel"


def diagnosis(examined: Sequence[Row], found: Mapping[str, list[Row]], kinds: Iterable[str]) -> Answer:
    """The one kind of defect, of those asked about, that is present, with the objects at fault."""
    defect = only([kind for kind in kinds if found[kind]])
    return pick(examined, found[defect].__contains__, defect)


def of_ownership(objects: Sequence[Row]) -> Found:
    return {"no-tenant": [row for row in objects if not row["tenant"]]}


def of_machines(machines: Sequence[Row]) -> Found:
    unaddressed = [row for row in machines if active(row) and not row["primary_ip"]]
    return {"no-primary-ip": unaddressed, **of_ownership(machines)}


def of_devices(devices: Sequence[Row]) -> Found:
    serials = Counter((at(row, "site.id"), row["serial"]) for row in devices if row["serial"])
    return of_machines(devices) | {
        "unracked": [row for row in devices if active(row) and not row["rack"]],
        "naming-violation": [
            row for row in devices if not (row["name"] or "").startswith(f"{at(row, 'site.slug')}-")
        ],
        "duplicate-serial": [row for row in devices if serials[at(row, "site.id"), row["serial"]] > 1],
    }


def of_cables(cables: Sequence[Row]) -> Found:
    return {"half-terminated-cable": [row for row in cables if sum(bool(row[s]) for s in CABLE_SIDES) == 1]}


def panels_by_rack(feeds: Iterable[Row]) -> dict[int, list[int]]:
    """The panel of each active feed, by its rack."""
    racks = grouped(filter(active, feeds), "rack.id")
    return {rack: [at(feed, "power_panel.id") for feed in own] for rack, own in racks.items() if rack}


def of_racks(racks: Sequence[Row], feeds: Sequence[Row]) -> Found:
    panels = panels_by_rack(feeds)
    supplied = [(rack, panels.get(rack["id"], [])) for rack in racks if active(rack)]
    return {
        "single-power-feed": [rack for rack, own in supplied if len(own) == 1],
        "shared-panel": [rack for rack, own in supplied if len(own) > 1 and len(set(own)) == 1],
    }


def holders(address: Row, prefixes: Iterable[Row]) -> list[Row]:
    """The most specific prefixes that hold an address in its VRF: several, if one is duplicated."""
    host, vrf = host_of(address["address"]), at(address, "vrf.id")
    around = [row for row in prefixes if inside(host, row["prefix"]) and at(row, "vrf.id") == vrf]
    longest = max((_length(row["prefix"]) for row in around), default=0)
    return [row for row in around if _length(row["prefix"]) == longest]


_container = having("status", "container")


def of_addresses(addresses: Sequence[Row], prefixes: Sequence[Row]) -> Found:
    held = [(row, holders(row, prefixes)) for row in addresses]
    return {
        "address-outside-prefix": [row for row, around in held if not around],
        "mask-mismatch": [
            row
            for row, around in held
            if any(not _container(it) and _length(it["prefix"]) != _length(row["address"]) for it in around)
        ],
    }


def of_prefixes(prefixes: Sequence[Row]) -> Found:
    def around(row: Row) -> list[Row]:
        peers = (other for other in prefixes if other is not row and at(other, "vrf.id") == at(row, "vrf.id"))
        return [other for other in peers if inside(row["prefix"], other["prefix"])]

    pairs = [(row, other) for row in prefixes for other in around(row)]
    return {
        "duplicate-prefix": [row for row, other in pairs if row["prefix"] == other["prefix"]],
        "nested-prefix": [
            row for row, other in pairs if row["prefix"] != other["prefix"] and not _container(other)
        ],
    }


def of_vlans(vlans: Sequence[Row]) -> Found:
    return {"unused-vlan": [row for row in vlans if active(row) and not row["prefix_count"]]}


def of_clusters(clusters: Sequence[Row]) -> Found:
    return {"empty-cluster": [row for row in clusters if active(row) and not row["virtualmachine_count"]]}


def of_circuits(circuits: Sequence[Row]) -> Found:
    retired = filter(having("status", "decommissioned"), circuits)
    terminated = [row for row in retired if row["termination_a"] or row["termination_z"]]
    return {"retired-circuit": terminated, **of_ownership(circuits)}


def _length(prefix: str) -> int:
    return network_of(prefix).prefixlen
