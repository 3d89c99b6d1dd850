"""The card as JSON."""

from dataclasses import fields
from typing import Any

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.curve_results import CurveResults
from ogive.analysis.decisions import Decision, overall_verdict
from ogive.analysis.study import Study
from ogive.core.findings import Difference, Quantity
from ogive.core.json_encoding import as_stored


def card_json(card: CardData) -> dict[str, Any]:
    """The card in plain values only: dicts, lists, strings, numbers and None."""
    records = {
        "rows": [_row(row) for row in card.rows],
        "differences": [_difference(f, each) for f in card.families for each in f.differences],
        "families": [_family(family) for family in card.families],
        "studies": [_study(study) for study in card.studies],
        **_duels(card),
    }
    plain: dict[str, Any] = as_stored(records)
    return plain


def _duels(card: CardData) -> dict[str, Any]:
    duels = [_duel(each) for family in card.families for each in family.decisions]
    if not duels:
        return {}
    decision = {
        "verdict": overall_verdict(card.decisions),
        "pairs": sum(each.pairs for each in card.decisions),
    }
    return {"decision": decision, "duels": duels}


def _duel(decision: Decision) -> dict[str, Any]:
    names = ("family", "new", "old", "verdict", "undecided", "pairs", "lost", "margin", "order")
    return {**{name: getattr(decision, name) for name in names}, "diff": decision.difference}


def _row(row: Row) -> dict[str, Any]:
    condition, spending, fit = row.source.condition, row.source.spending, row.fit
    common = {
        "player": condition.player,
        "family": condition.family,
        "family_version": condition.family_version,
        "label": row.source.label,
        "played_by": condition.played_by,
        "condition": row.source.id,
        "kind": condition.kind,
        "meta": row.source.meta,
        "trials": row.trials,
        "outcomes": row.outcomes,
        "headline": _quantity(row.headline),
        **curve_json(fit),
        "untruncated": row.untruncated and _quantity(row.untruncated),
        "smaller_caps": _smaller_caps(row),
        "context_limit": row.context_limit,
        "schedule": condition.schedule,
        "max_tokens": condition.max_tokens,
        "settings": {name: value for name, value in condition.player_settings.items() if value is not None},
        "usage": row.usage,
        "cost_usd": spending.cost_usd,
        "cost_at_most_usd": spending.at_most_usd,
        "flags": row.flags,
        "notes": row.notes,
    }
    own = {name: value for name, value in row.measures.items() if name not in common}
    return {**common, **own, "levels": row.levels}


def _smaller_caps(row: Row) -> list[dict[str, Any]] | None:
    if row.smaller_caps is None:
        return None
    measure = "score" if row.smaller_caps.of_scores else "threshold"
    trials = row.trials - row.smaller_caps.left_out
    return [
        {"max_tokens": each.max_tokens, "trials": trials, "cut": each.cut, measure: each.estimate}
        for each in row.smaller_caps.caps
    ]


def curve_json(results: CurveResults | None) -> dict[str, Any]:
    return {field.name: results and getattr(results, field.name) for field in fields(CurveResults)}


def _quantity(quantity: Quantity) -> dict[str, Any]:
    return {"measure": quantity.label, **vars(quantity.estimate)}


def _difference(family: FamilyCard, difference: Difference) -> dict[str, Any]:
    return {
        "family": family.family,
        "a": difference.a,
        "b": difference.b,
        "measure": difference.quantity.label,
        "diff": difference.quantity.estimate,
        "resolved": difference.resolved,
        "p": difference.p,
        "p_holm": difference.p_holm,
        "method": difference.method,
        "threshold_diff": difference.threshold_diff,
    }


def _family(family: FamilyCard) -> dict[str, Any]:
    return {"family": family.family, "version": family.version, "dial": family.dial, "notes": family.notes}


def _study(study: Study) -> dict[str, Any]:
    return {
        "created": study.created,
        "budget_usd": study.budget_usd,
        "cost_usd": study.spending.cost_usd,
        "cost_at_most_usd": study.spending.at_most_usd,
        "notices": [notice.as_json() for notice in study.notices],
    }
