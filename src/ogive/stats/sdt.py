"""Signal detection: how well a player tells two classes apart (d'), and which way it leans (c)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import betaincinv, ndtr, ndtri

from ogive.core.findings import Estimate
from ogive.stats.spread import Floats

Answers: TypeAlias = Sequence[tuple[bool, bool]]
"""For each case of one class, whether each of two players said yes."""

_QUANTILES = (np.arange(600) + 0.5) / 600
_DRAWS = 20_000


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


@dataclass(frozen=True)
class Detection:
    """All unknown unless both classes were seen."""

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
    hits = _posterior_z(counts.hits, counts.misses)[:, None]
    alarms = _posterior_z(counts.false_alarms, counts.correct_rejections)
    balanced = (counts.hits / counts.signals + counts.correct_rejections / counts.noises) / 2
    return Detection(
        d_prime=_estimate(hit - alarm, hits - alarms),
        criterion=_estimate(0.0 - (hit + alarm) / 2, -(hits + alarms) / 2),
        balanced_accuracy=_estimate(balanced, (ndtr(hits) + ndtr(-alarms)) / 2),
        corrected=counts.extreme,
    )


def d_prime(counts: Counts) -> float | None:
    if not counts.signals or not counts.noises:
        return None
    hit, alarm = _z_scores(counts)
    return hit - alarm


def d_prime_difference(signals: Answers, noises: Answers) -> tuple[Estimate, float | None]:
    """The first player's d' less the second's on the same cases, and its two-sided tail probability."""
    first, second = (d_prime(_counts(signals, noises, player)) for player in (0, 1))
    if first is None or second is None:
        return Estimate(None, None, None), None
    random = np.random.default_rng(0)
    draws = _z_gaps(signals, random) - _z_gaps(noises, random)
    return _estimate(first - second, draws), 2 * float(min((draws < 0).mean(), (draws > 0).mean()))


def _z_scores(counts: Counts) -> tuple[float, float]:
    extra = 0.5 if counts.extreme else 0.0
    hit = (counts.hits + extra) / (counts.signals + 2 * extra)
    alarm = (counts.false_alarms + extra) / (counts.noises + 2 * extra)
    return float(ndtri(hit)), float(ndtri(alarm))


def _posterior_z(yes: int, no: int) -> Floats:
    """Equally likely values of a rate's z."""
    if yes > no:  # Floats are finer near 0 than near 1.
        return -_posterior_z(no, yes)
    return np.asarray(ndtri(betaincinv(yes + 0.5, no + 0.5, _QUANTILES)))


def _estimate(value: float, possible: Floats) -> Estimate:
    low, high = np.quantile(possible, (0.025, 0.975))
    return Estimate(value, min(float(low), value), max(float(high), value))


def _counts(signals: Answers, noises: Answers, player: int) -> Counts:
    hits, alarms = (sum(answer[player] for answer in answers) for answers in (signals, noises))
    return Counts(hits, len(signals) - hits, alarms, len(noises) - alarms)


def _z_gaps(answers: Answers, random: np.random.Generator) -> Floats:
    """Draws of the gap in z between two players' rates, from the joint table that keeps their pairing."""
    seen = Counter(answers)
    # Each player's own rate keeps its Jeffreys prior, of half a yes and half a no.
    cells = [seen[first, second] + 0.25 for first in (True, False) for second in (True, False)]
    both, only_first, only_second, _ = random.dirichlet(cells, _DRAWS).T
    first, second = (ndtri(np.clip(both + only, 1e-12, 1 - 1e-12)) for only in (only_first, only_second))
    return np.asarray(first - second)
