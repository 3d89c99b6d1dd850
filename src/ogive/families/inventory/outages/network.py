"""The devices in service and the links between them, and random networks of that kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from random import Random
from typing import Self, TypeAlias

from ogive.core.moves import Json

Link: TypeAlias = tuple[str, str]

LINKS_TO_EACH_COLOUR = 3  # At each switch of a balanced mesh.
_SWAPS_PER_LINK = 30


@dataclass(frozen=True)
class Network:
    """Devices by name. All is kept sorted, so that no order tells how the network was made."""

    devices: tuple[str, ...]
    links: tuple[Link, ...]
    alarms: Mapping[str, int] = field(default_factory=dict)  # By switch, where there are servers.

    @classmethod
    def of(cls, devices: Iterable[str], links: Iterable[Sequence[str]], alarms: Mapping[str, int]) -> Self:
        pairs = {(min(link), max(link)) for link in links}
        return cls(tuple(sorted(devices)), tuple(sorted(pairs)), dict(sorted(alarms.items())))

    def to_json(self) -> Json:
        """The arguments of `of`."""
        return {"devices": list(self.devices), "links": list(map(list, self.links)), "alarms": self.alarms}

    @cached_property
    def neighbours(self) -> dict[str, list[str]]:
        neighbours: dict[str, list[str]] = {device: [] for device in self.devices}
        for one, other in self.links:
            neighbours[one].append(other)
            neighbours[other].append(one)
        return neighbours

    @cached_property
    def servers(self) -> tuple[str, ...]:
        return tuple(device for device in self.devices if self.alarms and device not in self.alarms)


def mesh(switches: Sequence[str], random: Random, *, three_colourable: bool) -> list[Link]:
    """A random mesh with five links at each switch. Its colours, if wanted, are the places modulo 3."""
    count = len(switches)
    links = [
        (switches[place], switches[(place + step) % count])
        for place in range(count)
        for step in ((1, 2) if place % 2 else (1, 2, 5))
    ]
    colours = {switch: place % 3 if three_colourable else place for place, switch in enumerate(switches)}
    return rewired(links, random, lambda one, other: colours[one] != colours[other], two_sided=False)


def balanced_mesh(switches: Sequence[str], random: Random) -> list[Link]:
    """A random mesh whose colours are the places modulo 3. A switch has three links to each other colour.

    That is too dense to have colourings by chance, and too even to lead a local search to the planted one.
    """
    links = []
    for ones, others in combinations([switches[colour::3] for colour in range(3)], 2):
        regular = [
            (one, others[(place + step) % len(others)])
            for place, one in enumerate(ones)
            for step in range(LINKS_TO_EACH_COLOUR)
        ]
        links += rewired(regular, random, lambda one, other: True, two_sided=True)
    return links


def rewired(
    links: Sequence[Link], random: Random, allowed: Callable[[str, str], bool], *, two_sided: bool
) -> list[Link]:
    """Swaps the ends of random pairs of links, so that each device keeps its number of links.

    In a `two_sided` network a link's first end is never swapped with another's second.
    """
    links = list(links)
    present = {*links, *((other, one) for one, other in links)}
    for _ in range(_SWAPS_PER_LINK * len(links)):
        first, second = int(random.random() * len(links)), int(random.random() * len(links))
        (a, b), (c, d) = links[first], links[second]
        if not two_sided and random.random() < 0.5:
            c, d = d, c
        is_new = a != d and c != b and (a, d) not in present and (c, b) not in present
        if is_new and allowed(a, d) and allowed(c, b):
            present -= {(a, b), (b, a), (c, d), (d, c)}
            present |= {(a, d), (d, a), (c, b), (b, c)}
            links[first], links[second] = (a, d), (c, b)
    return links
