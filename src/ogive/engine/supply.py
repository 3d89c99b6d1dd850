"""Cases for a run: each is generated once, off the event loop, and stored before it is played."""

import asyncio

from ogive.core.cases import Case, Draw
from ogive.core.encoding import fingerprint
from ogive.core.family import Family
from ogive.core.studies import Slot
from ogive.engine.plan import RowPlan
from ogive.store.writer import Writer

# Threads take turns with the event loop, so more would only delay it, and crowd grading out of the pool.
_MOST_GENERATING = 2


class Supply:
    def __init__(self, store: Writer) -> None:
        self._store = store
        self._secret, _ = store.origin()
        self._making: dict[str, asyncio.Task[Case]] = {}
        self._threads = asyncio.Semaphore(_MOST_GENERATING)

    def draw(self, family: Family, slot: Slot) -> Draw:
        return Draw.of(self._secret, family.name, family.version, slot.level, slot.number)

    async def case(self, plan: RowPlan, slot: Slot) -> tuple[str, Case]:
        """A slot's case, and the key that it is stored under."""
        draw = self.draw(plan.family, slot)
        key = fingerprint([draw.seed, plan.condition.family, plan.condition.facts])
        if stored := self._store.case(key):
            return key, stored
        if key not in self._making:
            self._making[key] = asyncio.create_task(self._make(key, plan.family, draw))
        return key, await self._making[key]

    async def _make(self, key: str, family: Family, draw: Draw) -> Case:
        try:
            async with self._threads:
                case_id, case = await asyncio.to_thread(_generate, family, draw)
            self._store.add_case(key, case_id, case)
            return case
        finally:
            del self._making[key]


def _generate(family: Family, draw: Draw) -> tuple[str, Case]:
    case = family.generate(draw)
    return case.identify(draw), case
