"""Where a pass rate crosses a given rate, from the counts alone and with no curve."""

import numpy as np

from ogive.stats.level_counts import LevelCounts

_Z = 2.0  # A little over the usual 1.96 would do for one run of levels, and several are tried.


def bracket(counts: LevelCounts, rate: float) -> tuple[float, float]:
    """Positions between which the crossing lies. An end is infinite where the counts do not show it.

    The crossing is above a level if the player clearly beats `rate` on some run of levels that starts there,
    and below one likewise. A rate that crosses several times gets a bracket around them all.
    """
    surplus = np.concatenate(([0], np.cumsum(counts.passes - rate * counts.trials)))
    trials = np.concatenate(([0], np.cumsum(counts.trials)))
    # A row for each first level of a run, and a column for each last.
    in_run = trials[None, 1:] - trials[:-1, None]
    spread = np.sqrt(np.where(in_run > 0, in_run, np.inf) * rate * (1 - rate))
    z = (surplus[None, 1:] - surplus[:-1, None]) / spread
    low = counts.positions[(z > _Z).any(axis=1)].max(initial=-np.inf)
    high = counts.positions[(z < -_Z).any(axis=0)].min(initial=np.inf)
    return float(min(low, high)), float(max(low, high))


def best_gap(counts: LevelCounts, rate: float) -> tuple[float, float]:
    """The positions between which a monotone fit crosses `rate`. Past the levels, one is infinite."""
    surplus = np.concatenate(([0], np.cumsum(counts.passes - rate * counts.trials)))
    positions, best = np.concatenate(([-np.inf], counts.positions, [np.inf])), surplus.argmax()
    return float(positions[best]), float(positions[best + 1])
