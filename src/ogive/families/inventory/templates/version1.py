"""The wordings of version 1, by template, where version 2 has plainer ones."""

WORDINGS = {
    "units-in-rack": (
        "Going by their device types, how many rack units high are the devices in rack {rack} in all?"
    ),
    "neighbours": ("Which devices at its site have an interface cabled straight to device {device}?"),
    "cabled-to-rack": ("Has device {device} an interface cabled straight to a device in rack {rack}?"),
    "devices-cabled-across-racks": (
        "How many active devices at site {site} have an interface cabled straight to a device in a "
        "different rack? Both devices must be in a rack."
    ),
    "commonest-model": (
        "Which device model (without its manufacturer) is the most common among the active devices at the "
        "sites of tenant {tenant} in region {region}?"
    ),
    "role-within-two-cables": (
        "Can a device with the role {role} be reached from device {device} over one or two interface "
        "cables, not counting that device itself?"
    ),
    "devices-cut-off": (
        "If device {device} were removed, which other devices at its site would lose every path over "
        "interface cables to a device there with the role {role}? Leave out those that have no such path to "
        "lose."
    ),
    "machines-cut-off": (
        "If device {device} were removed, some other devices at its site would lose every path over "
        "interface cables to a device there with the role {role}. How many active virtual machines do those "
        "devices host?"
    ),
    "panel-amperage": ("What is the total amperage of the power feeds from power panel {panel}?"),
    "rack-has-idle-feed": ("Has the rack that holds device {device} a power feed that is not active?"),
    "racks-without-redundancy": (
        "Which active racks of tenant {tenant} in region {region} lack active power feeds from two "
        "different panels?"
    ),
    "site-commit-rate": (
        "What is the total commit rate, in Kbps, of the circuits that terminate at site {site}?"
    ),
    "fastest-circuit": ("Which of the circuits that terminate at site {site} has the highest commit rate?"),
    "sites-on-one-provider": (
        "Which sites of tenant {tenant} have an active circuit from provider {provider}, and none that is "
        "active from any other?"
    ),
    "machine-has-two-providers": (
        "Has the site of the device that hosts virtual machine {vm} active circuits from at least two "
        "providers?"
    ),
    "machines-starved": (
        "If every circuit from provider {provider} failed, some sites of tenant {tenant} would lose more "
        "than half of the commit rate of their active circuits. How many active virtual machines are at "
        "those sites?"
    ),
    "best-connected-site": (
        "If every circuit from provider {provider} failed, which site of tenant {tenant} would be left with "
        "the highest ratio of its active circuits' total commit rate to its number of active devices?"
    ),
    "devices-outside-prefixes": (
        "Which devices at site {site} have, on an interface, an IP address that lies in no prefix of its VRF?"
    ),
    "vlan-of-host": (
        "What is the 802.1Q number (VID) of the VLAN of the most specific prefix that holds the primary IP "
        "address of the host of virtual machine {vm}?"
    ),
    "badly-addressed-devices": (
        "How many active devices at the sites of tenant {tenant} in region {region} either have no primary "
        "IP address, or have an address on an interface that lies in no prefix of its VRF, or whose mask "
        "differs from that of its most specific prefix there, unless that is a container?"
    ),
    "guest-devices": ("Which devices in rack {rack} have a tenant, but not the rack's own?"),
    "tenant-main-site": ("At which site has tenant {tenant} the most devices with the role {role}?"),
    "shared-racks": (
        "Which racks of tenant {tenant} in region {region} hold a device that does not belong to that tenant?"
    ),
    "anything-unowned": (
        "Has site {site} any device, virtual machine or terminating circuit without a tenant?"
    ),
    "least-owned-site": (
        "Which site of tenant {tenant} in region {region} has the most objects that are not that tenant's, "
        "counting devices, virtual machines and terminating circuits, with or without another tenant?"
    ),
    "machine-memory": ("How much memory has virtual machine {vm}, in MB as NetBox records it?"),
    "cluster-vcpus": ("How many vCPUs have the virtual machines in cluster {cluster} in all?"),
    "rack-vcpus": (
        "How many vCPUs in all have the active virtual machines that are hosted on active devices in rack "
        "{rack}?"
    ),
    "busiest-host": (
        "Which device at site {site} hosts the most memory, summed over its active virtual machines?"
    ),
    "device-updates": (
        "How many change-log entries record an update of the object for device {device} itself?"
    ),
    "status-changes": (
        "According to the change log, how many status changes in all have the active devices at the sites "
        "of tenant {tenant} in region {region} been through?"
    ),
    "hosts-once-more-spread": (
        "Suppose that every move of a device between racks in the change log were undone. Would the devices "
        "that host the active virtual machines of cluster {cluster} then be in more racks than they are?"
    ),
}
