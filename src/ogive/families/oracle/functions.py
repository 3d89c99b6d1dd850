"""The steps that hidden functions are made of, and all the functions that fit some observations."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import permutations
from random import Random
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SIZE = 100  # Inputs and every intermediate value run from 0 to SIZE - 1.

_Tables = NDArray[np.uint8]  # A function in each row, with its value for each input.
_SAMPLE = 300  # Candidates to look at when choosing a query.


class Menu(NamedTuple):
    """The constants that one case's steps may use. The prompt lists them in this order."""

    addends: tuple[int, ...]
    factors: tuple[int, ...]
    parity_addends: tuple[int, ...]
    cuts: tuple[int, ...]
    cut_addends: tuple[int, ...]
    by_remainder: tuple[int, ...]
    by_third: tuple[int, ...]

    @classmethod
    def draw(cls, random: Random) -> Self:
        def some(choices: Sequence[int], count: int) -> tuple[int, ...]:
            return tuple(sorted(random.sample(choices, count)))

        return cls(
            some(range(1, 20), 8),
            some((2, 3, 7, 9), 3),
            some(range(5, 40), 3),
            some(range(25, 80, 5), 3),
            some(range(5, 40), 2),
            some(range(25), 3),
            some(range(25), 3),
        )

    def steps(self) -> dict[str, list[int]]:
        """Each step's name, with its value for every input."""
        v = np.arange(SIZE)
        tables = {"99 - v": SIZE - 1 - v, "halve": v // 2}
        tables |= {f"add {k}": v + k for k in self.addends}
        tables |= {f"multiply by {k}": v * k for k in self.factors}
        for k in self.parity_addends:
            tables |= {f"if even add {k}": v + k * (v % 2 == 0), f"if odd add {k}": v + k * (v % 2)}
        for cut, k in ((cut, k) for cut in self.cuts for k in self.cut_addends):
            tables |= {
                f"if below {cut} add {k}": v + k * (v < cut),
                f"if at least {cut} add {k}": v + k * (v >= cut),
            }
        for name, entries, place in (
            ("v mod 3", self.by_remainder, v % 3),
            ("v div 34", self.by_third, v // 34),
        ):
            tables |= {f"add {list(t)}[{name}]": v + np.array(t)[place] for t in permutations(entries)}
        return {name: (table % SIZE).tolist() for name, table in tables.items()}

    def compose(self, names: Iterable[str]) -> list[int]:
        steps, values = self.steps(), list(range(SIZE))
        for name in names:
            values = [steps[name][value] for value in values]
        return values


class Candidates:
    """Every sequence of `depth` steps that agrees with what has been observed, held as two halves."""

    def __init__(self, menu: Menu, depth: int) -> None:
        self._heads, self._tails = _sequences(menu, depth // 2), _sequences(menu, depth - depth // 2)
        self._pairs: tuple[NDArray[np.intp], NDArray[np.intp]] | None = None  # None while all remain.

    def __len__(self) -> int:
        return len(self._heads) * len(self._tails) if self._pairs is None else len(self._pairs[0])

    @property
    def bits(self) -> float:
        return math.log2(len(self))

    def observe(self, x: int, y: int) -> None:
        if self._pairs is not None:
            kept = self._values(x) == y
            self._pairs = self._pairs[0][kept], self._pairs[1][kept]
            return
        # The halves meet on the value between them, which spares listing every sequence.
        tails_from = [np.flatnonzero(column) for column in (self._tails == y).T]
        tails = [tails_from[middle] for middle in self._heads[:, x]]
        self._pairs = np.repeat(np.arange(len(tails)), list(map(len, tails))), np.concatenate(tails)

    def settled(self, inputs: Iterable[int]) -> dict[int, int]:
        """The inputs on which all the candidates agree, with that value."""
        if self._pairs is None or not len(self):
            return {}
        return {x: int(values[0]) for x in inputs if ((values := self._values(x)) == values[0]).all()}

    def best_query(self, allowed: Sequence[int]) -> int:
        """The input that splits the candidates into the smallest groups."""
        if self._pairs is None:
            return allowed[len(allowed) // 2]
        stride = -(-len(self) // _SAMPLE)
        return min(allowed, key=lambda x: int((np.bincount(self._values(x, stride)) ** 2).sum()))

    def _values(self, x: int, stride: int = 1) -> _Tables:
        assert self._pairs is not None
        heads, tails = (half[::stride] for half in self._pairs)
        values: _Tables = self._tails[tails, self._heads[heads, x]]
        return values


def queries_to_settle(
    menu: Menu, depth: int, ask: Callable[[int], int], held_out: Sequence[int], most: int
) -> int | None:
    """How many queries a player needs who knows only the prompt, or None if `most` are too few."""
    candidates, allowed = Candidates(menu, depth), queryable(held_out)
    for used in range(1, most + 1):
        x = candidates.best_query(allowed)
        candidates.observe(x, ask(x))
        if len(candidates.settled(held_out)) == len(held_out):
            return used
    return None


def fits_fewer_steps(menu: Menu, depth: int, values: Sequence[int], held_out: Sequence[int]) -> bool:
    """Whether a shallower function would predict the same."""
    for shallower in range(depth):
        candidates = Candidates(menu, shallower)
        for x in held_out:
            candidates.observe(x, values[x])
        if len(candidates):
            return True
    return False


def queryable(held_out: Sequence[int]) -> list[int]:
    return [x for x in range(SIZE) if x not in held_out]


@lru_cache(maxsize=8)
def _sequences(menu: Menu, length: int) -> _Tables:
    if length == 0:
        return np.arange(SIZE, dtype=np.uint8)[None]
    steps = np.array(list(menu.steps().values()), dtype=np.uint8)
    return steps[:, _sequences(menu, length - 1)].reshape(-1, SIZE)
