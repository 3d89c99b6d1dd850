"""Signal detection: how well a player tells two classes apart (d'), and which way it leans (c)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.special import betainc, betaincinv, ndtr, ndtri

from ogive.core.findings import ALPHA, Estimate, negated
from ogive.stats.standard_errors import Floats, MeanError

Answers: TypeAlias = Sequence[tuple[bool, bool]]
"""For each case of one class, whether each of two players said yes."""

_TAILS = (0.025, 0.975)
_CELLS = 2000
_DRAWS = 19_999


@dataclass(frozen=True)
class Counts:
    hits: int
    misses: int
    false_alarms: int
    correct_rejections: int

    @property
    def signals(self) -> int:
        return self.hits + self.misses

    @property
    def noises(self) -> int:
        return self.false_alarms + self.correct_rejections

    @property
    def extreme(self) -> bool:
        """Whether a rate is 0 or 1, where its z would be infinite."""
        return 0 in (self.hits, self.misses, self.false_alarms, self.correct_rejections)

    @property
    def all_right(self) -> bool:
        return self.misses == self.false_alarms == 0

    @property
    def all_wrong(self) -> bool:
        return self.hits == self.correct_rejections == 0


@dataclass(frozen=True)
class Detection:
    """Measures of detection, all unknown unless both classes were seen."""

    d_prime: Estimate
    criterion: Estimate
    balanced_accuracy: Estimate
    corrected: bool  # Whether d' and c rest on the rates (k + 0.5) / (n + 1).


def detect(counts: Counts) -> Detection:
    """Values from the observed rates, with intervals from each rate's Jeffreys posterior."""
    if not counts.signals or not counts.noises:
        unknown = Estimate(None, None, None)
        return Detection(unknown, unknown, unknown, corrected=False)
    hit, alarm = _z_scores(counts)
    hits, alarms = (counts.hits, counts.misses), (counts.false_alarms, counts.correct_rejections)
    rejections = (counts.correct_rejections, counts.false_alarms)
    balanced = (counts.hits / counts.signals + counts.correct_rejections / counts.noises) / 2
    return Detection(
        d_prime=_estimate(hit - alarm, _ends_of_sum(hits, rejections, as_z=True)),
        criterion=_estimate(0.0 - (hit + alarm) / 2, -_ends_of_sum(hits, alarms, as_z=True) / 2),
        balanced_accuracy=_estimate(balanced, _ends_of_sum(hits, rejections, as_z=False).clip(0, 2) / 2),
        corrected=counts.extreme,
    )


def detect_or_bound(counts: Counts) -> Detection:
    """As `detect`, but answers that are all right, or all wrong, only bound d' and show no bias.

    There the corrected values would follow from the numbers of trials alone.
    """
    found = detect(counts)
    if counts.all_right:
        bound = Estimate(None, found.d_prime.low, None)
    elif counts.all_wrong:
        bound = Estimate(None, None, found.d_prime.high)
    else:
        return found
    return replace(found, d_prime=bound, criterion=Estimate(None, None, None), corrected=False)


def d_prime(counts: Counts) -> float | None:
    if not counts.signals or not counts.noises:
        return None
    hit, alarm = _z_scores(counts)
    return hit - alarm


def d_prime_difference(signals: Answers, noises: Answers) -> tuple[Estimate, float | None]:
    """The first player's d' minus the second's on the same cases, and its two-sided tail probability."""
    first, second = (d_prime(_counts(signals, noises, player)) for player in (0, 1))
    if first is None or second is None:
        return Estimate(None, None, None), None
    if first < second:
        # The same draws serve both orders of the players, so that the order cannot change a verdict.
        gap, p = d_prime_difference(*([(b, a) for a, b in answers] for answers in (signals, noises)))
        return negated(gap), p
    random = np.random.default_rng(0)
    draws = np.sort(_z_gaps(signals, random) - _z_gaps(noises, random))
    # The ends and p count the same draws, so that the interval excludes zero exactly when p is small.
    outside = round((_DRAWS + 1) * ALPHA / 2) - 1
    gap = _estimate(first - second, draws[[outside - 1, -outside]])
    against = int((draws <= 0).sum()) if first > second else _DRAWS
    p = min(1.0, 2 * (against + 1) / (_DRAWS + 1))
    if not against:
        # Past the last draw, a normal tail takes over: a floor under p would leave many pairs unresolvable.
        p = min(p, MeanError(float(draws.mean()), float(draws.std())).p)
    return gap, p


def _z_scores(counts: Counts) -> tuple[float, float]:
    extra = 0.5 if counts.extreme else 0.0
    hit = (counts.hits + extra) / (counts.signals + 2 * extra)
    alarm = (counts.false_alarms + extra) / (counts.noises + 2 * extra)
    return float(ndtri(hit)), float(ndtri(alarm))


def _ends_of_sum(first: tuple[int, int], second: tuple[int, int], *, as_z: bool) -> Floats:
    """The 95% interval of the sum of two rates, or of their z, each given as counts of yes and no.

    It convolves the two posteriors on one fine grid.
    """
    shapes = [(yes + 0.5, no + 0.5) for yes, no in (first, second)]
    rates = np.clip([betaincinv(*shape, (1e-7, 1 - 1e-7)) for shape in shapes], 1e-15, 1 - 1e-15)
    spans = ndtri(rates) if as_z else rates
    step = np.ptp(spans, axis=1).max() / _CELLS
    masses = []
    for shape, (low, high) in zip(shapes, spans, strict=True):
        edges = np.arange(low + step / 2, high, step)
        masses.append(np.diff(betainc(*shape, ndtr(edges) if as_z else edges), prepend=0, append=1))
    below = np.convolve(masses[0], masses[1]).cumsum()
    return np.asarray(spans[:, 0].sum() + step * (np.interp(_TAILS, below, np.arange(len(below))) + 0.5))


def _estimate(value: float, ends: Floats) -> Estimate:
    return Estimate(value, min(float(ends.min()), value), max(float(ends.max()), value))


def _counts(signals: Answers, noises: Answers, player: int) -> Counts:
    hits, alarms = (sum(answer[player] for answer in answers) for answers in (signals, noises))
    return Counts(hits, len(signals) - hits, alarms, len(noises) - alarms)


def _z_gaps(answers: Answers, random: np.random.Generator) -> Floats:
    """Draws of the gap in z between two players' rates, from their joint table's posterior."""
    seen = Counter(answers)
    # Jeffreys's prior of a half in every cell resolves equal players a little over 5% of the time.
    cells = [seen[True, True] + 0.5, seen[True, False] + 1, seen[False, True] + 1, seen[False, False] + 0.5]
    both, only_first, only_second, _ = random.dirichlet(cells, _DRAWS).T
    first, second = (ndtri(np.clip(both + only, 1e-12, 1 - 1e-12)) for only in (only_first, only_second))
    return np.asarray(first - second)
