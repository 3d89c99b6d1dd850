"""Where on a dial a duel plays, and how far ahead of its results."""

from collections.abc import Sequence

import numpy as np

from ogive.stats.curve import threshold_rate
from ogive.stats.search import Search

_TRIALS_TO_MAKE_UP = 60
_MAX_MAKING_UP = 0.1  # In pass rate.


class PairSearch(Search):
    """Told both players' results, it stays where they pass half between them, and so differ most.

    It spends no pairs on the curve's shape. Of two players with the same threshold, the steeper wins below
    it and loses above, so levels that were too easy are made up for with harder ones, and the reverse.
    """

    def propose(self, in_flight: Sequence[float] = ()) -> float:
        rates = self._summarised().mass @ self._rates
        half = threshold_rate(self._guess)
        surplus = self._passes.total() - half * self._told
        wanted = half - np.clip(surplus / _TRIALS_TO_MAKE_UP, -_MAX_MAKING_UP, _MAX_MAKING_UP)
        return self._levels[int(np.abs(rates - wanted).argmin())]


def max_awaited(counted: int, concurrency: int) -> int:
    """How far play may run ahead of the pairs counted. What is ahead at the verdict was paid for in vain."""
    return min(2 * concurrency, 2 + counted // 2)
