"""The ways of choosing a duel's next cases. None may look at a result of a case that it has yet to deal."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from random import Random
from typing import Protocol

from ogive.core.cases import keyed_seed
from ogive.core.duel_records import Deal, DuelPlan, PairedResults
from ogive.engine.duel.listing import as_listed_now, sweep_case, with_repeats
from ogive.engine.item_chooser import in_playing_order
from ogive.engine.plan import RowPlan
from ogive.engine.schedules import levels_on_offer
from ogive.stats.duel_choices import PairSearch


class Dealer(Protocol):
    deals: list[Deal]  # So far, in order. The caller appends to it.

    def choose(self, confirming: bool) -> Deal | None:
        """The next, or None if there are no more. `confirming` asks for one that is drawn at random."""

    def tell(self, deal: Deal, results: PairedResults) -> None: ...


def dealer_for(plan: DuelPlan, row: RowPlan, seed: str, earlier: Sequence[Deal]) -> Dealer:
    order = plan.terms.order
    if plan.listed is None:
        return _DrawnOnDial(row, earlier) if order == "dial" else _Sweep(row, seed, earlier)
    if plan.in_given_order:
        return _InOrder(plan.listed, earlier)
    shuffled = _shuffled(plan.listed, row, seed)
    if order == "bank":
        from ogive.engine.duel.bank_dealer import BankDealer  # It imports scipy.

        return BankDealer(row, shuffled, earlier, has_margin=plan.terms.margin is not None)
    return _ListedOnDial(row, shuffled, earlier) if order == "dial" else _InOrder(shuffled, earlier)


class _OnDial:
    def __init__(self, row: RowPlan) -> None:
        self._row = row
        dial, guess = row.family.dial, row.family.design.guess
        self._search = PairSearch(dial.low, dial.high, log=dial.log, guess=guess, levels=levels_on_offer(row))

    def tell(self, deal: Deal, results: PairedResults) -> None:
        for slot, pair in zip(deal.slots, results, strict=True):
            if slot.repeat > 0:
                continue
            for result in pair:
                # Here alone a lost trial counts as failed, to steer away from levels that cannot be played.
                self._search.tell(slot.level, (result.score or 0) >= 0.5)

    def _level(self) -> float:
        return self._row.family.dial.snap(self._search.propose())


class _DrawnOnDial(_OnDial):
    def __init__(self, row: RowPlan, earlier: Sequence[Deal]) -> None:
        super().__init__(row)
        self.deals = list(earlier)
        self._cases_at = Counter(deal.slots[0].level for deal in earlier)

    def choose(self, confirming: bool) -> Deal:
        level = self._level()
        number = len(self.deals) if self._row.family.design.dealt else self._cases_at[level]
        self._cases_at[level] += 1
        return Deal(with_repeats(self._row, level, number))


class _ListedOnDial(_OnDial):
    def __init__(self, row: RowPlan, listed: Sequence[Deal], earlier: Sequence[Deal]) -> None:
        super().__init__(row)
        self.deals, left = as_listed_now(earlier, listed)
        self._left_at: defaultdict[float, deque[Deal]] = defaultdict(deque)
        for deal in left:
            self._left_at[deal.slots[0].level].append(deal)

    def choose(self, confirming: bool) -> Deal | None:
        levels = [level for level, left in self._left_at.items() if left]
        if not levels:
            return None
        scale = math.log if self._row.family.dial.log else float
        wanted = scale(self._level())
        return self._left_at[min(levels, key=lambda level: abs(scale(level) - wanted))].popleft()


class _Sweep:
    """A sweep's cases, with each round shuffled: a run of easy levels must not decide for the hard ones."""

    def __init__(self, row: RowPlan, seed: str, earlier: Sequence[Deal]) -> None:
        self.deals = list(earlier)
        self._row = row
        self._seed = seed

    def choose(self, confirming: bool) -> Deal:
        size = len(levels_on_offer(self._row))
        rounds, place = divmod(len(self.deals), size)
        order = Random(keyed_seed(self._seed, "duel", rounds)).sample(range(size), size)
        return Deal(with_repeats(self._row, *sweep_case(self._row, rounds * size + order[place])))

    def tell(self, deal: Deal, results: PairedResults) -> None:
        pass


class _InOrder:
    def __init__(self, listed: Sequence[Deal], earlier: Sequence[Deal]) -> None:
        self.deals, left = as_listed_now(earlier, listed)
        self._left = deque(left)

    def choose(self, confirming: bool) -> Deal | None:
        return self._left.popleft() if self._left else None

    def tell(self, deal: Deal, results: PairedResults) -> None:
        pass


def _shuffled(listed: Sequence[Deal], row: RowPlan, seed: str) -> list[Deal]:
    """At random, whatever their sizes. A family's own random order meets the trials of earlier runs first."""
    if row.items is not None and row.family.design.shuffled:
        order = in_playing_order(row.family, row.items, seed)
        places = {item.index: place for place, item in enumerate(order)}
        return sorted(listed, key=lambda deal: places[min(deal.slots).number])
    return sorted(listed, key=lambda deal: keyed_seed(seed, "duel", *map(float, min(deal.slots))))
