"""What all of an estate's islands draw on: regions, hardware, software and carriers."""

from dataclasses import dataclass

from ogive.families.inventory.estate.builder import Builder, Draft, slug_of
from ogive.families.inventory.netbox import schema

# Each role's name, by the code in its devices' names, with the heights that its models come in.
_ROLES = {
    "rt": ("Router", (1, 2)),
    "fw": ("Firewall", (1, 2)),
    "core": ("Core Switch", (2, 4)),
    "sw": ("Access Switch", (1, 1)),
    "srv": ("Server", (1, 2, 4)),
    "pdu": ("PDU", (1, 2)),
}


@dataclass(frozen=True)
class Catalogue:
    regions: list[Draft]
    roles: dict[str, Draft]
    models: dict[str, list[Draft]]
    network_systems: list[Draft]
    server_systems: list[Draft]
    cluster_types: list[Draft]
    providers: list[Draft]
    circuit_types: list[Draft]


@dataclass(frozen=True)
class IslandDraft:
    tenant: Draft
    vrf: Draft
    neighbours: list[Draft]  # Tenants that may keep a device at its sites.


def build_catalogue(build: Builder) -> Catalogue:
    def named(kind: str, *names: str) -> list[Draft]:
        return [build.add_named(kind, name) for name in names]

    def invented(kind: str, *endings: str) -> list[Draft]:
        return named(kind, *(f"{build.unique_word()} {ending}" for ending in endings))

    makers = invented(schema.MANUFACTURER, "Systems", "Networks", "Electric", "Computing")
    return Catalogue(
        regions=invented(schema.REGION, "Coast", "Valley", "Uplands"),
        roles={code: build.add_named(schema.ROLE, name) for code, (name, _) in _ROLES.items()},
        models={
            code: [_model(build, makers, height) for height in heights]
            for code, (_, heights) in _ROLES.items()
        },
        network_systems=invented(schema.PLATFORM, "OS", "NOS"),
        server_systems=invented(schema.PLATFORM, "Linux", "BSD", "Unix"),
        cluster_types=invented(schema.CLUSTER_TYPE, "Hypervisor", "Cloud", "Stack"),
        providers=invented(schema.PROVIDER, "Telecom", "Fibre", "Carrier", "Transit"),
        circuit_types=named(schema.CIRCUIT_TYPE, "Internet Access", "MPLS", "Dark Fibre"),
    )


def _model(build: Builder, makers: list[Draft], height: int) -> Draft:
    model = build.numbered(f"{build.random.choice('AKNQTX')}{build.random.choice('DRSV')}-", 4)
    maker = build.cycle("maker", makers)
    return build.add(
        schema.DEVICE_TYPE, model=model, slug=slug_of(model), manufacturer=maker, u_height=float(height)
    )
