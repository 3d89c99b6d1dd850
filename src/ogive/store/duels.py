"""A study's duels, put together from their terms, their deals and the trials as they are graded now."""

from ogive.core.duel_records import SlotResult, StoredDuel, gaps_so_far
from ogive.core.study_records import Slot
from ogive.store.reader import StoreReader


def stored_duels(store: StoreReader) -> list[StoredDuel]:
    duels = []
    for run, terms in store.duel_terms():
        deals = store.deals(terms.id)
        old = {} if terms.stored_old else slot_results(store, terms.old)
        gaps = list(gaps_so_far(deals, slot_results(store, terms.new), old))
        duels.append(StoredDuel(terms, run, deals, gaps))
    return duels


def slot_results(store: StoreReader, condition: str) -> dict[Slot, SlotResult]:
    """For each slot in which a trial has ended, its first score, or else how the last trial went."""
    slots = {entry.id: entry.slot for entry in store.entries(condition)}
    results: dict[Slot, SlotResult] = {}
    for trial in store.trials(condition):
        slot = slots[trial.id]
        if slot not in results or results[slot].score is None:
            results[slot] = SlotResult(trial.score if trial.outcome.scored else None, trial.too_long)
    return results
