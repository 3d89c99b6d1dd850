"""Deals the questions that a bank expects to tell most, and some at random."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ogive.core.duel_records import Deal, PairedResults
from ogive.engine.duel.listing import as_listed_now
from ogive.engine.plan import RowPlan
from ogive.stats.bank.listed import known_questions
from ogive.stats.bank.model import ItemModel, Places
from ogive.stats.bank.telling_order import NOT_IN_BANK, TellingOrder


class BankDealer:
    def __init__(
        self, row: RowPlan, listed: Sequence[Deal], earlier: Sequence[Deal], has_margin: bool
    ) -> None:
        assert row.bank and row.items
        self._listed = [replace(deal, rank=rank) for rank, deal in enumerate(listed)]
        updated, _ = as_listed_now(earlier, self._listed)
        self.deals = [
            replace(now, unlike_bank=then.unlike_bank) for now, then in zip(updated, earlier, strict=True)
        ]
        known = known_questions(row.bank, row.items)
        places = {name: place for place, name in enumerate(row.bank.ids) if name in known}
        self._places = {item.index: places.get(item.name, NOT_IN_BANK) for item in row.items}
        groups = [self._items(deal) for deal in self._listed]
        self._order = TellingOrder(ItemModel.of(row.bank), groups, has_margin)
        for deal in self.deals:
            if deal.rank is not None:
                self._order.take(deal.rank)

    def choose(self, confirming: bool) -> Deal | None:
        rank = self._order.choose(confirming)
        if rank is None:
            return None
        self._order.take(rank)
        return replace(self._listed[rank], unlike_bank=self._order.unlike_bank)

    def tell(self, deal: Deal, results: PairedResults) -> None:
        if results:
            scores = np.array([[result.score for result in pair] for pair in results], dtype=float)
            self._order.tell(self._items(deal), scores[:, 0], scores[:, 1])

    def _items(self, deal: Deal) -> Places:
        return np.array([self._places[slot.number] for slot in deal.slots])
