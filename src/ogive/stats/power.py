"""How many items it takes to see a difference, and the smallest difference that so many items can show."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

USUAL_POWER = 0.8
MAX_ITEMS = 10**9
_MAX_ENUMERATED = 20_000  # With more discordant items than this, the normal formula is as good.
_STEPS = 10**6
_NORMAL = NormalDist()


@dataclass(frozen=True)
class PairedTest:
    """A two-sided test on shared items.

    `discordance` is the mean squared difference between the players' scores: for pass or fail, the share of
    items on which they disagree. That is never less than the effect, so it rises to meet a larger one.
    """

    discordance: float
    alpha: float = 0.05
    power: float = USUAL_POWER
    exact: bool = True  # McNemar's exact test on passes and failures, and otherwise the normal formula.
    design_effect: float = 1.0  # How many items in clusters are worth one independent item.

    def chance(self, items: int, effect: float) -> float:
        """The chance of finding a true difference of this size."""
        n = items / self.design_effect
        discordance = max(self.discordance, effect) if self.exact else self.discordance
        if self.exact and n * discordance <= _MAX_ENUMERATED:
            return _mcnemar_power(math.floor(n), discordance, effect, self.alpha)
        variance = discordance - effect**2 if self.exact else discordance
        if variance <= 0:
            return 1.0
        return _NORMAL.cdf(effect * math.sqrt(n / variance) + _NORMAL.inv_cdf(self.alpha / 2))

    def items_needed(self, effect: float) -> int | None:
        """The items needed to find this effect, or None if that is over a billion."""
        enough = 2
        while self.chance(enough, effect) < self.power:
            enough *= 2
            if enough > MAX_ITEMS:
                return None
        return smallest_that_holds(
            lambda items: self.chance(items, effect) >= self.power, enough // 2, enough
        )

    def detectable(self, items: int) -> float | None:
        """The smallest effect that so many items can find, or None if they can find none."""
        if self.chance(items, 1) < self.power:
            return None
        return (
            smallest_that_holds(lambda step: self.chance(items, step / _STEPS) >= self.power, 0, _STEPS)
            / _STEPS
        )


def smallest_that_holds(holds: Callable[[int], bool], too_few: int, enough: int) -> int:
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if holds(middle) else (middle, enough)
    return enough


def _mcnemar_power(n: int, discordance: float, effect: float, alpha: float) -> float:
    """The power of McNemar's exact test, summed over every likely number of discordant items."""
    from scipy.special import bdtr

    reach = 7 * math.sqrt(n * discordance) + 7
    counts = np.arange(max(1, int(n * discordance - reach)), min(n, int(n * discordance + reach)) + 1)
    if not len(counts):
        return 0.0
    likelihood = bdtr(counts, n, discordance) - bdtr(counts - 1, n, discordance)
    losses = _max_losses(counts, alpha)
    found = bdtr(np.maximum(losses, 0), counts, (discordance - effect) / (2 * discordance))
    return float(likelihood @ np.where(losses < 0, 0, found))


def _max_losses(counts: NDArray[np.int_], alpha: float) -> NDArray[np.int_]:
    """For each number of discordant items, the most losses that still leave p under alpha, or -1."""
    from scipy.special import bdtr

    passing, failing = np.full(len(counts), -1), counts.copy()
    while (failing - passing > 1).any():
        middle = np.maximum((passing + failing) // 2, 0)
        under = 2 * bdtr(middle, counts, 0.5) < alpha
        passing, failing = np.where(under, middle, passing), np.where(under, failing, middle)
    return passing
