"""Verdicts as Inspect's scores, and a card's headline as its metrics."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState
from pydantic import TypeAdapter

from ogive.core.errors import UsageError
from ogive.core.family import Family, Played
from ogive.core.findings import Threshold
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json
from ogive.core.study_records import Condition
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import installed_family

STORED = "ogive"
_WORTH_COUNTING = (Outcome.TRUNCATED, Outcome.REFUSED, Outcome.UNREADABLE, Outcome.EXHAUSTED)


def stored_trial(condition: Condition, trial: Trial) -> Json:
    """All that a score carries, so that metrics can be worked out again from a log alone."""
    return {"condition": as_stored(condition), "trial": as_stored(trial)}


def score_of(stored: Json) -> Score:
    trial = stored["trial"]
    return Score(
        value=math.nan if trial["score"] is None else float(trial["score"]),
        answer=trial["outcome"],
        explanation=trial["reason"],
        metadata=dict(stored),
    )


def headline_values(condition: Condition, family: Family | None, trials: Sequence[Trial]) -> dict[str, float]:
    """The metrics of scored trials: the card's headline first, then its interval and counts of failures."""
    from ogive.analysis.card import usual_headline
    from ogive.analysis.curve_fitting import curve_of

    own = None
    if family and trials:
        own = family.measure(Played(condition.player, condition.schedule, trials))
    quantity = (own and own.headline) or usual_headline(condition, trials, curve_of(condition, trials))
    name, estimate = re.sub(r"\W+", "_", re.sub("['′]", " prime", quantity.label)), quantity.estimate
    details = {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    if isinstance(estimate, Threshold) and estimate.beyond:
        levels = [trial.level for trial in trials]
        details[f"{name}_{estimate.beyond}"] = max(levels) if estimate.beyond == "above" else min(levels)
    counts = Counter(trial.outcome for trial in trials)
    return {
        name: math.nan if estimate.value is None else estimate.value,
        **{key: value for key, value in details.items() if value is not None},
        **{outcome.value: counts[outcome] for outcome in _WORTH_COUNTING if counts[outcome]},
    }


@metric(scores="unreduced")
def headline() -> Metric:
    def compute(scores: list[SampleScore]) -> Value:
        stored = [each.score.metadata for each in scores if each.score.metadata]
        if not stored:
            return math.nan
        condition = TypeAdapter(Condition).validate_python(stored[0]["condition"])
        trials = TypeAdapter(list[Trial]).validate_python([each["trial"] for each in stored])
        return headline_values(condition, installed_family(condition), trials)

    return compute


@scorer(metrics=[headline()])
def verdict() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        stored = state.store.get(STORED)
        if stored is None:
            raise UsageError("No episode was played. An ogive task needs its own solver: leave out --solver.")
        return score_of(stored)

    return score
