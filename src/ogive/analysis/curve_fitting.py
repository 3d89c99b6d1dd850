"""A row's trials, as the curve-fitting functions take them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ogive.core.study_records import Condition
from ogive.core.transcripts import Outcome, Trial
from ogive.stats.curve import Curve, fit_curve


def fit_arguments(
    condition: Condition, trials: Sequence[Trial], successes: Collection[Outcome] = (Outcome.PASS,)
) -> dict[str, Any]:
    """The arguments of a fit to scored trials. The repeats of a case share the weight of one trial."""
    repeats = Counter(trial.case for trial in trials)
    dial = condition.dial
    return {
        "observations": [(trial.level, trial.outcome in successes) for trial in trials],
        "weight": [1 / repeats[trial.case] for trial in trials],
        "low": dial.low,
        "high": dial.high,
        "log": dial.log,
        "guess": condition.design.guess,
    }


def curve_of(
    condition: Condition, trials: Sequence[Trial], successes: Collection[Outcome] = (Outcome.PASS,)
) -> Curve | None:
    if not (condition.design.curve and trials):
        return None
    return fit_curve(**fit_arguments(condition, trials, successes))
