"""How much a duel may still play, for a forecast."""

from ogive.core.duel_records import gaps_so_far
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.stats.duel import SequentialTest
from ogive.store.duels import slot_results
from ogive.store.reader import StoreReader


def duel_counts(plan: StudyPlan, row: RowPlan, store: StoreReader) -> tuple[int, int]:
    """The most trials that a side has left, and those that it has scored."""
    terms = next(duel.terms for duel in plan.duels if row.condition.id in duel.terms.played)
    deals = store.deals(terms.id)
    results = {condition: slot_results(store, condition) for condition in terms.played}
    own = [results[row.condition.id].get(slot) for deal in deals for slot in deal.slots]
    scored = sum(result is not None and result.score is not None for result in own)
    test = SequentialTest.of(terms).after(gaps_so_far(deals, results[terms.new], results.get(terms.old, {})))
    return 0 if test.verdict else max(row.target, len(own)) - scored, scored
