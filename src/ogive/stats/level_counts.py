"""Passes and trials, counted by level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogive.core.errors import UsageError
from ogive.stats.dial_range import DialRange, Floats

_MAX_LEVELS = 128


def sums(groups: ArrayLike, values: Floats) -> Floats:
    """The total of the values in each group, where groups are numbered from 0."""
    return np.bincount(np.asarray(groups), values).astype(np.float64)


def renumbered(groups: ArrayLike) -> NDArray[np.intp]:
    """Each row's group as a number from 0, with no gaps and in the same order."""
    given = np.asarray(groups)
    if given.dtype.kind == "i" and given.size and 0 <= given.min() <= given.max() < 4 * given.size:
        numbers: NDArray[np.intp] = (np.cumsum(np.bincount(given) > 0) - 1)[given]  # Faster than sorting.
        return numbers
    return np.unique(given, return_inverse=True)[1]


@dataclass(frozen=True)
class LevelCounts:
    """Distinct levels in rising order, each with at least some trials. Counts may be fractions."""

    levels: Floats
    positions: Floats
    passes: Floats
    trials: Floats

    @classmethod
    def of(cls, dial: DialRange, levels: ArrayLike, passes: ArrayLike, trials: ArrayLike) -> "LevelCounts":
        at, won, played = (np.asarray(column, dtype=np.float64) for column in (levels, passes, trials))
        if not at.shape == won.shape == played.shape:
            raise UsageError("Levels, passes and trials differ in length. Give one of each for every row.")
        if not np.all((won >= 0) & (won <= played) & np.isfinite(played)):
            raise UsageError("A count is impossible. Give passes from 0 up to the number of trials.")
        if at.size:
            dial.check(float(at.min()))
            dial.check(float(at.max()))
        kept = played > 0
        distinct, row = np.unique(at[kept], return_inverse=True)
        return cls(distinct, dial.position(distinct), sums(row, won[kept]), sums(row, played[kept]))

    @property
    def failures(self) -> Floats:
        return self.trials - self.passes

    def pooled(self) -> "LevelCounts":
        """Close neighbours pooled, to bound a fit's cost. Pools are narrowest where trials are dense."""
        return self if self.levels.size <= _MAX_LEVELS else self._pools

    @cached_property
    def _pools(self) -> "LevelCounts":
        by_trials = np.cumsum(self.trials) / self.trials.sum()
        by_place = (self.positions - self.positions[0]) / np.ptp(self.positions)
        pool = renumbered(((by_trials + by_place) * _MAX_LEVELS / 2).astype(np.intp))
        trials = sums(pool, self.trials)
        return LevelCounts(
            sums(pool, self.levels * self.trials) / trials,
            sums(pool, self.positions * self.trials) / trials,
            sums(pool, self.passes),
            trials,
        )

    def spread(self) -> float:
        """The sum of the trials' squared distances from their mean position."""
        return float(self.trials @ (self.positions - np.average(self.positions, weights=self.trials)) ** 2)

    def trend(self) -> float:
        """The Cochran-Armitage z of the pass rate against position: negative where it falls."""
        if self.levels.size < 2:
            return 0.0
        centred = self.positions - np.average(self.positions, weights=self.trials)
        rate = self.passes.sum() / self.trials.sum()
        variance = rate * (1 - rate) * self.spread()
        return float(self.passes @ centred / np.sqrt(variance)) if variance > 0 else 0.0
