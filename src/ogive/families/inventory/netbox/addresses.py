"""IP addresses and prefixes, held as text."""

from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network


@cache
def network_of(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text, strict=False)


def inside(inner: str, outer: str) -> bool:
    """Whether one prefix, or a bare address, lies within another prefix or equals it."""
    small, large = network_of(inner), network_of(outer)
    return small.version == large.version and small.prefixlen >= large.prefixlen and small[0] in large


def host_of(address: str) -> str:
    return address.partition("/")[0]


def mask_length(text: str) -> int:
    return network_of(text).prefixlen
