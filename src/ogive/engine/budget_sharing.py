"""Shares a spend cap, so that it stops all rows at about the same share of their trials.

It only holds trials back. The cap itself is kept by `Budget`, call by call.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from ogive.engine.calls.budget import Budget, InFlightLimit
from ogive.engine.plan import RowPlan, players_of
from ogive.engine.row_runner import RowRunner


@dataclass(eq=False)
class _Account:
    """What one row has in flight, and what its trials have cost in this run."""

    row: RowRunner
    costs_money: bool  # For a function player, only once it has stated a cost.
    in_flight: int = 0
    trials_ended: int = 0
    spent: float = 0.0
    left: bool = False

    @property
    def share(self) -> float:
        return (self.row.queue.scored + self.in_flight) / self.row.plan.target

    @property
    def scored_share(self) -> float:
        return self.row.queue.scored / self.row.plan.target

    @property
    def competing(self) -> bool:
        playing = not self.left and not self.row.stopped and self.row.queue.remaining > 0
        return playing and self.costs_money

    @property
    def cost_of_trial(self) -> float:
        """The mean so far. Until there is one, a rough worst case."""
        if self.trials_ended:
            return self.spent / self.trials_ended
        plan = self.row.plan
        if plan.player.tariff is None:
            return 0.0
        return plan.player.tariff.worst(plan.condition.episode_tokens or 0, plan.player.max_tokens or 0)


class BudgetSharing:
    """The row that is furthest behind may always start a trial if it has none, so no wait is for ever."""

    def __init__(self, rows: Sequence[RowRunner], budget: Budget, cap: float | None) -> None:
        unfinished = [row for row in rows if row.queue.remaining]
        sharing = [row for row in unfinished if _priced(row.plan) or row.plan.player.kind == "function"]
        if cap is None or len(sharing) < 2:
            sharing = []
        self._accounts = {row: _Account(row, _priced(row.plan)) for row in sharing}
        self._budget = budget
        self._cap = cap or 0.0
        self._changed = asyncio.Event()

    def limit_for(self, row: RowRunner, players_limit: InFlightLimit) -> InFlightLimit:
        if row not in self._accounts:
            return players_limit
        return _SharedLimit(self, self._accounts[row], players_limit)

    def add_trial(self, row: RowRunner, cost: float) -> None:
        # A trial that faulted for free says nothing of what the next will cost.
        if row in self._accounts and cost > 0:
            account = self._accounts[row]
            account.costs_money = True
            account.trials_ended += 1
            account.spent += cost

    def leave(self, row: RowRunner) -> None:
        if row in self._accounts:
            self._accounts[row].left = True
            self.wake()

    def wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def wait_for_turn(self, account: _Account) -> None:
        """Returns when the row may start a trial, or has stopped, or has none left."""
        while account.competing:
            capped = self._capped_at_or_behind(account)
            if capped is None and self._may_start(account):
                return
            if capped and not capped.in_flight and not account.in_flight:
                plan = capped.row.plan
                account.row.stop(
                    f"The spend cap of ${self._cap:g} is reached for {plan.player.row_name} on "
                    f"{plan.condition.family}, and the other rows stop level with it, to stay comparable. "
                    "Raise --budget to go on."
                )
                return
            await self._changed.wait()

    def _capped_at_or_behind(self, account: _Account) -> _Account | None:
        """A row that the cap has stopped. One with no trial at all has nothing to be compared with."""
        for other in self._accounts.values():
            refused = any(player.name in self._budget.refused for player in players_of([other.row.plan]))
            if refused and other.row.stopped and 0 < other.share <= account.share:
                return other
        return None

    def _may_start(self, account: _Account) -> bool:
        accounts = self._accounts.values()
        rivals = [other for other in accounts if other.competing]
        committed = sum(each.in_flight * each.cost_of_trial for each in accounts) + account.cost_of_trial
        if self._budget.spent + committed + self._budget.largest_reserve <= self._cap:
            return all(account.share <= other.share for other in rivals)
        # Trials in flight may not be finished now. Counting only scored ones leaves each row one at a time.
        return all(account.share <= other.scored_share for other in rivals)


@dataclass(frozen=True)
class _SharedLimit:
    """A row waits for its turn before it takes one of its player's places, which another row may need."""

    sharing: BudgetSharing
    account: _Account
    players_limit: InFlightLimit

    async def acquire(self) -> None:
        await self.sharing.wait_for_turn(self.account)
        await self.players_limit.acquire()
        self.account.in_flight += 1
        self.sharing.wake()

    def release(self) -> None:
        self.account.in_flight -= 1
        self.players_limit.release()
        self.sharing.wake()


def _priced(plan: RowPlan) -> bool:
    return any(player.tariff and player.tariff.worst(1, 1) > 0 for player in players_of([plan]))
