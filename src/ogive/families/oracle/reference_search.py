"""The reference search, which knows only the prompt and the results of its own queries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol, Self

SIZE = 100  # Inputs and every intermediate value run from 0 to SIZE - 1.
_HELD_OUT = 10  # Inputs to predict.


class Candidates(Protocol):
    """Every chain of some depth that agrees with what has been observed."""

    @property
    def count(self) -> int: ...

    def observe(self, x: int, y: int) -> None:
        """Keep the chains that take x to y."""

    def settled(self, inputs: Iterable[int]) -> dict[int, int]:
        """The inputs on which all the chains agree, with that value."""

    def best_query(self, allowed: Sequence[int]) -> int:
        """The input that splits the chains into the smallest groups."""


@dataclass(frozen=True)
class OracleTask:
    """What a prompt states, apart from the budget of queries."""

    chains: Callable[[int], Candidates]  # All the chains of a given depth that the menu allows.
    depth: int
    held_out: list[int]

    @classmethod
    def draw(cls, chains: Callable[[int], Candidates], depth: int, random: Random) -> Self:
        return cls(chains, depth, sorted(random.sample(range(SIZE), _HELD_OUT)))

    def is_settled(self, candidates: Candidates) -> bool:
        return len(candidates.settled(self.held_out)) == len(self.held_out)

    def queries_needed(self, values: Sequence[int], max_queries: int) -> int | None:
        """How many queries the search needs. None if `max_queries` are too few, or a shorter chain fits."""
        if any(self._fits(depth, values) for depth in range(self.depth)):
            return None
        candidates, allowed = self.chains(self.depth), queryable(self.held_out)
        for used in range(1, max_queries + 1):
            x = candidates.best_query(allowed)
            candidates.observe(x, values[x])
            if self.is_settled(candidates):
                return used
        return None

    def _fits(self, depth: int, values: Sequence[int]) -> bool:
        """Whether some chain of this depth makes the same predictions."""
        candidates = self.chains(depth)
        for x in self.held_out:
            candidates.observe(x, values[x])
        return candidates.count > 0


def compose(tables: Iterable[Sequence[int]]) -> list[int]:
    """A chain's value for every input, given each step's."""
    values = list(range(SIZE))
    for table in tables:
        values = [table[value] for value in values]
    return values


def queryable(held_out: Sequence[int]) -> list[int]:
    return [x for x in range(SIZE) if x not in held_out]
