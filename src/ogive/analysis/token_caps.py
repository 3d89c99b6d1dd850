"""A row's threshold or score at smaller token caps, from the lengths of its replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ogive.analysis.curve_fitting import plays_of
from ogive.analysis.curve_results import threshold_label
from ogive.core.findings import Estimate, Threshold
from ogive.core.study_records import Condition
from ogive.core.transcripts import Trial
from ogive.stats.curve import Curve
from ogive.stats.missing_trials import CurveWithLosses
from ogive.stats.smaller_caps import capped_threshold, telling_caps
from ogive.stats.trial_means import mean_of_trials

_MAX_UNKNOWN = 0.2  # The share of trials that may lack a length.


@dataclass(frozen=True)
class AtCap:
    max_tokens: int
    cut: int  # The trials that earned something, and had a longer reply.
    estimate: Estimate  # A Threshold, where the row has a curve.


@dataclass(frozen=True)
class SmallerCaps:
    caps: Sequence[AtCap]  # Rising.
    left_out: int  # The trials of unknown length.
    label: str  # Of the estimates.
    asked: bool  # Whether the user named the caps.

    @property
    def of_scores(self) -> bool:
        return not isinstance(self.caps[0].estimate, Threshold)


def smaller_caps(
    condition: Condition, scored: Sequence[Trial], curve: Curve | None, wanted: Sequence[int] | None
) -> SmallerCaps | None:
    """At the caps `wanted`. By default at a few round ones, and at the smallest that cuts nothing.

    None where the lengths are unknown, or where the row's own result could not be had this way.
    """
    if wanted is not None and not wanted:
        return None
    if condition.schedule == "bank" or (curve is None and condition.schedule != "sweep"):
        return None
    if isinstance(curve, CurveWithLosses) and curve.losses_matter:
        return None
    trials = _of_known_length(sorted(scored, key=lambda trial: trial.id))
    lengths = [_length(trial) for trial in trials if _earned(trial, curve)]
    left_out = len(scored) - len(trials)
    if not lengths or not max(lengths) or left_out > _MAX_UNKNOWN * len(scored):
        return None
    asked = wanted is not None
    if wanted is None:
        wanted = [*telling_caps(lengths), max(lengths)]
    plays = plays_of(trials, cluster=condition.design.cluster) if curve else []
    found = []
    # Past the row's own cap, nothing is known of the replies that it cut.
    for cap in sorted(cap for cap in set(wanted) if cap <= (condition.max_tokens or cap)):
        cut = [_earned(trial, curve) and _length(trial) > cap for trial in trials]
        if curve is None:
            estimate = mean_of_trials(trials, condition.design.cluster, measure=partial(_score_within, cap))
        elif any(cut) or left_out:
            estimate = capped_threshold(curve, plays, cut)
        else:
            estimate = curve.threshold
        found.append(AtCap(cap, sum(cut), estimate))
    label = threshold_label(curve) if curve else "mean score"
    return SmallerCaps(found, left_out, label, asked) if found else None


def _of_known_length(trials: Sequence[Trial]) -> Sequence[Trial]:
    """A failure fails at any cap. But if passes are left out, failures must be, or the rate would fall."""
    if all(trial.longest_reply_tokens is not None for trial in trials if trial.score):
        return trials
    return [trial for trial in trials if trial.longest_reply_tokens is not None]


def _earned(trial: Trial, curve: Curve | None) -> bool:
    return trial.passed if curve else bool(trial.score)


def _length(trial: Trial) -> int:
    return trial.longest_reply_tokens or 0


def _score_within(cap: int, trial: Trial) -> float | None:
    return 0.0 if _length(trial) > cap else trial.score
