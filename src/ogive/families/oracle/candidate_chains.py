"""All the chains that fit some observations, counted exactly by meeting in the middle.

A chain is a head followed by a tail. It takes x to y if the head, run forwards from x, and the tail, run
backwards from y, reach the same middle value. So heads and tails are kept in groups that share all their
middle values, and the chains that fit are the pairs within a group. The pairs are never listed.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from random import Random

import numpy as np
from numpy.typing import NDArray

from ogive.families.oracle.reference_search import SIZE
from ogive.families.oracle.steps import ChainStep

Tables = NDArray[np.uint8]  # A function in each row, with its value for each input.
_Numbers = NDArray[np.int64]
SAMPLE_SIZE = 300  # Chains to look at when choosing a query.


class CandidateChains:
    """The `Candidates` of a menu of one-to-one steps."""

    def __init__(self, menu: Sequence[ChainStep], depth: int) -> None:
        steps = np.array([step.values for step in menu], dtype=np.uint8)
        self._forwards = _Sequences(steps, depth // 2)
        self._backwards = _Sequences(_inverses(steps), depth - depth // 2)
        # The numbers of the sequences that remain, sorted by group, and the group of each.
        self._heads = np.arange(self._forwards.count, dtype=np.int64)
        self._tails = np.arange(self._backwards.count, dtype=np.int64)
        self._head_groups = np.zeros_like(self._heads)
        self._tail_groups = np.zeros_like(self._tails)
        self.count = len(self._heads) * len(self._tails)

    def observe(self, x: int, y: int) -> None:
        group_limit = self._forwards.count
        head_middles = self._forwards.apply(self._heads, x)
        tail_middles = self._backwards.apply(self._tails, y)
        heads, head_keys = _sorted_by_key(self._heads, head_middles, self._head_groups, group_limit)
        tails, tail_keys = _sorted_by_key(self._tails, tail_middles, self._tail_groups, group_limit)
        _, tails_per_head = _first_and_count(head_keys, tail_keys)
        first_head, heads_per_tail = _first_and_count(tail_keys, head_keys)
        self._heads = heads[tails_per_head > 0]
        self._tails = tails[heads_per_tail > 0]
        # A group is named by the position of its first head, which keeps the next keys small.
        self._head_groups = np.searchsorted(head_keys, head_keys[tails_per_head > 0])
        self._tail_groups = first_head[heads_per_tail > 0]
        self.count = int(tails_per_head.sum())

    def settled(self, inputs: Iterable[int]) -> dict[int, int]:
        if not self.count:
            return {}
        sample, agreed = self._sample(), {}
        for x in inputs:
            y = int(sample[0, x])
            # The sample only spares the exact check where that would fail.
            if (sample[:, x] == y).all() and self._all_take(x, y):
                agreed[x] = y
        return agreed

    def best_query(self, allowed: Sequence[int]) -> int:
        sample = self._sample()
        return min(allowed, key=lambda x: int((np.bincount(sample[:, x]) ** 2).sum()))

    def _all_take(self, x: int, y: int) -> bool:
        narrowed = copy(self)
        narrowed.observe(x, y)
        return narrowed.count == self.count

    def _sample(self) -> Tables:
        """Some of the chains, or all of a few. The seed is fixed, so that the search repeats itself."""
        ranks = np.array(Random(0).sample(range(self.count), min(self.count, SAMPLE_SIZE)))
        first_tail, tails_per_head = _first_and_count(self._head_groups, self._tail_groups)
        first_rank = np.cumsum(tails_per_head) - tails_per_head
        heads = np.searchsorted(first_rank, ranks, side="right") - 1
        tails = first_tail[heads] + ranks - first_rank[heads]
        head_tables = self._forwards.tables(self._heads[heads])
        tail_tables = _inverses(self._backwards.tables(self._tails[tails]))
        return np.take_along_axis(tail_tables, head_tables, axis=1)


class _Sequences:
    """Every sequence of `length` steps, by number. Each is stored as two halves, to save memory."""

    def __init__(self, steps: Tables, length: int) -> None:
        self._firsts = all_tables(steps, length // 2)
        self._seconds = all_tables(steps, length - length // 2)
        self.count = len(self._firsts) * len(self._seconds)

    def apply(self, numbers: _Numbers, x: int) -> NDArray[np.uint8]:
        firsts, seconds = np.divmod(numbers, len(self._seconds))
        values: NDArray[np.uint8] = self._seconds[seconds, self._firsts[firsts, x]]
        return values

    def tables(self, numbers: _Numbers) -> Tables:
        firsts, seconds = np.divmod(numbers, len(self._seconds))
        return np.take_along_axis(self._seconds[seconds], self._firsts[firsts], axis=1)


def all_tables(steps: Tables, length: int) -> Tables:
    """Every sequence of `length` steps, as one function each."""
    tables: Tables = np.arange(SIZE, dtype=np.uint8).reshape(1, SIZE)
    for _ in range(length):
        tables = steps[:, tables].reshape(-1, SIZE)
    return tables


def _inverses(tables: Tables) -> Tables:
    return np.argsort(tables, axis=1, kind="stable").astype(np.uint8)


def _sorted_by_key(
    numbers: _Numbers, middles: NDArray[np.uint8], groups: _Numbers, group_limit: int
) -> tuple[_Numbers, _Numbers]:
    """The sequences and their keys, where a key stands for a middle value and a group together."""
    # The groups are in order already, so a stable sort by middle value puts the keys in order.
    order = np.argsort(middles, kind="stable")
    keys = middles.astype(np.int64) * group_limit + groups
    return numbers[order], keys[order]


def _first_and_count(keys: _Numbers, among: _Numbers) -> tuple[_Numbers, _Numbers]:
    """Where each of some sorted keys first occurs in a sorted array, and how often."""
    # Early on, millions of sequences share a few keys.
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    distinct, repeats = keys[starts], np.diff(starts, append=keys.size)
    first = np.searchsorted(among, distinct, side="left")
    counts = np.searchsorted(among, distinct, side="right") - first
    return np.repeat(first, repeats), np.repeat(counts, repeats)
