"""Every template's answer, worked out a second way: from the records, with no tool, filter or plan."""

import re
from collections import Counter
from ipaddress import ip_interface, ip_network

from ogive.families.inventory.netbox.records import replay
from ogive.families.inventory.netbox.schema import RESOURCES, model_of
from ogive.families.inventory.questions import offered_defects
from ogive.families.inventory.templates import recognise


class Thing:
    """A record, with its fields and links as attributes, and `all_<model>` for what points at it."""

    def __init__(self, record, things):
        self.record, self._things = record, things

    def __getattr__(self, name):
        near = [self._things[each] for each in self.record.linked.get(name.replace("all_", "<"), ())]
        if name.startswith("all_") or name.endswith("_terminations"):
            return near
        return near[0] if near else self.record.data.get(name)

    def __str__(self):
        return self.record.data[RESOURCES[self.record.kind].label]

    @property
    def up(self):
        return self.status == "active"


def top(things, amount):
    first, second, *_ = sorted(things, key=amount, reverse=True)
    assert amount(first) > amount(second), "The maximum is not unique."
    return first


def mode(things):
    counts = Counter(thing for thing in things if thing)
    return top(counts, counts.get)


def up(things):
    return [thing for thing in things if thing.up]


def peers(device):
    cables = (cable for port in device.all_interface for cable in port.all_cable)
    return {end.device for cable in cables for end in cable.a_terminations + cable.b_terminations} - {device}


def circuits(site):
    return [end.circuit for end in site.all_circuittermination]


def feeds(site):
    return [feed for panel in site.all_powerpanel for feed in panel.all_powerfeed]


def panels(rack):
    return {feed.power_panel for feed in up(rack.all_powerfeed)} if rack else set()


def addresses(device):
    return [address for port in device.all_interface for address in port.all_ipaddress]


def sites(tenant, region):
    return [site for site in tenant.all_site if site.region is region]


def devices(tenant, region):
    return up(device for site in sites(tenant, region) for device in site.all_device)


def best_prefix(address):
    around = [
        it for it in address.vrf.all_prefix if ip_interface(address.address).ip in ip_network(it.prefix)
    ]
    return max(around, key=lambda it: ip_network(it.prefix).prefixlen, default=None)


def reaches(device, role, avoiding):
    if device in avoiding:
        return False
    return device.role is role or any(reaches(peer, role, avoiding | {device}) for peer in peers(device))


def rate(site, keep):
    return sum(circuit.commit_rate for circuit in up(circuits(site)) if keep(circuit))


def hosted(device, field):
    return sum(getattr(vm, field) for vm in up(device.all_virtualmachine))


def occupants(site):
    return site.all_device + site.all_virtualmachine + circuits(site)


_MODELS = {"role": "devicerole", "vm": "virtualmachine", "address": "ipaddress", "panel": "powerpanel"}
_MODELS |= {"feed": "powerfeed", "vm_platform": "platform", "any_tenant": "tenant"}


class Oracle:
    """Each template has a method of its name. An audit's returns the objects to examine."""

    def __init__(self, history):
        things = {}
        things |= {it: Thing(it, things) for table in replay(history).values() for it in table.values()}
        self.things = [thing for record, thing in things.items() if record.kind != "core.objectchange"]
        self._named = {(model_of(it.record.kind), str(it)): it for it in self.things}
        self._history = [event for event in history if event["kind"] == "dcim.device"]

    def answer(self, question):
        """The answer, and the defect if there is one."""
        template, values = recognise(question)
        arguments = {
            blank: value if blank.endswith("_status") else self._named[_MODELS.get(blank, blank), value]
            for blank, value in values.items()
        }
        found = getattr(self, template.name.replace("-", "_"))(**arguments)
        if template.type == "explanation":
            faults = [
                (kind, it) for it in found for kind in self.defects(it) & set(offered_defects(question))
            ]
            (defect,) = {kind for kind, _ in faults}
            return sorted({str(it) for _, it in faults}), defect
        if template.type == "list":
            return sorted(set(map(str, found))), None
        return str(found) if template.type == "value" else found, None

    def _events(self, device):
        return [event for event in self._history if event["id"] == device.record.id]

    def _past(self, device, field):
        """Oldest first, without the present value."""
        return [it["data"][field] for it in self._events(device) if field in it["data"]][:-1]

    def _first_rack(self, device):
        return self._events(device)[0]["data"]["rack"]

    def defects(self, it):
        found = {"no-tenant": not it.tenant}
        match model_of(it.record.kind):
            case "device":
                found["no-primary-ip"] = it.up and not it.primary_ip4
                found["unracked"] = it.up and not it.rack
                found["naming-violation"] = not re.match(f"{it.site.slug}-", it.name)
                found["duplicate-serial"] = (
                    it.serial and [d.serial for d in it.site.all_device].count(it.serial) > 1
                )
            case "virtualmachine":
                found["no-primary-ip"] = it.up and not it.primary_ip4
            case "cable":
                found["half-terminated-cable"] = len(it.a_terminations + it.b_terminations) == 1
            case "rack":
                found["single-power-feed"] = it.up and len(up(it.all_powerfeed)) == 1
                found["shared-panel"] = it.up and len(up(it.all_powerfeed)) > len(panels(it)) == 1
            case "ipaddress":
                best = best_prefix(it)
                found["address-outside-prefix"] = not best
                found["mask-mismatch"] = (
                    best and best.status != "container" and best.prefix[-2:] != it.address[-2:]
                )
            case "prefix":
                others = [
                    ip_network(p.prefix)
                    for p in it.site.all_prefix
                    if p is not it and p.status != "container"
                ]
                found["duplicate-prefix"] = ip_network(it.prefix) in others
                found["nested-prefix"] = any(
                    ip_network(it.prefix).subnet_of(p) and str(p) != it.prefix for p in others
                )
            case "vlan":
                found["unused-vlan"] = it.up and not it.all_prefix
            case "cluster":
                found["empty-cluster"] = it.up and not it.all_virtualmachine
            case "circuit":
                found["retired-circuit"] = it.status == "decommissioned" and it.all_circuittermination
        return {kind for kind, present in found.items() if present}

    def devices_in_role(self, site, role):
        return sum(d.role is role for d in site.all_device)

    def devices_with_status(self, site, device_status):
        return [d for d in site.all_device if d.status == device_status]

    def device_serial(self, device):
        return device.serial

    def device_maker(self, device, manufacturer):
        return device.device_type.manufacturer is manufacturer

    def rack_audit(self, rack):
        return rack.all_device

    def units_in_rack(self, rack):
        return sum(d.device_type.u_height for d in rack.all_device)

    def neighbours(self, device):
        return peers(device)

    def fullest_rack(self, site):
        return top(site.all_rack, lambda rack: len(rack.all_device))

    def cabled_to_rack(self, device, rack):
        return any(peer.rack is rack for peer in peers(device))

    def site_device_audit(self, site):
        return site.all_device

    def devices_cabled_across_racks(self, site):
        return sum(any(p.rack not in (None, d.rack) for p in peers(d)) for d in up(site.all_device) if d.rack)

    def uncabled_devices(self, role, site):
        return [
            d for d in up(site.all_device) if d.role is role and not any(p.all_cable for p in d.all_interface)
        ]

    def commonest_model(self, tenant, region):
        return mode(d.device_type for d in devices(tenant, region))

    def role_within_two_cables(self, role, device):
        return any(d.role is role for near in peers(device) for d in {near, *peers(near)} - {device})

    def site_plant_audit(self, site):
        return site.all_rack + [
            c for d in site.all_device for p in d.all_interface + d.all_powerport for c in p.all_cable
        ]

    def devices_cut_off(self, device, role):
        return [
            d
            for d in device.site.all_device
            if d is not device and reaches(d, role, set()) and not reaches(d, role, {device})
        ]

    def machines_cut_off(self, device, role):
        return sum(len(up(d.all_virtualmachine)) for d in self.devices_cut_off(device, role))

    def addresses_in_prefix(self, prefix):
        return sum(ip_interface(a.address).ip in ip_network(prefix.prefix) for a in self.things if a.address)

    def vlans_with_status(self, site, vlan_status):
        return [v for v in site.all_vlan if v.status == vlan_status]

    def vlan_of_prefix(self, prefix):
        return prefix.vlan.vid

    def addresses_in_rack(self, rack):
        return sum(len(addresses(d)) for d in rack.all_device)

    def prefixes_by_vlan_status(self, site, vlan_status):
        return [p for p in site.all_prefix if p.vlan and p.vlan.status == vlan_status]

    def holder_of_address(self, address):
        return address.assigned_object.device or address.assigned_object.virtual_machine

    def site_prefix_audit(self, site):
        return site.all_prefix + site.all_vlan

    def unused_vlans(self, tenant, region):
        return sum(not v.all_prefix for s in sites(tenant, region) for v in up(s.all_vlan))

    def devices_outside_prefixes(self, site):
        return [d for d in site.all_device if not all(map(best_prefix, addresses(d)))]

    def vlan_of_host(self, vm):
        return best_prefix(vm.device.primary_ip4).vlan.vid

    def site_address_audit(self, site):
        return [it for d in site.all_device for it in (d, *addresses(d))]

    def badly_addressed_devices(self, tenant, region):
        return sum(not d.primary_ip4 or any(map(self.defects, addresses(d))) for d in devices(tenant, region))

    def cluster_host_audit(self, cluster):
        return [
            it
            for vm in cluster.all_virtualmachine
            for it in (vm.device, vm.device.rack, *addresses(vm.device))
            if it
        ]

    def active_machines(self, cluster):
        return len(up(cluster.all_virtualmachine))

    def machines_on_platform(self, cluster, vm_platform):
        return [vm for vm in cluster.all_virtualmachine if vm.platform is vm_platform]

    def machine_memory(self, vm):
        return vm.memory

    def cluster_audit(self, cluster):
        return cluster.all_virtualmachine

    def cluster_vcpus(self, cluster):
        return sum(vm.vcpus for vm in cluster.all_virtualmachine)

    def machines_on_idle_hosts(self, cluster):
        return [vm for vm in cluster.all_virtualmachine if not vm.device.up]

    def largest_machine(self, cluster):
        return top(cluster.all_virtualmachine, lambda vm: vm.memory)

    def host_maker(self, vm, manufacturer):
        return self.device_maker(vm.device, manufacturer)

    def rack_vcpus(self, rack):
        return sum(hosted(d, "vcpus") for d in up(rack.all_device))

    def unused_hosts(self, cluster):
        return [d for d in cluster.all_device if not up(d.all_virtualmachine)]

    def busiest_host(self, site):
        return top(site.all_device, lambda d: hosted(d, "memory"))

    def site_cluster_audit(self, site):
        return site.all_cluster + site.all_virtualmachine

    def busiest_surviving_rack(self, rack):
        return top(set(rack.site.all_rack) - {rack}, self.rack_vcpus)

    def tenant_devices_with_status(self, tenant, device_status):
        return sum(d.status == device_status for d in tenant.all_device)

    def tenant_sites_in_region(self, tenant, region):
        return sites(tenant, region)

    def tenant_group(self, tenant):
        return tenant.group

    def rack_owner(self, rack, any_tenant):
        return rack.tenant is any_tenant

    def devices_of_site_owner(self, site):
        return sum(d.tenant is site.tenant for d in site.all_device)

    def guest_devices(self, rack):
        return [d for d in rack.all_device if d.tenant and d.tenant is not rack.tenant]

    def tenant_main_site(self, tenant, role):
        return mode(d.site for d in tenant.all_device if d.role is role)

    def sole_occupant(self, site, tenant):
        return {d.tenant for d in site.all_device} == {tenant}

    def unowned_devices(self, tenant):
        return sum(not d.tenant for s in tenant.all_site for d in up(s.all_device))

    def shared_racks(self, tenant, region):
        return [
            r
            for r in tenant.all_rack
            if r.site.region is region and any(d.tenant is not tenant for d in r.all_device)
        ]

    def anything_unowned(self, site):
        return not all(it.tenant for it in occupants(site))

    def least_owned_site(self, tenant, region):
        return top(sites(tenant, region), lambda s: sum(it.tenant is not tenant for it in occupants(s)))

    def site_ownership_audit(self, site):
        return occupants(site) + site.all_cluster + site.all_vlan

    def circuits_from_provider(self, tenant, provider):
        return sum(c.provider is provider for c in tenant.all_circuit)

    def circuits_with_status(self, tenant, circuit_status):
        return [c for c in tenant.all_circuit if c.status == circuit_status]

    def circuit_provider(self, circuit):
        return circuit.provider

    def site_circuit_audit(self, site):
        return circuits(site)

    def site_commit_rate(self, site):
        return sum(c.commit_rate for c in circuits(site))

    def sites_of_provider(self, tenant, provider):
        return [s for s in tenant.all_site if rate(s, lambda c: c.provider is provider)]

    def fastest_circuit(self, site):
        return top(circuits(site), lambda c: c.commit_rate)

    def regional_commit_rate(self, tenant, region):
        return sum(rate(s, bool) for s in sites(tenant, region))

    def sites_on_one_provider(self, tenant, provider):
        return [s for s in tenant.all_site if {c.provider for c in up(circuits(s))} == {provider}]

    def machine_has_two_providers(self, vm):
        return len({c.provider for c in up(circuits(vm.device.site))}) > 1

    def machines_starved(self, provider, tenant):
        return sum(
            len(up(s.all_virtualmachine))
            for s in tenant.all_site
            if 2 * rate(s, lambda c: c.provider is provider) > rate(s, bool)
        )

    def best_connected_site(self, provider, tenant):
        return top(
            tenant.all_site, lambda s: rate(s, lambda c: c.provider is not provider) / len(up(s.all_device))
        )

    def three_phase_feeds(self, site):
        return sum(f.phase == "three-phase" for f in feeds(site))

    def idle_feeds(self, site):
        return [f for f in feeds(site) if not f.up]

    def panel_of_feed(self, feed):
        return feed.power_panel

    def feed_phase(self, feed):
        return feed.phase == "three-phase"

    def panel_amperage(self, panel):
        return sum(f.amperage for f in panel.all_powerfeed)

    def devices_behind_panel(self, panel):
        return [d for f in panel.all_powerfeed for d in f.rack.all_device]

    def rack_has_idle_feed(self, device):
        return any(not f.up for f in device.rack.all_powerfeed)

    def site_power_audit(self, site):
        return site.all_rack

    def devices_gone_dark(self, panel):
        return sum(panels(d.rack) == {panel} for d in up(panel.site.all_device))

    def racks_without_redundancy(self, tenant, region):
        return [r for r in up(tenant.all_rack) if r.site.region is region and len(panels(r)) < 2]

    def strongest_supply(self, device):
        return top(
            up(c.powerfeed for p in device.all_powerport for c in p.all_cable), lambda f: f.amperage
        ).power_panel

    def machines_gone_dark(self, panel):
        return [vm for vm in up(panel.site.all_virtualmachine) if panels(vm.device.rack) == {panel}]

    def cluster_is_resilient(self, cluster):
        return all(vm.device.up and len(panels(vm.device.rack)) > 1 for vm in up(cluster.all_virtualmachine))

    def device_updates(self, device):
        return len(self._events(device)) - 1

    def former_serials(self, device):
        return self._past(device, "serial")

    def former_status(self, device):
        return self._past(device, "status")[-1]

    def status_ever_changed(self, device):
        return bool(self._past(device, "status"))

    def deleted_devices(self, site):
        return sum(it["data"].get("site") == site.record.id for it in self._history) - len(site.all_device)

    def devices_with_new_serials(self, rack):
        return [d for d in rack.all_device if self._past(d, "serial")]

    def former_rack(self, device):
        return next(r for r in device.site.all_rack if r.record.id == self._past(device, "rack")[-1])

    def status_changes(self, tenant, region):
        return sum(len(self._past(d, "status")) for d in devices(tenant, region))

    def recovered_devices(self, site, device_status):
        return [d for d in up(site.all_device) if device_status in self._past(d, "status")]

    def most_replaced_device(self, site):
        return top(site.all_device, lambda d: len(self._past(d, "serial")))

    def host_ever_moved(self, vm):
        return bool(self._past(vm.device, "rack"))

    def rack_before_moves(self, rack):
        return [d for d in rack.site.all_device if self._first_rack(d) == rack.record.id]

    def hosts_once_more_spread(self, cluster):
        return len({self._first_rack(vm.device) for vm in up(cluster.all_virtualmachine)} - {None}) > len(
            {vm.device.rack for vm in up(cluster.all_virtualmachine)} - {None}
        )
