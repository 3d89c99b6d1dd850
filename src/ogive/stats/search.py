"""Chooses the levels that find a threshold in the fewest trials."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.core.errors import UsageError
from ogive.core.findings import Threshold
from ogive.stats.curve import fit_counts, threshold_rate
from ogive.stats.dial_range import DialRange, Floats
from ogive.stats.shapes import LOGISTIC, MARGIN, Parameters, check_guess, scale_prior

# Choosing a level needs only this coarse, fixed grid. Estimates come from the full fit.
THRESHOLDS = np.linspace(-MARGIN, 1 + MARGIN, 161)
# The scales reach into the prior's shallow tail, so that the search spends a few trials ruling it out.
LOG_SCALES = np.linspace(math.log(1 / 60), math.log(0.8), 9)
# Few lapses, many, and a floor, without which a lucky pass would keep the search on hard levels.
LAPSES = np.array([0.007, 0.05, 0.02])
_FLOORS, _WEIGHTS = np.array([0, 0, 0.33]), np.array([0.5, 0.35, 0.15])

_THRESHOLD, _LOG_SCALE, _ENDS = (
    axis.ravel() for axis in np.meshgrid(THRESHOLDS, LOG_SCALES, range(LAPSES.size), indexing="ij")
)
_CELLS = Parameters(_THRESHOLD, _LOG_SCALE, LAPSES[_ENDS], _FLOORS[_ENDS])
_SHAPES = LOG_SCALES.size * LAPSES.size
_ALL_SHAPES = np.ones(_SHAPES, dtype=np.float32)
_STEP = THRESHOLDS[1] - THRESHOLDS[0]
_EDGES = np.append(THRESHOLDS - _STEP / 2, THRESHOLDS[-1] + _STEP / 2)
_MAX_LEVELS = 121
_STRADDLE = (0.0, -0.6, 0.6, -1.2, 1.2)  # Scales from the threshold.
_PLACED = 0.6  # The threshold's standard deviation, in gaps between levels.
# Trials at a threshold pass half the time, as do those of a player to whom the dial makes no difference.
# Until the odds against such a player are this high, every other trial goes where its result is plain.
_ODDS_AGAINST_FLAT = 12.0
_TRIALS_BEFORE_CHECKS, _TRIALS_WITH_CHECKS = 12, 40
_NEAR = 0.17
_PLAINLY_PASSED, _PLAINLY_FAILED = 0.9, 0.11


class _PosteriorSummary(NamedTuple):
    mass: NDArray[np.float32]  # Of each cell.
    marginal: Floats  # Of each threshold.
    mean: float
    may_be_flat: bool
    is_placed: bool


class Search:
    """Finds the level at which the pass rate falls to one half, on any dial from `low` to `high`.

    Pass `log=True` for a dial that spans orders of magnitude, and `levels` if only some levels exist.
    `guess` is the pass rate that guessing earns: the threshold is then halfway between it and 1.

    >>> import ogive
    >>> search = ogive.Search(2.0, 5.6)
    >>> for _ in range(30):
    ...     level = search.ask()
    ...     search.tell(level, passed=level < 3.4)
    >>> round(search.estimate().value, 1)
    3.4
    """

    def __init__(
        self,
        low: float,
        high: float,
        *,
        log: bool = False,
        guess: float = 0.0,
        levels: Iterable[float] | None = None,
    ) -> None:
        check_guess(guess)
        self._dial = DialRange(low, high, log)
        self._guess = guess
        self._levels = _choices(self._dial, levels)
        self._positions = self._dial.position(self._levels)
        self._rates = _rate_table(tuple(self._positions.tolist()), guess)
        # Each cell's prior mass, times its likelihood over that of a player who always passes half the time.
        prior = scale_prior(_CELLS.log_scale) + np.log(_WEIGHTS[_ENDS])
        self._log_posterior = prior - np.logaddexp.reduce(prior)
        self._passes: Counter[float] = Counter()
        self._trials: Counter[float] = Counter()
        self._told = 0
        self._in_flight: list[float] = []
        self._estimate: Threshold | None = None
        self._summary: _PosteriorSummary | None = None

    def ask(self) -> float:
        """The level to try next. Asking again before `tell` spreads the trials that are in flight."""
        level = self.propose(self._in_flight)
        self._in_flight.append(level)
        return level

    def tell(self, level: float, passed: bool) -> None:
        """Record a trial at any level, asked for or not."""
        self._dial.check(level)
        if passed not in (True, False):
            raise UsageError(f"A trial passed or it did not, so {passed!r} is no result. Give True or False.")
        self._log_posterior += _log_ratios(float(self._dial.position(level)), bool(passed), self._guess)
        self._passes[level] += bool(passed)
        self._trials[level] += 1
        self._told += 1
        self._estimate = self._summary = None
        if self._in_flight:
            # The nearest, since a caller may have rounded the level that it was given.
            self._in_flight.remove(min(self._in_flight, key=lambda asked: abs(asked - level)))

    def estimate(self) -> Threshold:
        """The threshold so far, with its 95% interval. It never extrapolates past the levels tried."""
        if self._estimate is None:
            dial, levels = self._dial, list(self._trials)
            passes, trials = [self._passes[level] for level in levels], list(self._trials.values())
            self._estimate = fit_counts(
                levels, passes, trials, low=dial.low, high=dial.high, log=dial.log, guess=self._guess
            ).threshold
        return self._estimate

    def propose(self, in_flight: Sequence[float] = ()) -> float:
        """The level to try next while trials at `in_flight` await their results. It changes nothing."""
        if self._summary is None:
            self._summary = self._summarised()
        mass, marginal, mean, may_be_flat, is_placed = self._summary
        if self._told >= _TRIALS_BEFORE_CHECKS and (self._told + len(in_flight)) % 2:
            check = self._check(mass, in_flight, may_be_flat)
            if check is not None:
                return check
        if is_placed:
            # Trials about the threshold sharpen the fit and its slope, and show up a level that is odd.
            offset = _STRADDLE[(self._told + len(in_flight)) % len(_STRADDLE)]
            return self._nearest(mean + offset * math.exp(mass @ _CELLS.log_scale))
        if len(in_flight):
            return self._nearest(_least_covered(marginal, self._dial.position(in_flight)))
        return self._most_informative(mass, marginal, mean)

    def _summarised(self) -> _PosteriorSummary:
        # The floor keeps products clear of subnormal numbers, which are slow.
        top = self._log_posterior.max()
        mass = np.exp(np.maximum(self._log_posterior - top, -30), dtype=np.float32)
        total = mass.sum()
        mass /= total
        marginal = (mass.reshape(-1, _SHAPES) @ _ALL_SHAPES).astype(np.float64)
        mean = float(marginal @ THRESHOLDS)
        may_be_flat = top + math.log(total) < math.log(_ODDS_AGAINST_FLAT)
        return _PosteriorSummary(mass, marginal, mean, may_be_flat, self._is_placed(marginal, mean))

    def _most_informative(self, mass: NDArray[np.float32], marginal: Floats, mean: float) -> float:
        """The level whose result is expected to leave the threshold with the least variance."""
        live = np.flatnonzero(marginal > 1e-4)
        cells = slice(live[0] * _SHAPES, (live[-1] + 1) * _SHAPES)
        rates, mass = self._rates[cells], mass[cells]
        chance = mass @ rates
        covariance = (mass * (_CELLS.centre[cells] - mean).astype(np.float32)) @ rates
        return self._levels[int(np.argmax(covariance**2 / (chance * (1 - chance) + 1e-5)))]

    def _is_placed(self, marginal: Floats, mean: float) -> bool:
        """Whether the threshold is known more finely than the grid, or than the levels near it."""
        after = int(np.searchsorted(self._positions, mean))
        if not 0 < after < self._positions.size:
            return bool(marginal.max() > 0.6)
        gap = max(self._positions[after] - self._positions[after - 1], _STEP)
        return bool(marginal @ (THRESHOLDS - mean) ** 2 < (_PLACED * gap) ** 2)

    def _check(
        self, mass: NDArray[np.float32], in_flight: Sequence[float], may_be_flat: bool
    ) -> float | None:
        """A level whose result should be plain, if the trials have yet to show a fall on both sides."""
        if not (may_be_flat or self._told < _TRIALS_WITH_CHECKS):
            return None
        skill = (mass @ self._rates - self._guess) / (1 - self._guess)
        easy = max(int((skill >= _PLAINLY_PASSED).sum()) - 1, 0)
        hard = min(int((skill > _PLAINLY_FAILED).sum()), skill.size - 1)
        if any(not self._levels[easy] < level < self._levels[hard] for level in in_flight):
            return None  # One at a time, since its result may be enough.
        if may_be_flat:
            # The easy side where it can be, since its cases cost least.
            return self._levels[easy if skill[easy] >= min(1 - skill[hard], _PLAINLY_PASSED) else hard]
        tried = [*self._trials, *in_flight]
        lowest, highest = min(tried), max(tried)
        if self._levels[hard] > highest and skill[self._index(highest)] > _NEAR:
            return self._levels[hard]
        if self._levels[easy] < lowest and skill[self._index(lowest)] < 1 - _NEAR:
            return self._levels[easy]
        return None

    def _index(self, level: float) -> int:
        return min(bisect_left(self._levels, level), len(self._levels) - 1)

    def _nearest(self, position: float) -> float:
        return self._levels[int(np.abs(self._positions - position).argmin())]


def useful_in_flight(scored: int) -> int:
    """How many trials to have under way. Those chosen before much is known are mostly wasted."""
    return 2 + scored // 2


def _choices(dial: DialRange, levels: Iterable[float] | None) -> list[float]:
    if levels is None:
        if dial.low == dial.high:
            raise UsageError(f"The dial starts and ends at {dial.low:g}. Give a `high` above `low`.")
        inner = dial.level(np.linspace(0, 1, _MAX_LEVELS)[1:-1])
        return [float(dial.low), *(float(f"{level:.14g}") for level in inner), float(dial.high)]
    given = list(levels)
    for level in given:
        dial.check(level)
    ordered = sorted(set(given))
    slack = 1e-9 * max(abs(dial.low), abs(dial.high))
    if not ordered or ordered[0] < dial.low - slack or ordered[-1] > dial.high + slack:
        raise UsageError(
            f"The levels are missing or off the dial. Give some, all from {dial.low:g} to {dial.high:g}."
        )
    if len(ordered) <= _MAX_LEVELS:
        return ordered
    spread = np.searchsorted(dial.position(ordered)[:-1], np.linspace(0, 1, _MAX_LEVELS))
    return [ordered[index] for index in np.unique(spread)]


@lru_cache(maxsize=128)
def _log_ratios(position: float, passed: bool, guess: float) -> Floats:
    """Each cell's likelihood of a result, over that of a player who is always at its threshold."""
    rate, half = LOGISTIC.pass_rate(position, _CELLS, guess), threshold_rate(guess)
    return np.log(rate / half if passed else (1 - rate) / (1 - half))


@lru_cache(maxsize=8)
def _rate_table(positions: tuple[float, ...], guess: float) -> NDArray[np.float32]:
    """The pass rate with a row for each cell of the grid and a column for each level."""
    table = np.empty((_THRESHOLD.size, len(positions)), dtype=np.float32)
    for column, position in enumerate(positions):  # All at once would take several times the memory.
        table[:, column] = LOGISTIC.pass_rate(np.array([position]), _CELLS, guess)
    return np.maximum(table, 1e-9, out=table)


def _least_covered(marginal: Floats, in_flight: Floats) -> float:
    """The position that, with those in flight, best spreads them over the threshold's quantiles."""
    below = np.concatenate(([0], np.cumsum(marginal)))
    taken = np.sort(np.interp(in_flight, _EDGES, below))
    wanted = (np.arange(taken.size + 1) + 0.5) / (taken.size + 1)
    # Leaving quantile i free pairs the trials below it with their own quantiles, and the rest with the next.
    cost = np.concatenate(([0], np.cumsum((taken - wanted[:-1]) ** 2 - (taken - wanted[1:]) ** 2)))
    return float(np.interp(wanted[cost.argmin()], below, _EDGES))
