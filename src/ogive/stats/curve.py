"""The pass rate as a falling curve over a dial: where it crosses one half, and how sharply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ogive.core.errors import UsageError
from ogive.core.findings import Estimate, Threshold, surely_beyond
from ogive.stats import flatness
from ogive.stats.bracket import best_gap
from ogive.stats.dial_range import DialRange, Floats, is_number
from ogive.stats.goodness_of_fit import rises
from ogive.stats.level_counts import LevelCounts
from ogive.stats.means import wilson_interval
from ogive.stats.posterior import FAR, Posterior, posterior_of
from ogive.stats.shape_grid import FLOOR, LAPSE, LOG_SCALE
from ogive.stats.shapes import check_guess
from ogive.stats.standard_errors import MIN_CLUSTERS
from ogive.stats.threshold_interval import ThresholdInterval, with_normal_tails

Observations: TypeAlias = Sequence[tuple[float, bool]]

UNKNOWN = Estimate(None, None, None)
NO_THRESHOLD = Threshold(None, None, None)
_VALUE_LOW_HIGH = np.array([0.5, 0.025, 0.975])
_MIN_FOR_SHARPNESS = 10
_MAX_CHANCE = 0.05
_VAGUE = 0.3  # The width of an interval whose middle is mostly the prior's.
_POOR_FIT_P = 0.01
# These are set by the table of validity.
_FLAT_WEIGHT = 0.5
_WIDE_SPREAD = 3.0  # Of the trials' positions, as a sum of squares: a sweep of 30 has it.
_MIN_FOR_FLAT = 20


class Span(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted curve. It says nothing of levels outside those that were tried."""

    dial: DialRange
    guess: float
    counts: LevelCounts
    at: float | None = None  # The pass rate at the threshold, if not halfway from guessing to 1.
    clusters: int | None = None  # How many the trials fall into, if they have clusters.
    widening: float = 1.0  # What clusters multiply the width of the threshold's interval by.

    def with_counts(self, levels: ArrayLike, passes: ArrayLike, trials: ArrayLike) -> "Curve":
        """The curve of other trials on the same dial. Levels may repeat, and counts may be fractions."""
        return Curve(self.dial, self.guess, LevelCounts.of(self.dial, levels, passes, trials), self.at)

    @cached_property
    def posterior(self) -> Posterior:
        return posterior_of(self.counts, self.guess)

    @cached_property
    def interval(self) -> ThresholdInterval:
        return ThresholdInterval(self.counts, self.posterior, self.rate, self._skill, self.widening)

    @property
    def rate(self) -> float:
        """The pass rate at the threshold."""
        return threshold_rate(self.guess, self.at)

    @property
    def tried(self) -> Span | None:
        """The lowest and the highest level with a trial."""
        levels = self.counts.levels
        return Span(float(levels[0]), float(levels[-1])) if levels.size else None

    @cached_property
    def threshold(self) -> Threshold:
        """Where the pass rate falls to `rate`.

        Past the levels tried it has a side, no value, and at most the near end of its interval. It has
        nothing at all where the trials are too few, the pass rate is flat or rises, or one level leaves
        the side open.
        """
        return self._own_threshold

    @property
    def _own_threshold(self) -> Threshold:
        if self.too_few_trials or self.too_few_clusters or (self.flat and not self._surely_beyond):
            return NO_THRESHOLD
        return self._fitted_threshold

    @property
    def too_few_clusters(self) -> bool:
        return self.clusters is not None and self.clusters < MIN_CLUSTERS

    @property
    def too_few_trials(self) -> bool:
        """Whether the fit lies past the levels tried on so few trials that luck could have put it there.

        A player at its threshold passes five trials in a row less than one time in twenty.
        """
        side = self._fitted_threshold.beyond
        if side is None or self.flat:
            return False
        # The prior alone can put the fit outside a few levels between which the counts cross.
        unbounded = self._fitted_threshold.low is None and self._fitted_threshold.high is None
        if unbounded and np.isfinite(best_gap(self.counts, self.rate)).all():
            return True
        chance = self.rate if side == "above" else 1 - self._skill
        return bool(chance ** self.counts.trials.sum() > _MAX_CHANCE)

    @cached_property
    def flat_weight(self) -> float:
        """The posterior probability that the pass rate is the same at every level."""
        return flatness.weight(self.counts, self.guess, self.posterior.log_evidence)

    @cached_property
    def flat(self) -> bool:
        """Whether the dial seems not to matter."""
        counts = self.counts
        if counts.levels.size < 2 or counts.trials.sum() < _MIN_FOR_FLAT or rises(counts):
            return False
        if counts.spread() >= _WIDE_SPREAD:
            return self.flat_weight > _FLAT_WEIGHT or (self.at is None and self.may_be_level)
        # A search that sits at one end of the dial shows one pass rate, and nothing of the rest.
        return self.flat_weight > _FLAT_WEIGHT and not self._surely_beyond

    @property
    def overall_rate(self) -> Estimate:
        """The pass rate over all levels, which is all that a flat curve has to report."""
        passes, trials = self.counts.passes.sum(), self.counts.trials.sum()
        return wilson_interval(float(passes) / self.widening**2, float(trials) / self.widening**2)

    @property
    def _surely_beyond(self) -> bool:
        fitted = self._fitted_threshold
        return bool(fitted.beyond and self.tried and surely_beyond(fitted, self.tried))

    @cached_property
    def may_be_level(self) -> bool:
        """Whether a player that passes at `rate` on every level could well have given these trials."""
        return flatness.may_be_level(self.counts, self.rate, self.posterior.log_evidence)

    @cached_property
    def _fitted_threshold(self) -> Threshold:
        tried = self.tried
        if tried is None or rises(self.counts):
            return NO_THRESHOLD
        value, low, high = self.dial.level(self.interval.quantiles(_VALUE_LOW_HIGH)).tolist()
        lower = min(low, tried.high) if low >= tried.low else None
        upper = max(high, tried.low) if high <= tried.high else None
        if self.may_be_level:
            lower = upper = None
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
        scales = np.exp(self.posterior.marginal(LOG_SCALE).quantiles(1 - _VALUE_LOW_HIGH)) * self.dial.span
        return Estimate(*(1 / scales).tolist())

    @property
    def levels_off(self) -> bool:
        """Whether the curve's ceiling or floor seems to keep it from the rate that was asked for."""
        if self.at is None or not self.threshold.beyond or self.flat:
            return False
        mixed = self.counts.passes.any() and self.counts.failures.any()
        return bool(mixed and abs(self.interval.crossing.quantiles(0.5)) > FAR / 2)

    @cached_property
    def ceiling(self) -> Estimate:
        """The pass rate that the curve falls from, or only a bound where the trials say little of it."""
        if self.threshold.value is None and not self.levels_off:
            return UNKNOWN
        lapses = self.posterior.marginal(LAPSE).quantiles(1 - _VALUE_LOW_HIGH)
        value, low, high = (1 - (1 - self.guess) * lapses).tolist()
        return Estimate(value, low, high) if high - low < _VAGUE else Estimate(None, low, None)

    @cached_property
    def floor(self) -> Estimate:
        """The pass rate that it falls to, likewise."""
        if self.threshold.value is None and not self.levels_off:
            return UNKNOWN
        floors = self.posterior.marginal(FLOOR).quantiles(_VALUE_LOW_HIGH).round(6)
        value, low, high = (self.guess + (1 - self.guess) * floors).tolist()
        return Estimate(value, low, high) if high - low < _VAGUE else Estimate(None, None, high)

    @cached_property
    def poor_fit(self) -> bool:
        """Whether the trials are unlike any such curve, as when the pass rate rises or dips."""
        if self.counts.levels.size < 2 or self.flat:
            return False
        return rises(self.counts.pooled()) or self.interval.misfit_p < _POOR_FIT_P

    def band(self, levels: Sequence[float]) -> list[Estimate]:
        """The pass rate at each level, which is unknown outside the levels tried."""
        tried = self.tried
        if tried is None:
            return [UNKNOWN] * len(levels)
        rates = self.posterior.rates(self.dial.position(np.clip(levels, *tried)))
        slack = 1e-9 * max(abs(tried.low), abs(tried.high))
        return [
            Estimate(*row) if tried.low - slack <= level <= tried.high + slack else UNKNOWN
            for level, row in zip(levels, np.quantile(rates, _VALUE_LOW_HIGH, axis=1).T.tolist(), strict=True)
        ]

    def threshold_bounds(self, shares: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest that each of those quantiles could be.

        Past the levels tried, that is anywhere on a side where the interval is open. Where the trials close
        it, the thin tail beyond them stays where the fit puts it: at infinity it would be a floor under p.
        """
        threshold, tried = self._own_threshold, self.tried
        unplaced = threshold.value is None and threshold.beyond is None
        if tried is None or unplaced or self.may_be_level:
            return np.full_like(shares, -np.inf), np.full_like(shares, np.inf)
        levels = self.dial.level(with_normal_tails(self.interval.quantiles_if_crossing(shares), shares))
        open_below = (threshold.beyond == "below") | ((levels < tried.low) & (threshold.low is None))
        open_above = (threshold.beyond == "above") | ((levels > tried.high) & (threshold.high is None))
        lowest = np.where(open_below, -np.inf, np.minimum(levels, tried.high))
        highest = np.where(open_above, np.inf, np.maximum(levels, tried.low))
        return lowest, highest

    @property
    def _skill(self) -> float:
        return 0.5 if self.at is None else round((self.at - self.guess) / (1 - self.guess), 12)

    def _side(self, tried: Span, low: float, high: float) -> Literal["above", "below"] | None:
        if not self.counts.failures.any():
            return "above"
        if not self.counts.passes.any():
            return "below"
        if low > tried.high:
            return "above"
        return "below" if high < tried.low else None


def threshold_rate(guess: float, at: float | None = None) -> float:
    return (1 + guess) / 2 if at is None else at


def empty_curve(
    low: float, high: float, *, log: bool = False, guess: float = 0.0, at: float | None = None
) -> Curve:
    """A curve with no trials yet, on the dial from `low` to `high`."""
    check_guess(guess)
    if at is not None and not (is_number(at) and guess < at < 1):
        raise UsageError(
            f"No curve falls to a pass rate of {at:g}. Give --at a rate between {guess:g} and 1."
        )
    dial = DialRange(low, high, log)
    return Curve(dial, guess, LevelCounts.of(dial, [], [], []), at)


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
    """Fit counts on the dial from `low` to `high`."""
    return empty_curve(low, high, log=log, guess=guess).with_counts(levels, passes, trials)


def fit_curve(
    observations: Observations, *, low: float, high: float, log: bool = False, guess: float = 0.0
) -> Curve:
    """Fit independent `(level, passed)` pairs."""
    levels, passed = np.array(observations, dtype=np.float64).reshape(-1, 2).T
    return fit_counts(levels, passed, np.ones_like(passed), low=low, high=high, log=log, guess=guess)
