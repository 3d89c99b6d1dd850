"""Widens a threshold's interval for what the fitted shapes leave out: clusters, odd levels, misfit, steps."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from ogive.stats import odd_levels
from ogive.stats.bracket import best_gap, bracket
from ogive.stats.dial_range import Floats
from ogive.stats.goodness_of_fit import misfit_p
from ogive.stats.level_counts import LevelCounts
from ogive.stats.posterior import FAR, Distribution, Posterior

_DOUBTFUL_FIT_P = 0.03
_TAIL_DEVIATE = 2.326


@dataclass(frozen=True)
class ThresholdInterval:
    """Quantiles of the threshold, as positions on the dial."""

    counts: LevelCounts
    posterior: Posterior
    rate: float  # The pass rate at the threshold.
    skill: float  # The same, as a share of the way from guessing to 1.
    cluster_widening: float

    @cached_property
    def crossing(self) -> Distribution:
        """As the shapes alone have it."""
        return self.posterior.crossing(self.skill)

    @cached_property
    def misfit_p(self) -> float:
        return misfit_p(self.counts.pooled(), self._fitted_rates)

    def quantiles(self, shares: Floats) -> Floats:
        return self._widened_quantiles(self.crossing, shares)

    def quantiles_if_crossing(self, shares: Floats) -> Floats:
        """If the curve crosses at all. Those outside the levels tried rest on the prior alone."""
        return self._widened_quantiles(self._crossing_if_any, shares)

    @cached_property
    def _crossing_if_any(self) -> Distribution:
        return self.posterior.only_crossing().crossing(self.skill)

    @cached_property
    def _fitted_rates(self) -> Floats:
        rates: Floats = self.posterior.rates(self.counts.pooled().positions).mean(axis=1)
        return rates

    def _widened_quantiles(self, crossing: Distribution, shares: Floats) -> Floats:
        median = float(crossing.quantiles(0.5))
        positions = crossing.quantiles(shares)
        if abs(median) < FAR:
            positions = median + (positions - median) * max(self.cluster_widening, self._odd_levels(median))
        if self.misfit_p < _DOUBTFUL_FIT_P:
            return self._checked_against_counts(positions, shares, median)
        gap = self._step_gap()
        if gap is None:
            return positions
        low, high = gap
        return _widened(positions, shares, low + shares * (high - low))

    def _odd_levels(self, threshold: float) -> float:
        counts = self.counts.pooled()
        if not counts.positions[0] < threshold < counts.positions[-1]:
            return 1.0  # Then all that is claimed is of the levels tried.
        return odd_levels.widening(counts, self._fitted_rates, threshold)

    def _checked_against_counts(self, positions: Floats, shares: Floats, median: float) -> Floats:
        """No shape fits, so the interval also takes in whatever the counts alone leave possible."""
        counts = self.counts.pooled()
        low, high = np.clip(bracket(counts, self.rate), -FAR, FAR)
        if not low <= median <= high:
            median = float(np.clip(np.mean(best_gap(counts, self.rate)), low, high))
            positions = np.where(shares == 0.5, median, positions)
        return _widened(positions, shares, np.interp(shares, [0.025, 0.5, 0.975], [low, median, high]))

    def _step_gap(self) -> tuple[float, float] | None:
        """Neighbouring positions between which the pass rate drops from its ceiling to its floor.

        The threshold may be anywhere in that gap, however many trials lie on its two sides.
        """
        rates = self.counts.passes / self.counts.trials
        over_floor = np.flatnonzero(rates > self.posterior.guess * 1.1)
        if not over_floor.size:
            return None
        last = over_floor[-1]
        if last == rates.size - 1 or rates[last] < 0.9:
            return None
        low, high = self.counts.positions[last : last + 2]
        return (low, high) if low < self.crossing.quantiles(0.5) < high else None


def _widened(positions: Floats, shares: Floats, others: Floats) -> Floats:
    """Of two sets of quantiles, whichever lies further out. The median stays."""
    outer = np.where(shares < 0.5, np.minimum(positions, others), np.maximum(positions, others))
    return np.where(shares == 0.5, positions, outer)


def with_normal_tails(positions: Floats, shares: Floats) -> Floats:
    """Quantiles that go on as a normal distribution's would, past the outer 1% on each side.

    Further out they come from odd curves that a short run cannot rule out, and would be a floor under p.
    """
    deviates = np.array([NormalDist().inv_cdf(share) for share in shares])
    low, median, high = np.interp([-_TAIL_DEVIATE, 0, _TAIL_DEVIATE], deviates, positions)
    normal = median + np.abs(deviates) / _TAIL_DEVIATE * (np.where(deviates < 0, low, high) - median)
    return np.where(np.abs(deviates) > _TAIL_DEVIATE, normal, positions)
