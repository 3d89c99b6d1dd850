"""The old side of a duel, where it is a row of a stored study. That study is only read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ogive.core.duel_records import IN_A_DUEL, DuelOrder, SlotResult
from ogive.core.errors import UsageError
from ogive.core.family import draw_for
from ogive.core.json_encoding import as_stored
from ogive.core.row_names import own_settings
from ogive.core.study_records import Condition, Slot
from ogive.engine.case_cache import case_key
from ogive.engine.changed_cases import check_stored_cases
from ogive.engine.edited_cases import current_entries
from ogive.engine.plan import RowPlan
from ogive.store.duels import slot_results
from ogive.store.folder import reading
from ogive.store.reader import StoreReader

_SHORT_ID = 6


@dataclass(frozen=True)
class StoredSide:
    condition: Condition
    created: str
    results: Mapping[Slot, SlotResult]  # In the order that they were begun.
    # How its cases were chosen, if its own results had a part in that. Any other order than its own would
    # then bring those results into the choice of cases, and equal players would seem to differ.
    chosen_by: DuelOrder | None


async def stored_side(folder: Path, name: str | None, new: RowPlan, vouched: bool) -> StoredSide:
    with reading(folder) as store:
        condition = _named_row(store, folder, name, new.condition)
        _check_alike(store, folder, condition, new)
        await check_stored_cases([new], store, vouched)
        ended = slot_results(store, condition.id)
        entries = sorted(store.entries(condition.id), key=lambda entry: entry.id)
        if condition.kind == "imported":
            _check_one_seed(store, folder, condition, new)
        begun = [entry.slot for entry in current_entries(entries, new.items)]
        results = {slot: ended.get(slot, SlotResult(None)) for slot in begun}
        results = {slot: result for slot, result in results.items() if not result.too_long}
        if all(result.score is None for result in results.values()):
            raise UsageError(
                f"{folder} has no score for {condition.player} on the present cases of {condition.family}. "
                "Run it again there, or give --against the player itself."
            )
        complete = new.items is not None and len({slot.number for slot in begun}) == len(new.items)
        chosen_by = None if complete else _chosen_by(store, condition)
        if chosen_by and condition.schedule == "bank":
            raise UsageError(
                f"A bank chose the questions in {folder} by that player's results, so they cannot speak for "
                "the whole file. Run it without --bank, or give --against the player itself."
            )
        if chosen_by and new.bank:
            raise UsageError(f"The duel has to follow the order of the trials in {folder}. Leave out --bank.")
        return StoredSide(condition, store.origin()[1], results, chosen_by)


def _check_one_seed(store: StoreReader, folder: Path, old: Condition, new: RowPlan) -> None:
    """A duel draws its cases from the study's seed, and imported cases may have others."""
    family, (seed, _) = new.family, store.origin()
    for entry in store.entries(old.id):
        draw = draw_for(family, seed, entry.slot.level, entry.slot.number)
        if entry.draw != case_key(draw, old):
            raise UsageError(
                f"The cases of {old.player} were not all sampled with the seed of {folder}, so a duel cannot "
                "play them again. Import those of one seed into a folder of their own."
            )


def _chosen_by(store: StoreReader, condition: Condition) -> DuelOrder | None:
    for _, terms in store.duel_terms():
        if condition.id in terms.played:
            return terms.order  # Even in a random order, its results decided where it stopped.
    return None if condition.schedule == "sweep" else "dial"


def _named_row(store: StoreReader, folder: Path, name: str | None, new: Condition) -> Condition:
    played = [each for each in store.conditions().values() if any(store.entries(each.id))]
    rows = [each for each in played if each.family == new.family]
    if not rows:
        families = ", ".join(dict.fromkeys(each.family for each in played)) or "none"
        raise UsageError(
            f"{folder} has no trials on {new.family}. Name one of its families with -f: it has {families}."
        )
    found = [each for each in rows if name in (None, each.player, each.id, each.id[:_SHORT_ID])]
    found = [each for each in found if each.family_version == new.family_version] or found
    if len(found) != 1:
        matter = f"several rows on {new.family}" if found else f"no row {name!r} on {new.family}"
        choices = "\n".join(f"  --against {folder}:{_row_name(each, rows)}" for each in found or rows)
        raise UsageError(f"{folder} has {matter}. Name one:\n{choices}")
    return found[0]


def _row_name(row: Condition, rows: Sequence[Condition]) -> str:
    namesakes = [each for each in rows if each.player == row.player]
    if len(namesakes) == 1:
        return row.player
    return f"{row.id[:_SHORT_ID]}  for {row.player} [{', '.join(own_settings(row, namesakes).values())}]"


def _check_alike(store: StoreReader, folder: Path, old: Condition, new: RowPlan) -> None:
    cure = "Give --against the old player itself, to play both on today's cases."
    if old.family_version != new.condition.family_version:
        raise UsageError(
            f"{folder} played version {old.family_version} of {old.family}, and this is version "
            f"{new.condition.family_version}. {cure}"
        )
    ours = as_stored(new.condition.facts)
    about_cases = {*old.facts, *ours} - {"bank", IN_A_DUEL}
    changed = sorted(name for name in about_cases if old.facts.get(name) != ours.get(name))
    if changed:
        raise UsageError(f"{folder} played {old.family} with another {', '.join(changed)}. {cure}")
    if set(store.grader_versions(old.id)) - {new.family.grader_version}:
        raise UsageError(
            f"{folder} was graded by another version of the grader. Run `ogive regrade {folder}` first."
        )
    settings = new.settings
    asked = {
        "levels": settings.levels and new.condition.levels != old.levels,
        "schedule": settings.schedule and settings.schedule != old.schedule,
        "repeats": settings.repeats not in (1, store.plan(old.id).settings.get("repeats")),
    }
    for setting, differs in asked.items():
        if differs:
            raise UsageError(f"The duel plays the cases that {folder} played. Leave out --{setting}.")
