"""Neighbouring levels pooled, since a search leaves only a trial or two at each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log
from statistics import fmean

from ogive.analysis.study import StudyRow
from ogive.core.transcripts import Outcome, Trial


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    centre: float  # The mean level of its trials.
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    # Means over the scored trials that reported them.
    score: float | None
    output_tokens: float | None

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
    return [_bin(group) for group in groups]


def _bin(trials: Sequence[Trial]) -> Bin:
    scored = [trial for trial in trials if trial.outcome.scored]
    return Bin(
        low=trials[0].level,
        high=trials[-1].level,
        centre=fmean(trial.level for trial in scored or trials),
        trials=len(scored),
        outcomes=Counter(trial.outcome for trial in trials),
        score=mean_of_known(trial.score for trial in scored),
        output_tokens=mean_of_known(trial.usage.output_tokens for trial in scored),
    )


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
