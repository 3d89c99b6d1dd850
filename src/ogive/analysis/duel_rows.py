"""Puts a family's duels on its card, and takes off what stopping at a verdict would make misleading."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.decisions import Decision, decision_of
from ogive.analysis.study import Study
from ogive.core.caveats import Caveat

_STOPPED_AT_VERDICT = Caveat(
    "stopped-at-verdict",
    "A duel stopped this row at its verdict. Its own interval does not allow for that, "
    "and the gap to the other side tends to be overstated.",
)


def with_decisions(card: FamilyCard, studies: Sequence[Study]) -> FamilyCard:
    sources = [row.source for row in card.rows]
    found = [decision_of(duel, study, sources) for study in studies for duel in study.duels]
    decisions = [each for each in found if each]
    if not decisions:
        return card
    # The usual test is for a number of trials that was fixed beforehand.
    replaced = [{each.new, each.old} for each in decisions if each.cut_short]
    differences = [each for each in card.differences if {each.a, each.b} not in replaced]
    rows = [_noted(row, decisions) for row in card.rows]
    return replace(card, rows=rows, differences=differences, decisions=decisions)


def _noted(row: Row, decisions: Sequence[Decision]) -> Row:
    if any(each.verdict and row.source.label in each.cut_short for each in decisions):
        return replace(row, caveats=[*row.caveats, _STOPPED_AT_VERDICT])
    return row
