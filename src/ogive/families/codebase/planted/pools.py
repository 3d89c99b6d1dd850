"""A family's pools. Each is set up when a level first needs it."""

import asyncio
import threading
from collections.abc import Sequence
from itertools import permutations
from pathlib import PurePosixPath

from ogive.core.errors import UsageError
from ogive.core.text import counted
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.planted.levels import LEVELS
from ogive.families.codebase.planted.planting import choose, functions_for, shares
from ogive.families.codebase.planted.pool import Pool, set_up

# With fewer places to choose from for each bug, the cases of a level would be much alike.
_FUNCTIONS_PER_BUG = 2
_POLL_SECONDS = 0.2


class Pools:
    def __init__(self, packs: Sequence[Pack], top: int, backend: str | None, image: str) -> None:
        self._packs, self._top, self._backend, self._image = packs, top, backend, image
        self._ready: list[Pool] = []
        self._growing = threading.Lock()
        self._failure: str | None = None  # Each waiting trial would otherwise spend minutes on it again.

    async def first(self, count: int) -> list[Pool]:
        while len(self._ready) < count:
            # Callers have loops of their own, and one that waits must stay free to be cancelled.
            if not self._growing.acquire(blocking=False):
                await asyncio.sleep(_POLL_SECONDS)
                continue
            try:
                if len(self._ready) < count:
                    await self._add_unless_failed()
            finally:
                self._growing.release()
        return self._ready[:count]

    async def _add_unless_failed(self) -> None:
        if self._failure:
            raise UsageError(self._failure)
        try:
            await self._add()
        except UsageError as error:
            self._failure = str(error)
            raise

    async def _add(self) -> None:
        pools = [*self._ready, await set_up(self._packs[len(self._ready)], self._backend, self._image)]
        for pool, other in permutations(pools, 2):
            _refuse_if_required(pool, other)
        for number in range(1, self._top + 1):
            if LEVELS[number].packs == len(pools):
                self._require_enough_bugs(pools, number)
        self._ready = pools

    def _require_enough_bugs(self, pools: Sequence[Pool], number: int) -> None:
        level = LEVELS[number]
        functions = sum(len(functions_for(pool.bugs, level)) for pool in pools)
        if functions >= level.bugs * _FUNCTIONS_PER_BUG:
            parts = zip(pools, shares([pool.bugs for pool in pools], level), strict=True)
            if all(choose(pool.bugs, pool.tests, share, "specimen") for pool, share in parts):
                return
        given = ",".join(pool.pack.given for pool in pools)
        cure = f"Write codebase:plant={given},top={number - 1}, or add" if number > 1 else "Add"
        raise UsageError(
            f"The tests of {given} catch bugs in {counted(functions, 'function')}, which is too few "
            f"for level {number}. {cure} code and tests to [plant]. Two tests must catch each bug."
        )


def _refuse_if_required(pool: Pool, by: Pool) -> None:
    """A sandbox that they share would hold the pack's original among the other's requirements."""
    installed, pack = by.programs.sandboxes.dependencies, pool.pack
    names = {name for path in pack.plant.code for name in PurePosixPath(path).parts}
    # `plant.code` may be only `src` or `.`, which names no package.
    names |= {bug.path.removeprefix("src/").partition("/")[0] for bug in pool.bugs}
    for name in sorted(names):
        if installed and (installed / name).exists():
            raise UsageError(
                f"{by.pack.given} requires {name}, which would give away the bugs in {pack.given}. "
                "Leave one of them out of plant."
            )
