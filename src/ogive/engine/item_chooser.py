"""The order in which a family's listed cases are played, and the way to choose them otherwise."""

import hashlib
from collections.abc import Sequence
from typing import Protocol

from ogive.core.cases import Item, keyed_seed
from ogive.core.family import Family


class ItemChooser(Protocol):
    """Picks a row's listed cases one at a time. On a resume it is first told the stored results."""

    @property
    def done(self) -> bool:
        """Whether it has learnt enough, so that the row is finished."""

    def choose(self, unasked: Sequence[Item], in_flight: Sequence[Item]) -> Item | None:
        """One of `unasked`, which is in playing order and not empty. None waits for those in flight."""

    def tell(self, item: Item, score: float) -> None:
        """The result of an item's first scored play. Its repeats are not told."""

    def max_in_flight(self, scored: int) -> float: ...


def in_playing_order(family: Family, items: Sequence[Item], seed: str) -> list[Item]:
    """As listed, or shuffled so that adding, removing or moving some leaves the order of the others."""
    if not family.design.shuffled:
        return list(items)
    key = keyed_seed(seed, "order").to_bytes(16)

    def place(item: Item) -> bytes:
        return hashlib.blake2b(item.name.encode(errors="replace"), key=key, digest_size=8).digest()

    return sorted(items, key=place)
