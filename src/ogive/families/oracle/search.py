"""The reference search, which knows only the prompt and the results of its own queries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

SIZE = 100  # Inputs and every intermediate value run from 0 to SIZE - 1.
HELD_OUT = 10  # Inputs to predict.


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
    held_out: Sequence[int]

    def is_settled(self, candidates: Candidates) -> bool:
        return len(candidates.settled(self.held_out)) == len(self.held_out)


def queryable(held_out: Sequence[int]) -> list[int]:
    return [x for x in range(SIZE) if x not in held_out]


def queries_to_settle(puzzle: OracleTask, values: Sequence[int], max_queries: int) -> int | None:
    """How many queries the search needs for this function, or None if `max_queries` are too few."""
    candidates, allowed = puzzle.chains(puzzle.depth), queryable(puzzle.held_out)
    for used in range(1, max_queries + 1):
        x = candidates.best_query(allowed)
        candidates.observe(x, values[x])
        if puzzle.is_settled(candidates):
            return used
    return None


def fits_fewer_steps(puzzle: OracleTask, values: Sequence[int]) -> bool:
    """Whether a shorter chain would predict the same."""
    for depth in range(puzzle.depth):
        candidates = puzzle.chains(depth)
        for x in puzzle.held_out:
            candidates.observe(x, values[x])
        if candidates.count:
            return True
    return False
