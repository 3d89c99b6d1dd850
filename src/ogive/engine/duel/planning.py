"""Turns a study's rows into duels, one for each family."""

import logging
import secrets
from dataclasses import replace

from ogive.core.duel_records import IN_A_DUEL, Deal, DuelOrder, DuelPlan, DuelTerms
from ogive.core.errors import UsageError
from ogive.core.family import Host
from ogive.core.json_encoding import fingerprint
from ogive.core.text import counted
from ogive.engine.audit import admit
from ogive.engine.duel.listing import grouped, sweep_case, with_repeats
from ogive.engine.duel.stored_side import StoredSide, stored_side
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.engine.study_spec import Opponent, StudySpec
from ogive.stats.duel import fewest_deals

# With no --trials, a duel on drawn cases may take this many times the family's usual trials.
_ALLOWANCE = 10

_log = logging.getLogger(__name__)


async def with_duels(plan: StudyPlan, spec: StudySpec) -> StudyPlan:
    opponent = spec.opponent
    if opponent is None:
        return plan
    for row in plan.rows:
        _check_settings(row)
    # Drawn now, since a case's cluster may depend on it.
    seed = plan.seed or secrets.token_hex(16)
    rows, duels = [], []
    pairs = _pairs([_on_whole_list(row) for row in plan.rows], opponent)
    for new, old in pairs:
        stored = None
        if opponent.folder:
            stored = await stored_side(opponent.folder, opponent.row, new, spec.study.unchanged)
            new = _scheduled_like(new, stored)
        listed = await _listed(new, stored, seed)
        terms = _terms(new, old, stored, listed, opponent.margin, len(pairs))
        _warn_of_too_few(terms, listed, new.condition.family)
        await admit(new.family, Host(new.settings.sandbox), new.items or ())
        duels.append(DuelPlan(terms, listed, in_given_order=bool(stored and stored.chosen_by)))
        rows += [_capped(row, terms) for row in (new, old) if row]
    return replace(plan, seed=seed, rows=rows, duels=duels)


def _check_settings(row: RowPlan) -> None:
    if row.settings.precision:
        raise UsageError("A duel stops at its verdict. Leave out --precision, and cap it with --trials.")
    if row.settings.schedule == "staircase":
        raise UsageError("A duel plays both sides at the same levels. Leave out --schedule staircase.")


def _on_whole_list(row: RowPlan) -> RowPlan:
    """A duel on listed cases is about them all, unless a search among their levels was asked for."""
    if row.bank:
        # The bank's own way of asking is another condition, whose interval rests on that way.
        condition = replace(row.condition, facts={**row.condition.facts, IN_A_DUEL: True})
        return replace(row, condition=condition, chooser=None)
    if row.items is None or row.settings.schedule:
        return row
    return replace(row, condition=replace(row.condition, schedule="sweep"))


def _pairs(rows: list[RowPlan], opponent: Opponent) -> list[tuple[RowPlan, RowPlan | None]]:
    if opponent.folder:
        return [(row, None) for row in rows]
    news, olds = rows[::2], rows[1::2]
    if len(news) != len(olds) or {row.player for row in news} & {row.player for row in olds}:
        raise UsageError(
            f"Both sides are {rows[0].player.name}, with the same settings. Give the old one its own, "
            "as in --old-setting system=@old.txt. To play it against itself, add --label new."
        )
    for new, old in zip(news, olds, strict=True):
        ours, theirs = _shared_terms(new), _shared_terms(old)
        for name in ours:
            if ours[name] != theirs[name]:
                raise UsageError(f"Both sides of a duel play the same cases. Give them the same {name}.")
    return list(zip(news, olds, strict=True))


def _shared_terms(row: RowPlan) -> dict[str, object]:
    return {
        "bank": row.condition.facts.get("bank"),
        "levels": row.condition.levels,
        "schedule": row.condition.schedule,
        "repeats": row.settings.repeats,
        "trials": row.settings.trials,
        "sandbox and judges": row.condition.cases_id,
    }


def _scheduled_like(new: RowPlan, stored: StoredSide) -> RowPlan:
    """The new row meets the old one's levels, so it has to be analysed as that schedule is."""
    if new.bank:
        return new
    schedule = "sweep" if stored.condition.schedule == "bank" else stored.condition.schedule
    condition = replace(new.condition, schedule=schedule, levels=stored.condition.levels)
    items = new.items
    if items is not None and condition.levels:
        items = [item for item in items if item.level in condition.levels]
    return replace(new, condition=condition, items=items)


async def _listed(new: RowPlan, stored: StoredSide | None, seed: str) -> list[Deal] | None:
    if stored:
        deals = await grouped(new, stored.results, seed)
        return [
            replace(deal, stored_old=tuple(stored.results[slot] for slot in deal.slots)) for deal in deals
        ]
    if new.items is not None:
        cases = [(item.level, item.index) for item in new.items]
    elif new.family.design.cluster:
        # A cluster is played whole, so its cases must be known before the first is dealt.
        cases = [sweep_case(new, position) for position in range(new.target // new.settings.repeats)]
    else:
        return None
    return await grouped(new, (slot for case in cases for slot in with_repeats(new, *case)), seed)


def _terms(
    new: RowPlan,
    old: RowPlan | None,
    stored: StoredSide | None,
    listed: list[Deal] | None,
    margin: float | None,
    families: int,
) -> DuelTerms:
    side = old or stored
    assert side is not None
    order = _order(new, stored)
    sizes = [len(deal.slots) for deal in listed or ()]
    usual = sum(sizes) or new.target * _ALLOWANCE
    left_out = 0
    if stored and not stored.chosen_by and new.items is not None:
        left_out = len(new.items) - len({slot.number for slot in stored.results})
    return DuelTerms(
        id=fingerprint([new.condition.id, side.condition.id, stored and stored.created, order]),
        new=new.condition.id,
        old=side.condition.id,
        old_player=side.condition.player,
        stored_old=stored is not None,
        order=order,
        margin=margin,
        families=families,
        max_pairs=new.settings.trials or usual,
        available=sum(sizes) if stored or new.items is not None else None,
        largest_deal=max(sizes, default=new.settings.repeats),
        left_out=left_out,
    )


def _order(new: RowPlan, stored: StoredSide | None) -> DuelOrder:
    if stored and stored.chosen_by:
        return stored.chosen_by
    if new.bank and new.bank.helps:
        return "bank"
    searches = new.condition.schedule == "adaptive" and new.family.design.curve
    return "dial" if searches and not stored else "random"


def _warn_of_too_few(terms: DuelTerms, listed: list[Deal] | None, family: str) -> None:
    fewest = fewest_deals(terms.margin, terms.families)
    if listed is not None and len(listed) < fewest:
        _log.warning(
            "The duel on %s can only end undecided: it has %s, and needs at least %d. "
            "A cluster counts once, and so do a case's repeats.",
            *(family, counted(len(listed), "independent case"), fewest),
        )


def _capped(row: RowPlan, terms: DuelTerms) -> RowPlan:
    trials = min(terms.max_pairs, terms.available or terms.max_pairs)
    return replace(row, settings=row.settings.model_copy(update={"trials": trials}))
