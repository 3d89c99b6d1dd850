"""The fallback: items drawn with known probabilities, which is unbiased however wrong the model is.

This is priority sampling. Each item's key is a uniform number over its weight, and items are asked in the
order of their keys. The model predicts the total, and the weighted residuals of the sample correct it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ogive.stats.bank.model import Places
from ogive.stats.standard_errors import Z95, Floats, Mask

MIN_SAMPLE = 8
_MIN_ANSWERED = 2 / 3  # Of a run of the order, for it to count as a sample. The rest are lost or in flight.


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    @property
    def variance(self) -> float:
        return ((self.high - self.low) / (2 * Z95)) ** 2


class RandomOrder:
    def __init__(self, chances: Floats, unseen: Mask, uniforms: Floats) -> None:
        spreads = np.sqrt(chances * (1 - chances))
        # Half the weight is even, since the model is in doubt.
        self._weights = spreads + spreads.mean()
        self._keys = uniforms / self._weights
        order = np.argsort(self._keys)
        self.items: Places = order[unseen[order]]

    def discard(self, items: Places) -> None:
        """Someone else chose these, so they are no part of the sample."""
        self.items = self.items[~np.isin(self.items, items)]

    def estimate(self, results: Floats, seen: Mask, chances: Floats) -> Interval | None:
        """The sum of the results on the items not seen. None until enough of the order has been answered."""
        drawn = self._drawn(seen)
        sample = self.items[:drawn][seen[self.items[:drawn]]]
        if len(sample) < MIN_SAMPLE:
            return None
        threshold = self._keys[self.items[drawn]] if drawn < len(self.items) else np.inf
        inclusion = np.minimum(self._weights[sample] * threshold, 1) * len(sample) / drawn
        # Items that were seen outside the sample need no correction.
        unseen = int((~seen).sum())
        stands_for = (1 / inclusion - 1) * unseen / (len(self.items) - len(sample))
        residuals = (results - chances)[sample]
        total = float(chances[~seen].sum() + stands_for @ residuals)
        squares = stands_for * (stands_for + 1)
        degrees = len(sample) - 2
        variance = float(squares @ residuals**2) * len(sample) / degrees
        # A sample without a surprise does not show that there are none: allow for half of one.
        variance += 0.5 * unseen * (unseen + len(sample)) / len(sample) ** 2
        share = score_interval(total / unseen, variance / unseen**2, float(stdtrit(degrees, 0.975)))
        # With no failure in the sample, there may be none at all, whatever the model says. Likewise passes.
        low = share.low if results[sample].any() else 0.0
        high = share.high if (results[sample] < 1).any() else 1.0
        # Half an item more each way, since the truth is a count, and is often all of the few that are left.
        return Interval(unseen * share.value, max(unseen * low - 0.5, 0), min(unseen * high + 0.5, unseen))

    def _drawn(self, seen: Mask) -> int:
        """The length of the start of the order that has been answered, but for a few gaps."""
        answered = seen[self.items]
        surplus = np.cumsum(answered - _MIN_ANSWERED)
        return int(surplus.argmax()) + 1 if answered.any() and surplus.max() > 0 else 0


def score_interval(share: float, variance: float, critical: float) -> Interval:
    """Wilson's interval, at the sample size that would give this variance."""
    share = min(max(share, 0.0), 1.0)
    reach = critical * np.sqrt(variance)
    padded = min(max(share, reach / 2), 1 - reach / 2) if reach < 1 else 0.5
    ratio = reach**2 / (padded * (1 - padded))
    centre = (share + ratio / 2) / (1 + ratio)
    half = np.sqrt(ratio * share * (1 - share) + ratio**2 / 4) / (1 + ratio)
    return Interval(share, min(float(centre - half), share), max(float(centre + half), share))
