"""Generates what runs on a site's hardware: addressing, virtual machines and circuits, with their defects."""

from ogive.families.inventory.estate.builder import Builder, Draft, generic_link
from ogive.families.inventory.estate.catalogue import Catalogue, IslandDraft
from ogive.families.inventory.estate.hardware import SiteHardware
from ogive.families.inventory.netbox import schema

_PURPOSES = ("users", "voice", "guests", "storage", "cameras", "printers", "backup", "lab")
_WORKLOADS = ("web", "db", "cache", "queue", "build", "mail", "dns", "logs")
_PREFIX_DEFECTS = ("duplicate-prefix", "nested-prefix", "unused-vlan", None)
_RATES = (10, 20, 50, 100, 150, 200, 300, 500, 1000, 2000, 10000)


class SiteServices:
    def __init__(
        self, build: Builder, catalogue: Catalogue, island: IslandDraft, hardware: SiteHardware, block: int
    ) -> None:
        """`block` is the second octet of the site's addresses."""
        self._build, self._random, self._catalogue = build, build.random, catalogue
        self._hardware, self._site, self._tenant = hardware, hardware.site, island.tenant
        self._owned = {"tenant": island.tenant, "vrf": island.vrf}
        self._block = block
        self._subnets = [f"10.{block}.{third}" for third in self._random.sample(range(1, 250), 12)]
        self._vids = self._random.sample(range(10, 4000), 12)
        self._hosts = self._random.sample(range(2, 250), 120)

    def add(self) -> None:
        self._prefix(f"10.{self._block}.0.0/16", status="container")
        management, servers = self._subnet("mgmt"), self._subnet("servers")
        self._add_spare_subnets()
        self._address_devices(management)
        self._add_clusters(servers)
        self._add_circuits()

    def _prefix(self, prefix: str, status: str = "active", vlan: Draft | None = None) -> None:
        scope = generic_link("scope", self._site)
        self._build.add(schema.PREFIX, prefix=prefix, status=status, vlan=vlan, **scope, **self._owned)

    def _vlan(self, purpose: str, status: str) -> Draft:
        name, vid = f"{self._site['slug']}-{purpose}", self._vids.pop()
        return self._build.add(
            schema.VLAN, name=name, vid=vid, status=status, site=self._site, tenant=self._tenant
        )

    def _subnet(self, purpose: str, status: str = "active") -> str:
        subnet = self._subnets.pop()
        self._prefix(f"{subnet}.0/24", status, self._vlan(purpose, status))
        return subnet

    def _address(self, subnet: str, mask: int = 24, port: Draft | None = None) -> Draft:
        holder = generic_link("assigned_object", port) if port else {"status": "reserved"}
        address = f"{subnet}.{self._hosts.pop()}/{mask}"
        return self._build.add(schema.ADDRESS, address=address, **holder, **self._owned)

    def _add_spare_subnets(self) -> None:
        build, purposes = self._build, self._random.sample(_PURPOSES, len(_PURPOSES))
        statuses = self._random.choices(("active", "active", "deprecated"), k=self._random.randint(2, 3))
        subnets = [self._subnet(purposes.pop(), status) for status in statuses]
        for subnet in subnets:
            for _ in range(self._random.randint(0, 3)):
                self._address(subnet)
        for _ in range(self._random.randint(0, 2)):  # Without a prefix, but not meant to have one yet.
            self._vlan(purposes.pop(), "reserved")
        defect = build.cycle("prefix defect", _PREFIX_DEFECTS)
        for subnet in build.pick_up_to(subnets, 2):
            if defect == "duplicate-prefix":
                self._prefix(f"{subnet}.0/24")
            elif defect == "nested-prefix":
                self._prefix(f"{subnet}.252/30")
            elif defect == "unused-vlan":
                self._vlan(purposes.pop(), "active")

    def _address_devices(self, subnet: str) -> None:
        build, hardware = self._build, self._hardware
        unaddressed = {device["id"] for device in hardware.unaddressed}
        devices = [device for device in hardware.devices if device["id"] not in unaddressed]
        defect = build.cycle("address defect", ("address-outside-prefix", "mask-mismatch", None))
        faulty = [device["id"] for device in build.pick_up_to(devices, 3)]
        for device in devices:
            port = build.add(schema.INTERFACE, device=device, name="mgmt0", type="1000base-t", mgmt_only=True)
            where, mask = subnet, 24
            if device["id"] in faulty and defect == "address-outside-prefix":
                where = subnet.replace("10.", "100.", 1)
            elif device["id"] in faulty and defect == "mask-mismatch":
                mask = self._random.choice((16, 22, 23))
            build.update(device, primary_ip4=self._address(where, mask, port))
        # A loopback has a mask of its own and lies in the container alone, which is as it should be.
        router = next(device for device in hardware.devices if device["role"] is self._catalogue.roles["rt"])
        loopback = build.add(schema.INTERFACE, device=router, name="lo0", type="virtual")
        self._address(self._subnets.pop(), 32, loopback)

    def _cluster(self, status: str) -> Draft:
        return self._build.add(
            schema.CLUSTER,
            name=self._build.numbered("cluster-", 4),
            type=self._random.choice(self._catalogue.cluster_types),
            status=status,
            tenant=self._tenant,
            **generic_link("scope", self._site),
        )

    def _add_clusters(self, subnet: str) -> None:
        build = self._build
        empty_status = build.cycle("empty cluster", ("active", "planned", None, None))
        if empty_status:
            self._cluster(empty_status)
        cluster, hosts = self._cluster("active"), self._hardware.servers
        for host in hosts:
            host["cluster"] = cluster
        machines = [self._machine(cluster, hosts) for _ in range(self._random.randint(4, 9))]
        defect = build.cycle("machine defect", ("no-primary-ip", "no-tenant", None))
        active_ids = [machine["id"] for machine in machines if machine["status"] == "active"]
        faulty = build.pick_up_to(active_ids, 2)
        for machine in machines:
            if machine["id"] in faulty and defect == "no-tenant":
                machine["tenant"] = None
            if machine["id"] in faulty and defect == "no-primary-ip":
                continue
            if machine["status"] != "planned":
                port = build.add(schema.VM_INTERFACE, virtual_machine=machine, name="eth0")
                build.update(machine, primary_ip4=self._address(subnet, port=port))

    def _machine(self, cluster: Draft, hosts: list[Draft]) -> Draft:
        choice = self._random.choice
        return self._build.add(
            schema.VM,
            name=self._build.numbered(f"{choice(_WORKLOADS)}-", 4),
            site=self._site,
            cluster=cluster,
            device=choice(hosts),
            tenant=self._tenant,
            platform=choice(self._catalogue.server_systems),
            status=choice(("offline", "planned", "staged")) if self._build.chance(0.25) else "active",
            vcpus=float(choice((1, 2, 4, 6, 8, 12, 16))),
            memory=1024 * self._random.randint(1, 64),
            disk=10_000 * self._random.randint(2, 50),
        )

    def _add_circuits(self) -> None:
        build = self._build
        circuits = [self._circuit("active") for _ in range(self._random.randint(1, 3))]
        for _ in range(self._random.randint(0, 2)):
            self._circuit(self._random.choice(("planned", "provisioning", "offline")))
        if build.chance(0.4):  # Retired, and properly disconnected.
            self._circuit("decommissioned", terminated=False)
        defect = build.cycle("circuit defect", ("retired-circuit", "no-tenant", None))
        if defect == "retired-circuit":
            self._circuit("decommissioned")
        elif defect == "no-tenant":
            self._random.choice(circuits)["tenant"] = None

    def _circuit(self, status: str, terminated: bool = True) -> Draft:
        build, choice = self._build, self._random.choice
        circuit = build.add(
            schema.CIRCUIT,
            cid=build.numbered("CID-", 6),
            provider=choice(self._catalogue.providers),
            type=choice(self._catalogue.circuit_types),
            status=status,
            tenant=self._tenant,
            commit_rate=1000 * choice(_RATES),
        )
        if terminated:
            build.add(
                schema.TERMINATION, circuit=circuit, term_side="A", **generic_link("termination", self._site)
            )
        return circuit
