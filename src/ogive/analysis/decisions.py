"""Each duel's verdict, worked out anew from the stored trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ogive.analysis.study import Study, StudyRow
from ogive.core.duel_records import DuelOrder, DuelVerdict, StoredDuel
from ogive.core.findings import Estimate
from ogive.core.study_records import Slot
from ogive.stats.duel import Evidence, SequentialTest

# Why there is no verdict: no case is left, --trials was reached, or the run has stopped or is under way.
Undecided: TypeAlias = Literal["no-more-cases", "trials", "unfinished"]

_MAX_POINTS = 300


@dataclass(frozen=True)
class Decision:
    """The duel on one family."""

    family: str
    new: str  # The rows' labels.
    old: str
    stored_old: bool
    order: DuelOrder
    margin: float | None
    verdict: DuelVerdict | None
    undecided: Undecided | None
    pairs: int  # With both scores, up to the verdict.
    lost: int  # With a score missing, up to the verdict.
    left_out: int
    sampled: int  # The pairs that `difference` rests on.
    difference: Estimate  # In score, new minus old.
    levels: tuple[float, float] | None  # The lowest and highest played.
    bar: float  # The evidence at which it stops.
    path: Sequence[tuple[int, Evidence]]  # The evidence after so many pairs.
    latest: bool  # Whether it belongs to the last command that ran a duel in its study.
    cut_short: Sequence[str]  # The labels of the rows that have no trials but the duel's.


def decision_of(duel: StoredDuel, study: Study, rows: Sequence[StudyRow]) -> Decision | None:
    """None unless the duel was played by some of `rows`, which are one family's from any studies."""
    terms = duel.terms
    own = {row.id: row for row in rows if row.folder == study.folder}
    if not all(condition in own for condition in terms.played):
        return None
    played = [own[condition] for condition in terms.played]
    old = played[-1].label
    if terms.stored_old:
        stored = [row.label for row in rows if row.id == terms.old and row.folder != study.folder]
        old = stored[0] if len(stored) == 1 else f"{terms.old_player} (stored)"
    return _decision(duel, played, old, latest=duel.run == max(each.run for each in study.duels))


def overall_verdict(decisions: Sequence[Decision]) -> DuelVerdict | None:
    """Worse on any family is worse. A pass needs a verdict on them all."""
    verdicts = {each.verdict for each in decisions}
    if "worse" in verdicts:
        return "worse"
    if None in verdicts or not verdicts:
        return None
    return "better" if "better" in verdicts else "equivalent"


def _decision(duel: StoredDuel, played: Sequence[StudyRow], old: str, latest: bool) -> Decision:
    terms, test = duel.terms, SequentialTest.of(duel.terms)
    path = [(0, test.evidence)]
    slots: list[Slot] = []
    for deal, gap in zip(duel.deals, duel.gaps, strict=False):
        test.add(gap)
        slots += deal.slots
        path.append((test.pairs, test.evidence))
        if test.verdict:
            break
    levels = [slot.level for slot in slots]
    step = -(-len(path) // _MAX_POINTS)
    whole_set = terms.available is not None and duel.dealt >= terms.available
    return Decision(
        family=played[0].condition.family,
        new=played[0].label,
        old=old,
        stored_old=terms.stored_old,
        order=terms.order,
        margin=terms.margin,
        verdict=test.verdict,
        undecided=None if test.verdict else _why_undecided(duel),
        pairs=test.pairs,
        lost=len(slots) - test.pairs,
        left_out=terms.left_out,
        sampled=test.sampled,
        difference=test.difference(),
        levels=(min(levels), max(levels)) if levels else None,
        bar=test.bar,
        path=[*path[:-1:step], path[-1]],
        latest=latest,
        cut_short=[row.label for row in played if not whole_set and len(row.played().trials) <= duel.dealt],
    )


def _why_undecided(duel: StoredDuel) -> Undecided:
    terms = duel.terms
    if len(duel.gaps) < len(duel.deals):
        return "unfinished"
    if terms.available is not None and duel.dealt >= terms.available:
        return "no-more-cases"
    return "trials" if duel.dealt + terms.largest_deal > terms.max_pairs else "unfinished"
