"""Neighbouring levels pooled, since a search leaves only a trial or two at each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import log
from statistics import fmean

from ogive.analysis.study import StudyRow
from ogive.core.findings import Estimate
from ogive.core.transcripts import Outcome, Trial
from ogive.stats.means import mean_interval
from ogive.stats.trial_means import mean_of_trials

_MIN_FOR_TOKENS = 3  # Fewer say next to nothing about the spread of something with no upper bound.


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    centre: float  # The mean level of its trials.
    scored: Sequence[Trial]
    outcomes: Mapping[Outcome, int]
    cluster: str | None  # The tag by which its trials are clustered.

    @property
    def trials(self) -> int:
        return len(self.scored)

    @property
    def output_tokens(self) -> float | None:
        """The mean over the scored trials that reported them."""
        return mean_of_known(trial.usage.output_tokens for trial in self.scored)

    @cached_property
    def tokens(self) -> Estimate:
        """That mean with its interval, which it lacks where the trials are too few."""
        counts = [t.usage.output_tokens for t in self.scored if t.usage.output_tokens is not None]
        if len(counts) < _MIN_FOR_TOKENS:
            return Estimate(self.output_tokens, None, None)
        return mean_interval(counts, bounded=False)

    @cached_property
    def score(self) -> Estimate:
        return mean_of_trials(self.scored, self.cluster)

    @cached_property
    def passing(self) -> Estimate:
        """The pass rate with its interval, in which repeats of a case count as one."""
        return mean_of_trials(self.scored, self.cluster, measure=lambda trial: float(trial.passed))

    @property
    def passes(self) -> int:
        return self.outcomes.get(Outcome.PASS, 0)

    @property
    def pass_rate(self) -> float | None:
        return self.passes / self.trials if self.trials else None


def level_bins(row: StudyRow, max_bins: int) -> list[Bin]:
    """The row's trials in at most `max_bins` bins, from easy to hard."""
    trials = sorted(row.trials, key=lambda trial: trial.level)
    groups = [list(group) for _, group in groupby(trials, key=lambda trial: trial.level)]
    scale = log if row.condition.dial.log else float

    def merge_cost(index: int) -> float:
        """What joining two neighbours would hide: small and close groups go first."""
        left, right = groups[index], groups[index + 1]
        return (scale(right[-1].level) - scale(left[0].level)) * (len(left) + len(right))

    while len(groups) > max_bins:
        index = min(range(len(groups) - 1), key=merge_cost)
        groups[index] += groups.pop(index + 1)
    return [_bin(group, row.condition.design.cluster) for group in groups]


def _bin(trials: Sequence[Trial], cluster: str | None) -> Bin:
    scored = [trial for trial in trials if trial.outcome.scored]
    return Bin(
        low=trials[0].level,
        high=trials[-1].level,
        centre=fmean(trial.level for trial in scored or trials),
        scored=scored,
        outcomes=Counter(trial.outcome for trial in trials),
        cluster=cluster,
    )


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
