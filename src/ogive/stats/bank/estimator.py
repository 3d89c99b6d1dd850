"""One player's score on a whole bank, from some of its items: by the model, or else by random sampling."""

import math
from typing import Literal, TypeAlias

from ogive.stats.bank.model import ItemModel, Places
from ogive.stats.bank.posterior import Posterior
from ogive.stats.bank.sampling import Interval, RandomOrder, score_interval
from ogive.stats.bank.selection import next_items
from ogive.stats.standard_errors import Z95, Floats, Mask

Outside: TypeAlias = Literal["above", "below", "misfit"]

# The posterior is looked at after every result, and a false alarm costs most of the saving.
_SURELY_OUTSIDE = 0.998
_SURELY_MISFIT = 0.8
_EXTRAPOLATION_ERROR = 0.5  # How far a player lies beyond the bank is known only to this share of it.
_TIE = 0.05  # Items whose merits are this close are tied.
_DOUBTED_WIDENING = 2 * Z95


class Estimator:
    def __init__(self, model: ItemModel, uniforms: Floats) -> None:
        """`uniforms` has two rows of random numbers, with a column for each item."""
        self.posterior = Posterior(model)
        self.outside: Outside | None = None
        self.random_order: RandomOrder | None = None
        self._uniforms, self._ties = uniforms[0], 1 + _TIE * uniforms[1]

    def choose(self, offered: Mask, pending: Places, count: int = 1) -> list[int]:
        if self.random_order:
            order = self.random_order.items
            return [int(item) for item in order[offered[order]][:count]]
        return next_items(self.posterior.prediction, self.posterior.seen, pending, offered, self._ties, count)

    def tell(self, items: Places, results: Floats, *, chosen_here: bool = True) -> None:
        self.posterior.tell(items, results)
        if self.random_order and not chosen_here:
            self.random_order.discard(items)
        self.check_fit()

    def check_fit(self, sure: float = _SURELY_OUTSIDE) -> None:
        # It never goes back: to stop sampling when the sample looks usual would bias it.
        if self.random_order is None:
            self.outside = self.why_outside(sure)
            if self.outside:
                self.fall_back()

    def fall_back(self) -> None:
        """Draw every later item at random."""
        posterior = self.posterior
        self.random_order = RandomOrder(posterior.prediction.chances, ~posterior.seen, self._uniforms)

    def by_model(self) -> tuple[float, float]:
        """The score, and its standard deviation if the model is right."""
        posterior = self.posterior
        prediction, unseen = posterior.prediction, ~posterior.seen
        total = float(posterior.results.sum() + unseen @ prediction.chances)
        variance = prediction.total_variance(unseen)
        variance += (_EXTRAPOLATION_ERROR * posterior.extrapolation * unseen.sum()) ** 2
        return total / len(unseen), variance**0.5 / len(unseen)

    def by_sample(self) -> Interval | None:
        posterior = self.posterior
        if self.random_order is None or posterior.seen.all():
            return None
        rest = self.random_order.estimate(posterior.results, posterior.seen, posterior.prediction.chances)
        if rest is None:
            return None
        known, size = float(posterior.results.sum()), posterior.model.size
        return Interval((known + rest.value) / size, (known + rest.low) / size, (known + rest.high) / size)

    def estimate(self, widening: float) -> Interval:
        """`widening` is how many of the model's standard deviations held-out players have needed."""
        sampled = self.by_sample()
        if sampled:
            return _blended(sampled, *self.by_model())
        seen, known = int(self.posterior.seen.sum()), float(self.posterior.results.sum())
        size = self.posterior.model.size
        value, deviation = self.by_model()
        if self.random_order is None:
            reach = math.hypot(widening * deviation, 1 / size)  # A score moves in whole items.
            low, high = value - reach, value + reach
        else:
            # With no model to trust and no sample, the items asked may as well be typical as chosen.
            reach = max(_DOUBTED_WIDENING, 2 * widening) * deviation
            plain = _plain_interval(known, seen)
            low, high = min(value - reach, plain.low), max(value + reach, plain.high)
        return Interval(value, max(low, known / size), min(high, (known + (size - seen)) / size))

    def why_outside(self, sure: float = _SURELY_OUTSIDE) -> Outside | None:
        misfit, above, below = self.posterior.misfit, self.posterior.above, self.posterior.below
        if misfit > _SURELY_MISFIT:
            return "misfit"
        if misfit + above + below < sure:
            return None
        return "above" if above > below else "below"


def _blended(sampled: Interval, by_model: float, deviation: float) -> Interval:
    """The sample's interval. Its value leans to the model's while the sample is small and does not object."""
    gap = by_model - sampled.value
    model_error = max(deviation**2, gap**2 - 2 * sampled.variance)
    value = sampled.value + gap * sampled.variance / (sampled.variance + model_error)
    return Interval(min(max(value, sampled.low), sampled.high), sampled.low, sampled.high)


def _plain_interval(total: float, count: int) -> Interval:
    if not count:
        return Interval(0.5, 0, 1)
    return score_interval(total / count, 0.25 / count, Z95)
