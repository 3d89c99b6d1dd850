"""What each row of a family shows about one need."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

from ogive.analysis.card_parts import Row
from ogive.analysis.choosing.needs import Need
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.stats.bar_chances import among_many, score_chance, threshold_chance
from ogive.stats.curve import UNKNOWN
from ogive.stats.trial_means import mean_of_trials

# Under these flags the estimate itself is in doubt. Under the others it holds for the row as it was run.
_DOUBTS = ("drift", "low-coverage", "model-changed", "upstream-changed", "stale-grades")
_DOUBTS_OF_A_THRESHOLD = (*_DOUBTS, "poor-fit")
_DOUBTS_OF_A_SCORE = (*_DOUBTS, "context-limited", "unfinished", "fault-dependent")


@dataclass(frozen=True)
class Evidence:
    row: Row
    estimate: Estimate
    chance: float | None  # That the row truly meets the need. None where its trials cannot tell.
    set_aside: str = ""  # Why the row cannot be chosen, whatever its chance.


def evidence_for(need: Need, rows: list[Row]) -> list[Evidence]:
    found = [_of_threshold(row, need) for row in rows] if need.on_threshold else _of_scores(rows, need)
    chances = iter(among_many([each.chance for each in found if each.chance is not None]))
    return [each if each.chance is None else replace(each, chance=next(chances)) for each in found]


def _of_threshold(row: Row, need: Need) -> Evidence:
    if row.fit is None:
        return Evidence(row, UNKNOWN, None, "it has no threshold" if row.trials else "it has no scored trial")
    threshold, chance = row.fit.threshold, threshold_chance(row.fit.curve, need.bar)
    if chance is not None:
        return Evidence(row, threshold, chance, _doubt(row, _DOUBTS_OF_A_THRESHOLD))
    low, high = row.fit.tried
    why = (
        "its trials place no threshold" if low <= need.bar <= high else "it was not played at the bar's level"
    )
    return Evidence(row, threshold, None, why)


def _of_scores(rows: list[Row], need: Need) -> list[Evidence]:
    scores = [(row, _score(row)) for row in rows]
    works = Counter(_work(row) for row, score in scores if score)
    if not works and any(row.trials for row in rows):
        raise UsageError(
            f"No row of {need.family.family} has a score: a search goes to where half pass. "
            "Ask for a threshold, or run with --schedule sweep."
        )
    found = []
    for row, score in scores:
        if score is None:
            why = "a search's pass rate is no score" if row.trials else "it has no scored trial"
            found.append(Evidence(row, UNKNOWN, None, why))
        elif _work(row) != works.most_common(1)[0][0]:
            found.append(Evidence(row, score, None, "its score is over other levels than the rest's"))
        elif (chance := score_chance(score, need.bar)) is None:
            found.append(Evidence(row, score, None, "its trials are too few"))
        else:
            found.append(Evidence(row, score, chance, _doubt(row, _DOUBTS_OF_A_SCORE)))
    return found


def _score(row: Row) -> Estimate | None:
    """The family's own estimate of the score, or the mean of a sweep."""
    condition = row.source.condition
    own = row.measures.get("score")
    if isinstance(own, Estimate):
        return None if own.value is None else own
    if condition.schedule != "sweep" or not row.trials:
        return None
    return mean_of_trials(row.source.trials, condition.design.cluster)


def _work(row: Row) -> Hashable:
    return row.source.condition.levels


def _doubt(row: Row, doubts: tuple[str, ...]) -> str:
    if any(caveat.code == "stopped-at-verdict" for caveat in row.caveats):
        return "a duel stopped it at its verdict, which biases its own result"
    flags = [flag for flag in row.flags if flag in doubts]
    return f"it is flagged {' and '.join(flags)}" if flags else ""
