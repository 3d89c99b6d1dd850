"""Version 1 of `oracle`, for the studies that began with it: 43 steps, depths 1 to 5, and 15 queries."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import permutations, product
from random import Random
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ogive.core.cases import Case, Dial, Draw
from ogive.core.family import Design
from ogive.core.text import counted
from ogive.families.oracle.all_versions import OracleBase, build_case
from ogive.families.oracle.candidate_chains import SAMPLE_SIZE, Tables, all_tables
from ogive.families.oracle.messages import write_instructions
from ogive.families.oracle.reference_search import SIZE, Candidates, OracleTask, compose

_BUDGET = 15
_MIN_DISTINCT_VALUES = 8  # With fewer, the predictions could be guessed.

_PROMPT = """\
A hidden function f takes a whole number from 0 to 99. It starts with v equal to that number, applies \
{steps} in order, and gives v. After every step v is reduced modulo 100. Each step is one of these, and \
may be used again, with other constants or another order of its table:

- Replace v by 99 - v.
- Halve v, rounding down.
- Add K, with K in {{{0}}}.
- Multiply by K, with K in {{{1}}}.
- If v is even, add K; or if v is odd, add K. K is in {{{2}}}.
- If v is below C, add K; or if v is at least C, add K. C is in {{{3}}} and K is in {{{4}}}.
- Add T[v mod 3], where the table T holds {{{5}}} in a hidden order.
- Add T[0] if v is 0 to 33, T[1] if 34 to 67 and T[2] if 68 to 99, where T holds {{{6}}} \
in a hidden order.

{instructions}"""

_LIST = re.compile(r"\{([\d, ]+)\}")


class OracleV1(OracleBase):
    version = 1
    summary = "Query a hidden function 15 times, then predict it at 10 other inputs."
    dial = Dial("depth", 1, 5)
    design = Design(multi_turn=True, harder="Try -f clone, which hides more.", easier="Try -f arithmetic.")
    baseline_depths = (1, 2, 4)

    def generate(self, draw: Draw) -> Case:
        random, depth = draw.random(), int(draw.level)
        menu = Menu.draw(random)
        tables = menu.steps()
        needed = None
        while needed is None:
            steps = random.choices(list(tables), k=depth)
            values = compose(tables[step] for step in steps)
            task = OracleTask.draw(partial(_ListedChains, menu), depth, random)
            if len({values[x] for x in task.held_out}) >= _MIN_DISTINCT_VALUES:
                needed = task.queries_needed(values, _BUDGET)
        prompt = _PROMPT.format(
            *(", ".join(map(str, constants)) for constants in menu),
            steps=counted(depth, "step"),
            instructions=write_instructions(task.held_out, _BUDGET),
        )
        return build_case(prompt, steps, values, task.held_out, needed)

    def read_chains(self, prompt: str) -> Callable[[int], Candidates]:
        *constants, _held_out = (tuple(map(int, found.split(","))) for found in _LIST.findall(prompt))
        return partial(_ListedChains, Menu(*constants))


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
            tables[f"if even add {k}"] = np.where(v % 2 == 0, v + k, v)
            tables[f"if odd add {k}"] = np.where(v % 2 == 1, v + k, v)
        for cut, k in product(self.cuts, self.cut_addends):
            tables[f"if below {cut} add {k}"] = np.where(v < cut, v + k, v)
            tables[f"if at least {cut} add {k}"] = np.where(v >= cut, v + k, v)
        tables |= {f"add {list(t)}[v mod 3]": v + np.take(t, v % 3) for t in permutations(self.by_remainder)}
        tables |= {f"add {list(t)}[v div 34]": v + np.take(t, v // 34) for t in permutations(self.by_third)}
        return {name: (table % SIZE).tolist() for name, table in tables.items()}


class _ListedChains:
    """The `Candidates` of a menu whose steps need not be one-to-one: a list of pairs of halves."""

    def __init__(self, menu: Menu, depth: int) -> None:
        self._heads, self._tails = _sequences(menu, depth // 2), _sequences(menu, depth - depth // 2)
        self._pairs: tuple[NDArray[np.intp], NDArray[np.intp]] | None = None  # None while all remain.

    @property
    def count(self) -> int:
        if self._pairs is None:
            return len(self._heads) * len(self._tails)
        return len(self._pairs[0])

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
        if self._pairs is None or not self.count:
            return {}
        columns = ((x, self._values(x)) for x in inputs)
        return {x: int(values[0]) for x, values in columns if (values == values[0]).all()}

    def best_query(self, allowed: Sequence[int]) -> int:
        if self._pairs is None:
            return allowed[len(allowed) // 2]
        stride = math.ceil(self.count / SAMPLE_SIZE)
        return min(allowed, key=lambda x: int((np.bincount(self._values(x, stride)) ** 2).sum()))

    def _values(self, x: int, stride: int = 1) -> Tables:
        assert self._pairs is not None
        heads, tails = (half[::stride] for half in self._pairs)
        values: Tables = self._tails[tails, self._heads[heads, x]]
        return values


@lru_cache(maxsize=8)
def _sequences(menu: Menu, length: int) -> Tables:
    return all_tables(np.array(list(menu.steps().values()), dtype=np.uint8), length)
