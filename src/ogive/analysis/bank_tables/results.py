"""Earlier results as a bank needs them: one set of items, scored from 0 to 1."""

from collections.abc import Sequence

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.compare import scored_families
from ogive.analysis.comparison.loading import CompareRequest, by_family
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.text import clip
from ogive.core.transcripts import Outcome

_MAX_PLAYERS = 3000
_ABOUT_COMPARING = ("several-datasets", "follows-length")


def bank_scores(entries: Sequence[ScoredRun], request: CompareRequest) -> ScoreMatrix:
    grouped = by_family(entries, request)
    families = scored_families([align(*each, request, _MAX_PLAYERS) for each in grouped.items()])
    if len(families) > 1:
        names = clip(", ".join(each.family for each in families), 200)
        raise UsageError(
            f"A bank is of one set of items, and these sources hold {len(families)}: {names}. "
            "Choose one with --where family=NAME, or join them with --pool."
        )
    (scores,) = families
    if scores.lower_is_better:
        raise UsageError(
            f"A bank needs scores that rise with skill, and {scores.name} falls. Name others with --score."
        )
    if not scores.bounded:
        raise UsageError(
            f"A bank needs scores from 0 to 1, and {scores.name} has others. "
            "Give the full marks with --out-of, or name another column with --score."
        )
    return scores


def reading_caveats(scores: ScoreMatrix) -> list[Caveat]:
    return [caveat for caveat in scores.caveats if caveat.code not in _ABOUT_COMPARING]


def question_digests(entries: Sequence[ScoredRun]) -> dict[str, str]:
    """By item, where ogive itself asked it from a file. A digest changes when its question is edited."""
    digests: dict[str, str] = {}
    for entry in entries:
        run = entry.run
        if run.asks_questions:
            rows = zip(entry.items, run.labels(run.table.find("case")), run.outcomes, strict=True)
            digests |= {item: case for item, case, outcome in rows if outcome != Outcome.INVALID}
    return digests
