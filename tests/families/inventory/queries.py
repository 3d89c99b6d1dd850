"""Queries that probe the API: its known quirks, and a use of each filter with values from the data."""

from urllib.parse import parse_qsl

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.schema import RESOURCES

_QUIRKS = {
    schema.DEVICE: """bogus=1 rack=R1 id__in=1 site__name=x name__icontains=x tenant__isnull=true site=nope
        site_id=999 site_id=x status=bogus id=999 id=1,2 id=1&id=2 has_primary_ip=maybe tenant__empty=true
        tenant_id__empty=true tenant=null tenant_id=null&tenant_id=1 rack_id=null tenant_id__n=null name=null
        serial=null serial__empty=true position__empty=true position__gt=9 name__ic=SW&name__ic=RT
        status__n=active&status__n=planned tenant_id__n=1 limit=0 limit=-1 limit=x limit=7&offset=7
        limit=7&offset=9999 limit=3&start=10 ordering=-name ordering=bogus ordering=-id tag=x q=-sw q=10.
        has_primary_ip=0 has_primary_ip=False has_primary_ip=3 serial__empty=1
        fields=name,bogus,site.name role=router&status=active""",
    schema.PREFIX: """within=10.0.0.0/8 within=nonsense contains=nonsense mask_length__gte=25 family=4
        family=6 vlan_id=null q=10.""",
    schema.ADDRESS: "parent=10.0.0.0/8 parent=nonsense device=nope device_id=9999 mask_length=32 q=100.",
    schema.CABLE: "unterminated=true device=nope site=nope",
    schema.VM: "ordering=-memory,name vcpus__gte=8",
}
_FLAGS = [
    "has_primary_ip",
    "interfaces",
    "power_ports",
    "cabled",
    "occupied",
    "connected",
    "unterminated",
    "assigned",
    "assigned_to_interface",
]
QUIRKS = [(kind, parse_qsl(text)) for kind, texts in _QUIRKS.items() for text in texts.split()]


def sample_queries(embedded, kind, names, random):
    """Every plain filter, and a sample of those with a lookup."""
    with_lookups = [name for name in names if "__" in name]
    chosen = [name for name in names if "__" not in name] + random.sample(with_lookups, 12)
    records = list(embedded.tables[kind].values())
    fullest = sorted(records, key=lambda record: sum(value is None for value in record.data.values()))
    return [[(name, _value(random.choice(fullest[:20]), name, random))] for name in chosen]


def _value(record, parameter, random):
    name, _, lookup = parameter.partition("__")
    spec, relation = RESOURCES[record.kind], name.removesuffix("_id")
    route = spec.reach.get(relation) or (relation if relation in spec.links else None)
    if route and (targets := record.follow(route)):
        data = targets[0].data
        natural = data.get("slug") or data.get("rd") or data[RESOURCES[targets[0].kind].label]
        return str(targets[0].id if name.endswith("_id") else natural)
    label = record.data[spec.label]
    if name in ("within", "within_include", "parent", "q"):
        return label.partition("/")[0] + ("" if name == "q" else "/16")
    value = label if name == "contains" else record.read(name)
    if lookup == "empty" or isinstance(value, bool) or name in _FLAGS:
        return random.choice(("true", "false"))
    return "1" if value in (None, "") else str(value)
