"""The pass rate as a falling curve over a dial: where it crosses one half, and how sharply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ogive.core.findings import Estimate, Threshold
from ogive.stats.goodness_of_fit import misfits, rises
from ogive.stats.level_counts import LevelCounts
from ogive.stats.logistic import DialRange, Floats, check_guess
from ogive.stats.posterior import LOG_SCALE, THRESHOLD, Posterior, posterior_of

Observations: TypeAlias = Sequence[tuple[float, bool]]
Weight: TypeAlias = float | Sequence[float]

UNKNOWN = Estimate(None, None, None)
_VALUE_LOW_HIGH = np.array([0.5, 0.025, 0.975])
_MIN_FOR_SHARPNESS = 10
_MAX_CHANCE = 0.05


class Span(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted curve. It says nothing of levels outside those that were tried."""

    dial: DialRange
    guess: float
    counts: LevelCounts

    @cached_property
    def posterior(self) -> Posterior:
        return posterior_of(self.counts, self.guess)

    @property
    def tried(self) -> Span | None:
        """The lowest and the highest level with a trial."""
        levels = self.counts.levels
        return Span(float(levels[0]), float(levels[-1])) if levels.size else None

    @cached_property
    def threshold(self) -> Threshold:
        """Where the pass rate is halfway between guessing and 1.

        Past the levels tried it has a side, no value, and at most the near end of its interval. It has
        nothing at all where the trials are too few, the pass rate rises, or one level leaves the side open.
        """
        if self.too_few_trials:
            return Threshold(None, None, None)
        return self._fitted_threshold

    @property
    def too_few_trials(self) -> bool:
        """Whether the fit lies past the levels tried on so few trials that luck could have put it there.

        A player at its threshold passes five trials in a row less than one time in twenty.
        """
        side = self._fitted_threshold.beyond
        if side is None:
            return False
        chance = (1 + self.guess) / 2 if side == "above" else 0.5
        return bool(chance ** self.counts.trials.sum() > _MAX_CHANCE)

    @cached_property
    def _fitted_threshold(self) -> Threshold:
        tried = self.tried
        if tried is None or rises(self.counts):
            return Threshold(None, None, None)
        value, low, high = self.threshold_quantiles(_VALUE_LOW_HIGH).tolist()
        lower = min(low, tried.high) if low >= tried.low else None
        upper = max(high, tried.low) if high <= tried.high else None
        # One level brackets nothing, so there the whole interval must lie to one side.
        side = self._side(tried, low, high) if tried.low == tried.high else self._side(tried, value, value)
        if side == "above":
            return Threshold(None, lower, None, side)
        if side == "below":
            return Threshold(None, None, upper, side)
        return Threshold(value if tried.low < tried.high else None, lower, upper)

    @cached_property
    def sharpness(self) -> Estimate:
        """The fall in the log-odds of a pass per unit of the dial, or per natural-log unit of a log dial."""
        counts = self.counts
        if self.threshold.value is None or counts.trials.sum() < _MIN_FOR_SHARPNESS or counts.trend() >= 0:
            return UNKNOWN
        if counts.levels[counts.passes > 0][-1] <= counts.levels[counts.failures > 0][0]:
            return UNKNOWN  # No pass lies above a failure, so a sheer drop fits as well as any slope.
        scales = np.exp(self.posterior.quantiles(LOG_SCALE, 1 - _VALUE_LOW_HIGH)) * self.dial.span
        return Estimate(*(1 / scales).tolist())

    @cached_property
    def poor_fit(self) -> bool:
        """Whether the trials are unlike any such curve, as when the pass rate rises or dips."""
        if self.counts.levels.size < 2:
            return False
        counts = self.counts.pooled()
        return rises(counts) or misfits(
            counts, self.posterior.rates(counts.positions, self.guess).mean(axis=1)
        )

    def band(self, levels: Sequence[float]) -> list[Estimate]:
        """The pass rate at each level, which is unknown outside the levels tried."""
        tried = self.tried
        if tried is None:
            return [UNKNOWN] * len(levels)
        rates = self.posterior.rates(self.dial.position(np.clip(levels, *tried)), self.guess)
        slack = 1e-9 * max(abs(tried.low), abs(tried.high))
        return [
            Estimate(*row) if tried.low - slack <= level <= tried.high + slack else UNKNOWN
            for level, row in zip(levels, np.quantile(rates, _VALUE_LOW_HIGH, axis=1).T.tolist(), strict=True)
        ]

    def threshold_quantiles(self, shares: Floats) -> Floats:
        """Raw quantiles, as levels. Those outside the levels tried rest on the prior alone."""
        positions = self.posterior.quantiles(THRESHOLD, shares)
        step = self._step_gap()
        if step:
            anywhere = step.low + shares * (step.high - step.low)
            outer = np.where(shares < 0.5, np.minimum(positions, anywhere), np.maximum(positions, anywhere))
            positions = np.where(shares == 0.5, positions, outer)
        return self.dial.level(positions)

    def _side(self, tried: Span, low: float, high: float) -> Literal["above", "below"] | None:
        if not self.counts.failures.any():
            return "above"
        if not self.counts.passes.any():
            return "below"
        if low > tried.high:
            return "above"
        return "below" if high < tried.low else None

    def _step_gap(self) -> Span | None:
        """Neighbouring positions between which the pass rate drops from its ceiling to its floor.

        The threshold may be anywhere in that gap, however many trials lie on its two sides.
        """
        rates = self.counts.passes / self.counts.trials
        over_floor = np.flatnonzero(rates > self.guess * 1.1)
        if not over_floor.size:
            return None
        last = over_floor[-1]
        if last == rates.size - 1 or rates[last] < 0.9:
            return None
        gap = Span(*self.counts.positions[last : last + 2])
        return gap if gap.low < self.posterior.quantiles(THRESHOLD, 0.5) < gap.high else None


def fit_counts(
    levels: ArrayLike,
    passes: ArrayLike,
    trials: ArrayLike,
    *,
    low: float,
    high: float,
    log: bool = False,
    guess: float = 0.0,
) -> Curve:
    """Fit counts on the dial from `low` to `high`. Levels may repeat, and counts may be fractions."""
    check_guess(guess)
    dial = DialRange(low, high, log)
    return Curve(dial, guess, LevelCounts.of(dial, levels, passes, trials))


def fit_curve(
    observations: Observations,
    *,
    low: float,
    high: float,
    log: bool = False,
    guess: float = 0.0,
    weight: Weight = 1.0,
) -> Curve:
    """Fit `(level, passed)` pairs.

    `weight` is how many independent trials each is worth: one number for all, or one for each.
    """
    levels, passed = np.array(observations, dtype=np.float64).reshape(-1, 2).T
    trials = np.broadcast_to(np.asarray(weight, dtype=np.float64), levels.shape)
    return fit_counts(levels, passed * trials, trials, low=low, high=high, log=log, guess=guess)
