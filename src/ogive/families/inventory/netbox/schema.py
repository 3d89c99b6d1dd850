"""The kinds of NetBox object that questions are about, in an order in which they can be created.

A route is a dotted walk from one object to others. A step is a link's field, the model at the end of a
generic link or a cable, or `<model` for the objects of that model which point here. `|` joins routes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

TENANT_GROUP, TENANT = "tenancy.tenantgroup", "tenancy.tenant"
REGION, SITE, RACK = "dcim.region", "dcim.site", "dcim.rack"
MANUFACTURER, DEVICE_TYPE = "dcim.manufacturer", "dcim.devicetype"
ROLE, PLATFORM = "dcim.devicerole", "dcim.platform"
DEVICE, INTERFACE, CABLE = "dcim.device", "dcim.interface", "dcim.cable"
PANEL, FEED, POWER_PORT = "dcim.powerpanel", "dcim.powerfeed", "dcim.powerport"
VRF, VLAN, PREFIX, ADDRESS = "ipam.vrf", "ipam.vlan", "ipam.prefix", "ipam.ipaddress"
CLUSTER_TYPE, CLUSTER = "virtualization.clustertype", "virtualization.cluster"
VM, VM_INTERFACE = "virtualization.virtualmachine", "virtualization.vminterface"
PROVIDER, CIRCUIT_TYPE = "circuits.provider", "circuits.circuittype"
CIRCUIT, TERMINATION = "circuits.circuit", "circuits.circuittermination"
CHANGE = "core.objectchange"

CABLE_SIDES = ("a_terminations", "b_terminations")
CABLED = (INTERFACE, POWER_PORT, FEED)


@dataclass(frozen=True)
class Resource:
    path: str
    model: str  # As NetBox's errors spell it.
    scalars: Mapping[str, Any]  # With their defaults.
    brief: str  # The fields of the brief form, beside id, url, display and description.
    label: str = "name"  # The field that people call an object by.
    order: str = "name"  # Sort keys. Each is a field, or a route that ends in one.
    search: str = "name slug"  # The fields that `q` looks in, beside the description.
    choices: Mapping[str, str] = field(default_factory=dict)  # Each field's values, the default first.
    links: Mapping[str, str] = field(default_factory=dict)
    generic: str = ""  # A link to any kind, held in `<generic>_type` and `<generic>_id`.
    counts: Mapping[str, str] = field(default_factory=dict)  # Each field's route.
    reach: Mapping[str, str] = field(
        default_factory=dict
    )  # Filters on objects beyond the links, with their routes.
    id_only: str = ""  # Relations that have an `_id` filter and none by name.
    lenient: str = ""  # Relation filters that take unknown values, and have no negation.


def _counts(models: str) -> dict[str, str]:
    return {f"{model}_count": f"<{model}" for model in models.split()}


def _placed(site: str) -> dict[str, str]:
    return {"site": site, "region": f"{site}.region"}


_SLUGGED = {"name": "", "slug": ""}
_OWNED = {"tenant_group": "tenant.group"}
_ON_DEVICE = {
    **_placed("device.site"),
    "rack": "device.rack",
    "tenant": "device.tenant",
    "device_role": "device.role",
}
_CABLE_DEVICE = "interface.device|powerport.device"

# fmt: off
RESOURCES: Mapping[str, Resource] = {
    TENANT_GROUP: Resource("tenancy/tenant-groups", "TenantGroup", _SLUGGED, "name slug tenant_count",
        counts=_counts("tenant")),
    TENANT: Resource("tenancy/tenants", "Tenant", _SLUGGED, "name slug", links={"group": TENANT_GROUP},
        counts=_counts("circuit device ipaddress prefix rack site virtualmachine vlan vrf cluster")),
    REGION: Resource("dcim/regions", "Region", _SLUGGED, "name slug site_count",
        counts=_counts("site")),
    SITE: Resource("dcim/sites", "Site", {**_SLUGGED, "facility": ""}, "name slug",
        search="name facility", choices={"status": "active planned staging decommissioning retired"},
        links={"region": REGION, "tenant": TENANT}, reach=_OWNED,
        counts={**_counts("device prefix rack virtualmachine vlan"),
                "circuit_count": "<circuittermination.circuit"}),
    RACK: Resource("dcim/racks", "Rack", {"name": "", "u_height": 42}, "name device_count",
        order="site.name name", search="name",
        choices={"status": "active reserved available planned deprecated"},
        links={"site": SITE, "tenant": TENANT}, counts=_counts("device powerfeed"),
        reach={**_OWNED, **_placed("site")}),
    MANUFACTURER: Resource("dcim/manufacturers", "Manufacturer", _SLUGGED, "name slug",
        counts=_counts("devicetype")),
    DEVICE_TYPE: Resource("dcim/device-types", "DeviceType", {"model": "", "slug": "", "u_height": 1.0},
        "manufacturer model slug device_count", label="model", order="manufacturer.name model",
        search="model manufacturer.name", links={"manufacturer": MANUFACTURER},
        counts=_counts("device")),
    ROLE: Resource("dcim/device-roles", "DeviceRole", _SLUGGED,
        "name slug device_count virtualmachine_count", counts=_counts("device virtualmachine")),
    PLATFORM: Resource("dcim/platforms", "Platform", _SLUGGED,
        "name slug device_count virtualmachine_count", counts=_counts("device virtualmachine")),
    CLUSTER_TYPE: Resource("virtualization/cluster-types", "ClusterType", _SLUGGED,
        "name slug cluster_count", counts=_counts("cluster")),
    CLUSTER: Resource("virtualization/clusters", "Cluster", {"name": ""}, "name virtualmachine_count",
        search="name", choices={"status": "active planned staging decommissioning offline"},
        links={"type": CLUSTER_TYPE, "tenant": TENANT}, generic="scope",
        counts=_counts("device virtualmachine"), reach={**_OWNED, **_placed("site")}),
    DEVICE: Resource("dcim/devices", "Device",
        {"name": None, "serial": "", "asset_tag": None, "position": None}, "name",
        search="name serial asset_tag",
        choices={"status": "active offline planned staged failed inventory decommissioning",
                 "face": "front rear"},
        links={"device_type": DEVICE_TYPE, "role": ROLE, "tenant": TENANT, "platform": PLATFORM,
               "site": SITE, "rack": RACK, "primary_ip4": ADDRESS, "cluster": CLUSTER},
        counts={"interface_count": "<interface", "power_port_count": "<powerport"},
        reach={**_OWNED, **_placed("site"), "manufacturer": "device_type.manufacturer",
               "model": "device_type"},
        id_only="rack cluster"),
    INTERFACE: Resource("dcim/interfaces", "Interface",
        {"name": "", "enabled": True, "mtu": None, "mgmt_only": False}, "device name cable _occupied",
        order="device.name name", search="name",
        choices={"type": "1000base-t 10gbase-x-sfpp virtual lag"}, links={"device": DEVICE},
        counts={"count_ipaddresses": "<ipaddress"}, reach=_ON_DEVICE),
    PANEL: Resource("dcim/power-panels", "PowerPanel", {"name": ""}, "name powerfeed_count",
        order="site.name name", search="name", links={"site": SITE}, counts=_counts("powerfeed"),
        reach=_placed("site")),
    FEED: Resource("dcim/power-feeds", "PowerFeed",
        {"name": "", "voltage": 120, "amperage": 15, "max_utilization": 80}, "name cable _occupied",
        order="power_panel.site.name power_panel.name name", search="name power_panel.name",
        choices={"status": "active offline planned failed", "type": "primary redundant",
                 "phase": "single-phase three-phase"},
        links={"power_panel": PANEL, "rack": RACK, "tenant": TENANT},
        reach={**_OWNED, **_placed("power_panel.site")}, id_only="power_panel rack"),
    POWER_PORT: Resource("dcim/power-ports", "PowerPort",
        {"name": "", "maximum_draw": None, "allocated_draw": None}, "device name cable _occupied",
        order="device.name name", search="name", links={"device": DEVICE}, reach=_ON_DEVICE),
    CABLE: Resource("dcim/cables", "Cable", {"label": ""}, "label", label="label", order="id",
        search="label", choices={"status": "connected planned decommissioning"},
        links={"tenant": TENANT},
        reach={**_OWNED, "device": _CABLE_DEVICE, "interface": "interface", "powerport": "powerport",
               "powerfeed": "powerfeed", "site": "interface.device.site|powerport.device.site",
               "rack": "interface.device.rack|powerport.device.rack"},
        id_only="interface powerport powerfeed",
        lenient="device site rack interface powerport powerfeed"),
    VRF: Resource("ipam/vrfs", "VRF", {"name": "", "rd": None, "enforce_unique": True},
        "name rd prefix_count", search="name rd", links={"tenant": TENANT},
        counts=_counts("ipaddress prefix"), reach=_OWNED),
    VLAN: Resource("ipam/vlans", "VLAN", {"vid": None, "name": ""}, "vid name", order="site.name vid",
        search="name vid", choices={"status": "active reserved deprecated"},
        links={"site": SITE, "tenant": TENANT}, counts=_counts("prefix"),
        reach={**_OWNED, **_placed("site")}),
    PREFIX: Resource("ipam/prefixes", "Prefix", {"prefix": "", "is_pool": False},
        "family prefix _depth", label="prefix", order="vrf prefix", search="prefix",
        choices={"status": "active container reserved deprecated"},
        links={"vrf": VRF, "tenant": TENANT, "vlan": VLAN}, generic="scope",
        reach={**_OWNED, **_placed("site")}, id_only="vlan"),
    VM: Resource("virtualization/virtual-machines", "VirtualMachine",
        {"name": "", "vcpus": None, "memory": None, "disk": None}, "name", search="name",
        choices={"status": "active offline planned staged failed decommissioning paused"},
        links={"site": SITE, "cluster": CLUSTER, "device": DEVICE, "role": ROLE, "tenant": TENANT,
               "platform": PLATFORM, "primary_ip4": ADDRESS},
        counts={"interface_count": "<vminterface"},
        reach={**_OWNED, **_placed("site"), "cluster_type": "cluster.type"}),
    VM_INTERFACE: Resource("virtualization/interfaces", "VMInterface",
        {"name": "", "enabled": True, "mtu": None}, "virtual_machine name",
        order="virtual_machine.name name", search="name", links={"virtual_machine": VM},
        counts={"count_ipaddresses": "<ipaddress"}, reach={"cluster": "virtual_machine.cluster"}),
    ADDRESS: Resource("ipam/ip-addresses", "IPAddress", {"address": "", "dns_name": ""},
        "family address", label="address", order="address", search="dns_name",
        choices={"status": "active reserved deprecated dhcp slaac"},
        links={"vrf": VRF, "tenant": TENANT}, generic="assigned_object",
        reach={**_OWNED, "interface": "interface", "vminterface": "vminterface",
               "device": "interface.device", "virtual_machine": "vminterface.virtual_machine"},
        lenient="device virtual_machine"),
    PROVIDER: Resource("circuits/providers", "Provider", _SLUGGED, "name slug circuit_count",
        search="name", counts=_counts("circuit"), reach=_placed("<circuit.<circuittermination.site")),
    CIRCUIT_TYPE: Resource("circuits/circuit-types", "CircuitType", _SLUGGED, "name slug circuit_count",
        counts=_counts("circuit")),
    CIRCUIT: Resource("circuits/circuits", "Circuit", {"cid": "", "commit_rate": None}, "provider cid",
        label="cid", order="provider.name cid", search="cid",
        choices={"status": "active planned provisioning offline deprovisioning decommissioned"},
        links={"provider": PROVIDER, "type": CIRCUIT_TYPE, "tenant": TENANT},
        reach={**_OWNED, **_placed("<circuittermination.site")}),
    TERMINATION: Resource("circuits/circuit-terminations", "CircuitTermination",
        {"term_side": "A", "port_speed": None}, "circuit term_side", label="term_side",
        order="circuit.provider.name circuit.cid term_side", search="circuit.cid",
        links={"circuit": CIRCUIT}, generic="termination",
        reach={**_placed("site"), "provider": "circuit.provider"}, id_only="circuit"),
    CHANGE: Resource("core/object-changes", "ObjectChange",
        {"time": "", "user_name": "", "changed_object_type": "", "changed_object_id": None,
         "object_repr": "", "prechange_data": None, "postchange_data": None},
        "", label="object_repr", order="-id", search="user_name object_repr",
        choices={"action": "create update delete"}),
}
# fmt: on


def model_of(kind: str) -> str:
    return kind.partition(".")[2]


_BY_MODEL = {model_of(kind): kind for kind in RESOURCES}


def destination(kind: str, route: str) -> str:
    """The kind of object that a route ends at."""
    for step in route.partition("|")[0].split("."):
        kind = RESOURCES[kind].links.get(step) or _BY_MODEL[step.lstrip("<")]
    return kind
