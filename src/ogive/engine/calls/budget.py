"""The spend cap. Every call's worst case is reserved, and stored, before the call is sent."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NoReturn, Protocol

from ogive.core.caveats import Caveat
from ogive.core.errors import Stopped, UsageError
from ogive.core.player import Tariff
from ogive.core.study_records import Call, Notice, Receipt
from ogive.store.reader import StoreReader
from ogive.store.writer import StoreWriter


class CallLog(Protocol):
    """All that a paid call needs of its study."""

    async def open_call(self, call: Call) -> int:
        """Wait until the cap has room for the call, and store it. Raises Stopped if it never will."""

    async def close_call(self, call: int, receipt: Receipt) -> None: ...


class InFlightLimit(Protocol):
    """Holds a row's next trial back, as a semaphore does. It is released when that trial ends."""

    async def acquire(self) -> object: ...

    def release(self) -> None: ...


class Budget:
    def __init__(
        self, store: StoreWriter, budget: float | None, spent: float, functions: Collection[str] = ()
    ) -> None:
        """`functions` names the function players, whose cost is known only once they state it."""
        self.spent = spent  # With the reserve of each call whose usage never arrived.
        self.costs_known = store.spending().cost_usd is not None  # Of every reply so far.
        self._functions = functions
        self._store = store
        self._budget = budget
        self._open: dict[int, Call] = {}
        self.reserved = 0.0
        self.largest_reserve = 0.0
        self.refused: set[str] = set()  # The players that have had a call refused at the cap.
        self._trial_costs: defaultdict[int | None, float] = defaultdict(float)
        self._overruns: defaultdict[str, float] = defaultdict(float)
        self._changed = asyncio.Event()
        self._closed: str | None = None
        self._largest_stated: dict[str, float] = {}  # By each function that has replied.
        for call, _, cost in store.charges() if functions else ():
            if cost:
                self._note_reply(call.player, cost)

    @property
    def calls_in_flight(self) -> int:
        return len(self._open)

    def pop_cost(self, trial: int) -> float:
        """What this run has spent on a trial that has just ended."""
        return self._trial_costs.pop(trial, 0.0)

    def close(self, reason: str) -> None:
        """Send nothing more."""
        self._closed = reason
        self._wake()

    async def drained(self) -> None:
        while self._open:
            await self._changed.wait()

    async def open_call(self, call: Call) -> int:
        self.largest_reserve = max(self.largest_reserve, self._reserve_for(call) + self._expected(call))
        while not self._has_room(call):
            await self._changed.wait()
        worst = self._reserve_for(call)
        if call.worst_usd is not None:
            call = replace(call, worst_usd=worst)
        number = self._store.add_call(call)
        self._open[number] = call
        self.reserved += worst
        try:
            await self._store.committed()
        except asyncio.CancelledError:
            await self.close_call(number, Receipt(fault="Dropped before it was sent.", cost_usd=0.0))
            raise
        return number

    async def close_call(self, call: int, receipt: Receipt) -> None:
        sent = self._open.pop(call)
        reserve = sent.worst_usd or 0.0
        cost = reserve if receipt.cost_usd is None else receipt.cost_usd
        self.reserved = self.reserved - reserve if self._open else 0.0
        self.spent += cost
        if receipt.move and receipt.cost_usd is None:
            self.costs_known = False
        if receipt.move:
            self._note_reply(sent.player, cost)
        self._trial_costs[sent.trial] += cost
        self._wake()
        self._store.add_receipt(call, receipt)
        if sent.worst_usd is not None and cost > reserve + 1e-12:
            self._overruns[sent.player] += cost - reserve
            warning = "The server billed more tokens than a request allowed, so later reserves were raised."
            self._store.add_notice(Notice(sent.row_name or sent.player, Caveat("overbilled", warning)))
        await self._store.committed()

    def _reserve_for(self, call: Call) -> float:
        return (call.worst_usd or 0.0) + self._overruns[call.player]

    def _note_reply(self, player: str, cost: float) -> None:
        if player in self._functions:
            self._largest_stated[player] = max(self._largest_stated.get(player, 0.0), cost)

    def _expected(self, call: Call) -> float:
        """A function's reserve. It is no true bound, so it is neither stored nor charged."""
        return self._largest_stated.get(call.player, 0.0)

    def _has_room(self, call: Call) -> bool:
        worst = self._reserve_for(call) + self._expected(call)
        if self._closed:
            raise Stopped(self._closed)
        if self._budget is None:
            return True
        function = call.player in self._functions
        if function and self.spent > 0 and self.spent >= self._budget:
            self._refuse(call, ". Raise --budget to go on.")
        if function and call.player not in self._largest_stated:
            return all(other.player != call.player for other in self._open.values())
        if worst == 0:
            return True
        if self.spent + worst > self._budget:
            cure = "Raise --budget to go on" + ("" if function else ", or lower --max-tokens")
            self._refuse(call, f", and the next call could cost ${worst:.4f}. {cure}.")
        expected = sum(map(self._expected, self._open.values()))
        return self.spent + self.reserved + expected + worst <= self._budget

    def _refuse(self, call: Call, rest: str) -> NoReturn:
        self.refused.add(call.player)
        raise Stopped(f"The spend cap of ${self._budget:g} is reached: ${self.spent:.4f} is spent{rest}")

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


def spent_so_far(store: StoreReader, tariffs: Mapping[str, Tariff | None], capped: bool) -> float:
    """What a study has used of its cap. Calls made while a price was unknown get today's price."""
    total = 0.0
    for call, usage, cost in store.charges():
        charge = call.worst_usd if cost is None else cost
        tariff = tariffs.get(call.player)
        if charge is None and tariff:
            charge = tariff.cost(usage)
            if charge is None:
                charge = tariff.worst(call.max_input_tokens, call.max_output_tokens)
        if charge is None and capped and call.billable:
            raise UsageError(
                f"This study holds calls to {call.player} at an unknown price, so --budget cannot be kept. "
                "Name that player too, with --price IN,OUT, or give --out a new folder."
            )
        total += charge or 0.0
    return total
