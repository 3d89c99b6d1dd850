"""Cases for a run: each is generated once, and stored before it is played."""

import asyncio
import time

from ogive.core.cases import Case, Draw
from ogive.core.exits import exits_as_errors
from ogive.core.family import Family, draw_for
from ogive.core.json_encoding import fingerprint
from ogive.core.study_records import Condition, Slot
from ogive.engine.plan import RowPlan
from ogive.store.writer import StoreWriter

_STORING_SECONDS_PER_TURN = 0.008


def case_key(draw: Draw, condition: Condition) -> str:
    return fingerprint([draw.seed, condition.family, condition.facts])


class CaseCache:
    def __init__(self, store: StoreWriter) -> None:
        self._store = store
        self._secret, _ = store.origin()
        self._making: dict[str, asyncio.Task[Case]] = {}
        self._storing_since: float | None = None  # In this turn of the event loop.

    def draw(self, family: Family, slot: Slot) -> Draw:
        return draw_for(family, self._secret, slot.level, slot.number)

    async def case(self, plan: RowPlan, draw: Draw) -> tuple[str, Case]:
        """A draw's case, and the key that it is stored under."""
        key = case_key(draw, plan.condition)
        stored = self._store.case(key)
        if stored:
            return key, stored
        if key not in self._making:
            self._making[key] = asyncio.create_task(self._make(key, plan, draw))
        return key, await self._making[key]

    async def _make(self, key: str, plan: RowPlan, draw: Draw) -> Case:
        try:
            with exits_as_errors():
                case = await plan.generate(draw)
            await self._turn_with_time_left()
            self._store.add_case(key, case.identify(draw), case)
            return case
        finally:
            del self._making[key]

    async def _turn_with_time_left(self) -> None:
        """Large cases take long to store, and many can be ready at once."""
        while self._storing_since and time.monotonic() - self._storing_since > _STORING_SECONDS_PER_TURN:
            await asyncio.sleep(0)
        if self._storing_since is None:
            self._storing_since = time.monotonic()
            asyncio.get_running_loop().call_soon(self._end_turn)

    def _end_turn(self) -> None:
        self._storing_since = None
