"""A test of a new player against an old one that may be looked at after every pair of results.

Each claim about the mean difference has an e-value: the wealth of a bettor who stakes a fixed share on every
pair, averaged over the shares. If the claim is false, that ever reaches 40 in at most one run of 40. No true
difference makes more than two of the three verdicts wrong, so the total error is at most 5%.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np

from ogive.core.duel_records import DuelTerms, DuelVerdict, ScoreGap
from ogive.core.errors import UsageError
from ogive.core.findings import ALPHA, Estimate
from ogive.stats.dial_range import Floats

# A uniform prior on the share staked, on a grid that is finest at the small shares that small gaps need.
_ROOTS = (np.arange(48) + 0.5) / 48
_STAKES, _LOG_PRIOR = _ROOTS**2, np.log(_ROOTS / _ROOTS.sum())
_MIN_SAMPLE = 40  # Enough for a side that is unlike a bank to show it.
_ONES = np.ones_like(_STAKES)
_BISECTIONS = 20
_MAX_LOG = 700.0  # Its exponential is still a float.


@dataclass(frozen=True)
class Evidence:
    """The e-value for each verdict."""

    better: float
    worse: float
    equivalent: float | None  # None with no margin.


class Duel:
    """Decides whether a new player is better or worse than an old one, in as few cases as it can.

    Tell it the cases in the order that you chose them, not the order that they finished, and stop once
    `verdict` is set. At most 5% of duels ever reach a wrong one. With a `margin`, in units of score, the
    verdict may also be "equivalent": the mean difference on such cases is smaller than that.

    >>> import ogive
    >>> duel = ogive.Duel(margin=0.03)
    >>> while duel.verdict is None:
    ...     duel.tell(new_passed=False, old_passed=True)
    >>> duel.verdict, duel.pairs
    ('worse', 8)
    """

    def __init__(self, margin: float | None = None) -> None:
        self._test = SequentialTest(checked_margin(margin))

    def tell(self, new_passed: float, old_passed: float) -> None:
        """Record one case that both played: True or False for each, or a score from 0 to 1."""
        gap = _score(new_passed) - _score(old_passed)
        self._test.add(ScoreGap(gap, gap))

    @property
    def verdict(self) -> DuelVerdict | None:
        """None so far, and then "better", "worse" or "equivalent" for good."""
        return self._test.verdict

    @property
    def pairs(self) -> int:
        """How many cases were told, up to the verdict."""
        return self._test.pairs


class SequentialTest:
    """`families` is how many such tests share the 5%.

    Where a bank has `chosen` the cases, those that a random order would have played so far are the sample.
    It alone speaks for the whole set: it decides the margin, and has to confirm "better" or "worse".
    """

    def __init__(self, margin: float | None, families: int = 1, chosen: bool = False) -> None:
        self.bar = 2 * families / ALPHA
        self.verdict: DuelVerdict | None = None
        self.unconfirmed: DuelVerdict | None = None  # What the chosen cases have shown.
        self.pairs = 0
        self.sampled = 0  # The pairs in the sample.
        self._chosen = chosen
        self._on_all = _Bets(0.0)
        self._on_sample = _Bets(0.0)
        self._on_margin = _Bets(margin) if margin else None
        self._sample: Counter[tuple[float, float, float]] = Counter()
        self._ahead_of_turn: dict[int, ScoreGap] = {}
        self._next_rank = 0

    @classmethod
    def of(cls, terms: DuelTerms) -> "SequentialTest":
        return cls(terms.margin, terms.families, chosen=terms.order == "bank")

    def add(self, gap: ScoreGap) -> None:
        if self.verdict:
            return
        self.pairs += gap.pairs
        self._on_all.add(gap)
        if not self._chosen:
            self._add_to_sample(gap)
        elif gap.rank is not None:
            self._ahead_of_turn[gap.rank] = gap
            while self._next_rank in self._ahead_of_turn:
                sampled = self._ahead_of_turn.pop(self._next_rank)
                self._add_to_sample(sampled)
                self._on_sample.add(sampled)
                self._next_rank += 1
        self._decide(gap)

    def after(self, gaps: Iterable[ScoreGap]) -> "SequentialTest":
        for gap in gaps:
            self.add(gap)
        return self

    @property
    def evidence(self) -> Evidence:
        better, worse = self._on_all.wealth()
        return Evidence(better, worse, min(self._on_margin.wealth()) if self._on_margin else None)

    def difference(self) -> Estimate:
        """The mean of the sample's complete deals, with an interval that holds wherever the duel stops."""
        gaps = np.array([(*gap, count) for gap, count in self._sample.items() if gap[2] > 0])
        if not gaps.size:
            return Estimate(None, None, None)
        low, high, weights, counts = gaps.T
        least = _lower_bound(low, weights, counts, self.bar)
        most = -_lower_bound(-high, weights, counts, self.bar)
        complete = low == high
        if not complete.any():
            return Estimate(None, least, most)
        mean = np.average(low[complete], weights=(weights * counts)[complete])
        return Estimate(float(np.clip(mean, least, most)), least, most)

    def _add_to_sample(self, gap: ScoreGap) -> None:
        self.sampled += gap.pairs
        self._sample[gap.low, gap.high, gap.weight] += 1
        if self._on_margin:
            self._on_margin.add(gap)

    def _decide(self, latest: ScoreGap) -> None:
        better, worse = self._on_all.wealth()
        if self.unconfirmed is None and max(better, worse) >= self.bar:
            self.unconfirmed = "better" if better > worse else "worse"
        if self._on_margin and min(self._on_margin.wealth()) >= self.bar:
            self.verdict = "equivalent"
        elif self.unconfirmed and self._chosen:
            self.verdict = self._confirmed(latest.unlike_bank)
        else:
            self.verdict = self.unconfirmed

    def _confirmed(self, unlike_bank: bool) -> DuelVerdict | None:
        """The sample need only lean the same way as a bank that fits. Otherwise it has to decide alone."""
        better, worse = self._on_sample.wealth()
        leaning: DuelVerdict = "better" if better > worse else "worse"
        if max(better, worse) >= self.bar:
            return leaning
        trusted = self.sampled >= _MIN_SAMPLE and not unlike_bank
        if trusted and leaning == self.unconfirmed and not math.isclose(better, worse):
            return leaning
        return None


class _Bets:
    """That the mean difference is above minus `slack`, and that it is below `slack`."""

    def __init__(self, slack: float) -> None:
        self._slack = slack
        self._log_wealth = np.stack([_LOG_PRIOR, _LOG_PRIOR])

    def add(self, gap: ScoreGap) -> None:
        self._log_wealth += _log_factors(gap.low, gap.high, gap.weight, self._slack)

    def wealth(self) -> tuple[float, float]:
        above, below = (np.exp(np.minimum(self._log_wealth, _MAX_LOG)) @ _ONES).tolist()
        return above, below


@lru_cache(maxsize=256)
def _log_factors(low: float, high: float, weight: float, slack: float) -> Floats:
    # A missing score counts as whatever is worst for each bet.
    gains = _gain(np.array([low, -high]), weight, -slack)
    factors: Floats = np.log1p(gains[:, None] * _STAKES)
    return factors


def _gain(gaps: Floats, weights: Floats | float, bound: float) -> Floats:
    """The return on a bet that the mean is above `bound`, scaled so that the worst gap loses the stake."""
    return weights * (gaps - bound) / (1 + bound)


def _lower_bound(gaps: Floats, weights: Floats, counts: Floats, bar: float) -> float:
    """The highest value that the mean is shown to exceed."""
    shown, not_shown = -1.0, 1.0
    for _ in range(_BISECTIONS):
        bound = (shown + not_shown) / 2
        log_wealth = _LOG_PRIOR + counts @ np.log1p(_gain(gaps, weights, bound)[:, None] * _STAKES)
        if np.logaddexp.reduce(log_wealth) >= np.log(bar):
            shown = bound
        else:
            not_shown = bound
    return shown


def fewest_deals(margin: float | None, families: int) -> int:
    """How many it takes to reach a verdict, if they all point one way."""
    tests = {gap: SequentialTest(margin, families) for gap in (ScoreGap(1, 1), ScoreGap(0, 0))}
    while not any(test.verdict for test in tests.values()):
        for gap, test in tests.items():
            test.add(gap)
    return max(test.pairs for test in tests.values())


def checked_margin(margin: object) -> float | None:
    """None for no margin, which 0 also means."""
    if margin is None:
        return None
    if isinstance(margin, bool) or not isinstance(margin, Real) or not 0 <= float(margin) < 1:
        raise UsageError(
            f"The margin is a difference in score, from 0 to below 1, and {margin!r} is not. "
            "For 3 points, write 0.03."
        )
    return float(margin) or None


def _score(result: float) -> float:
    if not isinstance(result, Real | np.bool_) or not 0 <= float(result) <= 1:
        raise UsageError(
            f"{result!r} is no result. Give True, False or a score from 0 to 1, "
            "and play a case again if it has none."
        )
    return float(result)
