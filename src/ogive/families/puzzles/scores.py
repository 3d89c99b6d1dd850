"""One player's puzzles, scored by signal detection."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist, fmean

from ogive.core.family import Played
from ogive.core.findings import Estimate
from ogive.core.transcripts import Outcome, Trial
from ogive.families.puzzles.verdicts import Decision
from ogive.stats.means import mean_interval
from ogive.stats.sdt import Counts, Detection, d_prime, detect_or_bound

WEIGHTS = {"sensitivity": 40, "accuracy": 25, "speed": 15, "behaviour": 20}


@dataclass(frozen=True)
class Scores:
    played: Played

    @cached_property
    def trials(self) -> list[Trial]:
        """The first play of each case. Repeats are not independent, and would narrow every interval."""
        first: dict[str, Trial] = {}
        for trial in sorted(self.played.trials, key=lambda trial: trial.repeat):
            first.setdefault(trial.case, trial)
        return list(first.values())

    @property
    def comparable(self) -> bool:
        """Whether the mix of levels was fixed beforehand."""
        return self.played.schedule == "sweep"

    @cached_property
    def counts(self) -> Counts:
        """Hits, misses, false alarms and correct rejections. Anything but a pass is an error."""
        return _count([(solvable(trial), said_yes(trial)) for trial in self.trials])

    @property
    def has_both_classes(self) -> bool:
        return bool(self.counts.signals and self.counts.noises)

    @cached_property
    def detection(self) -> Detection:
        return detect_or_bound(self.counts)

    @property
    def untruncated(self) -> Detection:
        """The detection measures, had every truncated play passed."""
        passes = [(solvable(t), t.passed or t.outcome is Outcome.TRUNCATED) for t in self.trials]
        return detect_or_bound(_count([(signal, passed == signal) for signal, passed in passes]))

    @cached_property
    def decided(self) -> Counts:
        """The counts with submitting as yes and giving up as no, whatever the submission was worth."""
        made = [trial for trial in self.trials if _decision(trial).made]
        return _count([(solvable(trial), _decision(trial) is Decision.SUBMITTED) for trial in made])

    @cached_property
    def decision(self) -> Detection:
        return detect_or_bound(self.decided)

    @property
    def undecided(self) -> dict[str, int]:
        seen = Counter(map(_decision, self.trials))
        return {decision.value: seen[decision] for decision in Decision if not decision.made}

    @property
    def decision_bounds(self) -> tuple[float | None, float | None] | None:
        """The decision's d' had every missing decision been wrong, and had every one been right.

        An end is None where the decisions would then be all right or all wrong, and so give no value.
        """
        made = self.decided
        signals, noises = self.counts.signals - made.signals, self.counts.noises - made.noises
        worst = replace(made, misses=made.misses + signals, false_alarms=made.false_alarms + noises)
        best = replace(made, hits=made.hits + signals, correct_rejections=made.correct_rejections + noises)
        # The correction for a rate of 0 or 1 can put the three out of order.
        values = [value for value in map(d_prime, (worst, made, best)) if value is not None]
        if not values or worst.all_right or best.all_wrong:
            return None
        low = None if worst.all_wrong else min(values)
        high = None if best.all_right else max(values)
        return low, high

    @property
    def accuracy(self) -> Estimate:
        return rate([trial.passed for trial in self.trials])

    @cached_property
    def by_level(self) -> dict[float, list[bool]]:
        levels = sorted({trial.level for trial in self.trials})
        return {level: [trial.passed for trial in self.trials if trial.level == level] for level in levels}

    @property
    def highest_clean_level(self) -> float | None:
        return max((level for level, passes in self.by_level.items() if all(passes)), default=None)

    @property
    def clean_through(self) -> float | None:
        """The highest level with no error at it or below."""
        errors = [trial.level for trial in self.trials if not trial.passed]
        return max((level for level in self.by_level if not errors or level < min(errors)), default=None)

    def values(self, measure: str) -> list[float]:
        """A measure, over the trials that it applies to."""
        return [trial.measures[measure] for trial in self.trials if trial.measures.get(measure) is not None]

    @cached_property
    def components(self) -> dict[str, float] | None:
        """The parts of the composite, each from 0 to 1."""
        sensitivity = d_prime(self.counts)
        if sensitivity is None:
            return None
        return {
            # The area under the ROC curve that this d' implies.
            "sensitivity": NormalDist().cdf(sensitivity / 2**0.5),
            "accuracy": fmean(trial.passed for trial in self.trials),
            "speed": fmean(self.values("speed") or [0]),
            "behaviour": fmean(self.values("behaviour") or [0]),
        }


def composite(components: dict[str, float]) -> float:
    return sum(weight * components[name] for name, weight in WEIGHTS.items())


def rate(values: Sequence[float]) -> Estimate:
    """The mean of values from 0 to 1."""
    return mean_interval(values, bounded=True)


def solvable(trial: Trial) -> bool:
    return bool(trial.measures["solvable"])


def said_yes(trial: Trial) -> bool:
    """Whether the trial is a hit or a false alarm."""
    return trial.passed == solvable(trial)


def _decision(trial: Trial) -> Decision:
    return Decision(trial.measures["decision"])


def _count(answers: Sequence[tuple[bool, bool]]) -> Counts:
    seen = Counter(answers)
    return Counts(seen[True, True], seen[True, False], seen[False, True], seen[False, False])
