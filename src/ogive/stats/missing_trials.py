"""Trials that were started and gave no result, which may well have been failures."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ogive.core.findings import Threshold
from ogive.stats.curve import Curve
from ogive.stats.dial_range import DialRange, Floats
from ogive.stats.level_counts import LevelCounts

_RISING_Z = 2.05  # Passed by chance once in fifty.
_LATER_Z = 2.326  # Once in a hundred.
_MIN_LOSSES = 3
# On a fast server, an error and a reply differ in time for reasons of no interest.
_MIN_LATE_RATIO, _MIN_LATE_SECONDS = 1.25, 0.02
_MIN_MATERIAL_SHIFT = 0.01  # Of the dial.


@dataclass(frozen=True)
class Play:
    """One place in a schedule, with all that was tried there."""

    level: float
    passed: bool | None  # None if it has no score.
    item: Hashable = None  # Equal for repeats of one task.
    cluster: Hashable = None
    turns: int = 1
    seconds: float | None = None  # Per turn of the attempt that was scored.
    lost_turns: int = 0  # Those at which a call, or the trial, ended in a fault.
    lost_seconds: float | None = None  # The longest that such a call had run.
    unfinished: bool = False


def faults_depend_on_result(plays: Sequence[Play], dial: DialRange) -> bool:
    """Whether faults rise with the level, or come later than replies do. Failures do both."""
    ended = [play for play in plays if not play.unfinished]
    if sum(bool(play.lost_turns) for play in ended) < _MIN_LOSSES:
        return False
    # By the turn, since a longer episode meets more faults whatever their cause.
    turns = [max(play.turns, play.lost_turns, 1) for play in ended]
    by_level = LevelCounts.of(
        dial, [play.level for play in ended], [play.lost_turns for play in ended], turns
    )
    return by_level.trend() > _RISING_Z or _faults_come_late(ended)


def _faults_come_late(plays: Sequence[Play]) -> bool:
    """By the Mann-Whitney test."""
    lost = np.array([play.lost_seconds for play in plays if play.lost_seconds is not None])
    replies = np.sort([play.seconds for play in plays if play.seconds is not None])
    if lost.size < _MIN_LOSSES or not replies.size:
        return False
    # Quick refusals, such as throttles, hide no reply, and must not mask the faults that might.
    lost = lost[lost >= replies[0]]
    faster = np.searchsorted(replies * _MIN_LATE_RATIO + _MIN_LATE_SECONDS, lost)
    pairs = lost.size * replies.size
    return bool(faster.sum() - pairs / 2 > _LATER_Z * math.sqrt(pairs * (lost.size + replies.size + 1) / 12))


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveWithLosses(Curve):
    """The curve of the scored trials, with a threshold that allows for the others having been failures."""

    as_failures: Curve
    unfinished: int
    faulted: int  # Only counted where faults seem to depend on the result.

    @property
    def as_dropped(self) -> Threshold:
        return self._own_threshold

    @cached_property
    def losses_matter(self) -> bool:
        return differ_materially(self.as_failures.threshold, self.as_dropped, self.dial)

    @cached_property
    def threshold(self) -> Threshold:
        """Its interval spans both, and it has a value only where they agree."""
        worst, best = self.as_failures.threshold, self.as_dropped
        low = None if worst.low is None or best.low is None else min(worst.low, best.low)
        high = None if worst.high is None or best.high is None else max(worst.high, best.high)
        if self.losses_matter:
            return Threshold(None, low, high)
        return Threshold(best.value, low, high, best.beyond)

    def threshold_bounds(self, shares: Floats) -> tuple[Floats, Floats]:
        worst, best = self.as_failures.threshold_bounds(shares), super().threshold_bounds(shares)
        return np.minimum(worst[0], best[0]), np.maximum(worst[1], best[1])


def differ_materially(lower: Threshold, higher: Threshold, dial: DialRange) -> bool:
    """Whether one lies above the other by over about one standard error, and over 1% of the dial."""
    if lower.value is None or higher.value is None:
        return (lower.value, lower.beyond) != (higher.value, higher.beyond)
    value, high, other = dial.position(
        [lower.value, dial.high if lower.high is None else lower.high, higher.value]
    )
    return bool(other - value > max((high - value) / 2, _MIN_MATERIAL_SHIFT))
