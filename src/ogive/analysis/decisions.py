"""Each duel's verdict, worked out anew from the stored trials, and the sentences that state it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ogive.analysis.study import Study, StudyRow
from ogive.core.duel_records import DuelOrder, DuelVerdict, StoredDuel
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_text, level_text
from ogive.core.study_records import Slot
from ogive.core.text import counted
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


def sentences(decision: Decision) -> list[str]:
    """The verdict, and then what it does and does not say."""
    return [verdict_sentence(decision), *_scope(decision), *_missing(decision)]


def overall_sentence(decisions: Sequence[Decision]) -> str:
    verdict = overall_verdict(decisions) or "undecided"
    return f"Over all {len(decisions)} families, the verdict is: {verdict}."


def verdict_sentence(decision: Decision) -> str:
    on, pairs = f"On {decision.family}, {decision.new}", counted(decision.pairs, "pair")
    if decision.verdict is None:
        undecided = f"{on} against {decision.old} is undecided after {pairs}, which does not mean equal."
        return f"{undecided} {_cure(decision)}"
    if decision.verdict == "equivalent":
        points = level_text(100 * (decision.margin or 0))
        return f"{on} is within {points} points of {decision.old}: decided after {pairs}."
    return f"{on} is {decision.verdict} than {decision.old}: decided after {pairs}."


def _cure(decision: Decision) -> str:
    """Why a duel has no verdict, and how to go on."""
    if decision.undecided == "unfinished":
        return "Run the same command again to resume."
    margin = "a wider --margin" if decision.margin else "a --margin"
    if decision.undecided == "trials":
        return f"It reached its cap. Raise --trials, or give {margin}."
    if decision.stored_old:
        return f"The stored study has no more cases. Extend it and run this again, or give {margin}."
    return f"No case is left. Add cases, or give {margin}."


def _scope(decision: Decision) -> Iterator[str]:
    if decision.order == "bank" and decision.verdict in ("better", "worse"):
        yield (
            "This rests on both sides finding the same cases hard as the bank's players did, since the bank "
            "chose what to ask. A side that fails easy cases can be ahead on those and behind on the whole "
            "set. For an error rate of 5% whatever the players are, leave out --bank."
        )
    if decision.difference.value is None:
        return
    size = estimate_text(decision.difference, share=True).replace("%", "")
    where = ""
    if decision.order == "bank":
        where = f" on the {counted(decision.sampled, 'pair')} drawn at random"
    elif decision.order == "dial" and decision.levels:
        low, high = map(level_text, decision.levels)
        where = f" at level {low}" if low == high else f" at the levels played ({low} to {high})"
    yield f"New minus old{where} is {size} points, by an interval that allows for stopping early."
    if decision.order == "dial" and decision.verdict == "equivalent":
        yield "The margin is on the pass rate at those levels, and not on the threshold or on other levels."


def _missing(decision: Decision) -> Iterator[str]:
    if decision.lost:
        yield f"A score is missing in {counted(decision.lost, 'more pair')}, which helped no verdict."
    if decision.left_out:
        yield f"This leaves out {counted(decision.left_out, 'case')} that the stored study did not play."
