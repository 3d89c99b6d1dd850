"""One duel as it is played: deals cases to both sides, and counts their results in the order dealt."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from ogive.core.duel_records import Deal, DuelPlan, SlotResult, gaps_so_far, paired_results, score_gap
from ogive.core.study_records import Slot
from ogive.engine.duel.dealers import dealer_for
from ogive.engine.plan import RowPlan
from ogive.stats.duel import SequentialTest
from ogive.stats.duel_choices import max_awaited
from ogive.store.duels import slot_results
from ogive.store.writer import StoreWriter


@dataclass
class Side:
    results: dict[Slot, SlotResult] = field(default_factory=dict)
    waiting: deque[Slot] = field(default_factory=deque)  # Dealt to it, and not in flight.
    scored: int = 0  # Of the slots dealt.


class Match:
    def __init__(self, plan: DuelPlan, rows: list[RowPlan], store: StoreWriter) -> None:
        """`rows` has the new side's, and then the old one's unless that is stored."""
        terms = self.terms = plan.terms
        self.changed = asyncio.Event()
        self.on_stop: list[Callable[[], None]] = []  # Called when either side cannot go on.
        self._store = store
        self._rows = rows
        store.add_duel_terms(terms)
        earlier = store.deals(terms.id)
        self._dealer = dealer_for(plan, rows[0], store.origin()[0], earlier)
        self._deals = self._dealer.deals
        for number, deal in enumerate(self._deals):
            if deal != earlier[number]:
                store.add_deal(terms.id, number, deal)
        ended = [slot_results(store, row.condition.id) for row in rows]
        self._test = SequentialTest.of(terms).after(gaps_so_far(self._deals, ended[0], ended[-1]))
        if not self._test.verdict:
            # The deals are counted again, since the lost slots get another play.
            self._test = SequentialTest.of(terms)
        self.sides = [Side(_scored_only(results)) for results in ended]
        self._dealt = self._counted = self._counted_slots = 0
        self._no_more = False
        for deal in self._deals:
            self._hand_out(deal)
        self._advance()

    @property
    def over(self) -> bool:
        return self._test.verdict is not None or self._counted == len(self._deals)

    def report(self, side: Side, slot: Slot, result: SlotResult) -> None:
        """A slot's last word in this run: a score, or none after all its plays."""
        side.results[slot] = result
        side.scored += result.score is not None
        self._advance()
        self.changed.set()

    def _advance(self) -> None:
        while not self._test.verdict and (self._count_next() or self._deal_next()):
            pass

    def _count_next(self) -> bool:
        if self._counted == len(self._deals):
            return False
        deal = self._deals[self._counted]
        results = paired_results(deal, self.sides[0].results, self.sides[-1].results)
        if results is None:
            return False
        self._test.add(score_gap(deal, results))
        self._dealer.tell(deal, results)
        self._counted += 1
        self._counted_slots += len(deal.slots)
        return True

    def _deal_next(self) -> bool:
        if self._no_more or self._dealt - self._counted_slots >= self._max_awaited():
            return False
        deal = self._dealer.choose(confirming=self._test.unconfirmed is not None)
        if deal is None or self._dealt + len(deal.slots) > self.terms.max_pairs:
            self._no_more = True
            return False
        self._store.add_deal(self.terms.id, len(self._deals), deal)
        self._deals.append(deal)
        self._hand_out(deal)
        return True

    def _hand_out(self, deal: Deal) -> None:
        self._dealt += len(deal.slots)
        for side in self.sides:
            unplayed = [slot for slot in deal.slots if slot not in side.results]
            side.waiting.extend(unplayed)
            side.scored += len(deal.slots) - len(unplayed)

    def _max_awaited(self) -> int:
        if all(row.player.kind == "baseline" for row in self._rows):
            return 1  # They gain nothing from waiting in parallel, and one at a time a run repeats exactly.
        return max_awaited(self._counted_slots, max(row.settings.concurrency for row in self._rows))


def _scored_only(results: dict[Slot, SlotResult]) -> dict[Slot, SlotResult]:
    return {slot: result for slot, result in results.items() if result.score is not None}
