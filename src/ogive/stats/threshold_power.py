"""How many trials two searches need to show that their thresholds differ."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ogive.stats.power import MAX_ITEMS, USUAL_POWER, smallest_that_holds

MIN_TRIALS = 50  # With fewer, an interval is too often open for any formula.
# How much wider a real search's interval is than the Cramér-Rao bound: for ever, and while it is still
# finding the threshold. Both are fitted to simulated runs.
_LASTING_LOSS, _EARLY_LOSS = 1.15, 6.5
_NORMAL = NormalDist()


@dataclass(frozen=True)
class ThresholdTest:
    """A two-sided comparison of two adaptive rows. Changes are in levels, or log units on a log dial."""

    sharpness: float
    guess: float = 0.0
    alpha: float = 0.05
    power: float = USUAL_POWER

    def chance(self, trials: int, change: float) -> float:
        """Of finding a true change of this size, with so many trials on each side."""
        return _NORMAL.cdf(change / self._error(trials) + _NORMAL.inv_cdf(self.alpha / 2))

    def trials_needed(self, change: float) -> int | None:
        """On each side, or None if that is over a billion."""
        if self.chance(MAX_ITEMS, change) < self.power:
            return None
        return smallest_that_holds(lambda n: self.chance(n, change) >= self.power, MIN_TRIALS - 1, MAX_ITEMS)

    def detectable(self, trials: int) -> float:
        deviates = _NORMAL.inv_cdf(self.power) - _NORMAL.inv_cdf(self.alpha / 2)
        return max(deviates, 0.0) * self._error(trials)

    def _error(self, trials: int) -> float:
        """The standard error of the difference."""
        bound = 2 / self.sharpness * math.sqrt((1 + self.guess) / (1 - self.guess) / trials)
        return math.sqrt(2) * bound * (_LASTING_LOSS + _EARLY_LOSS / math.sqrt(trials))
