"""One commit for all that a turn of the event loop stores, since a commit costs more than a trial's inserts.

Nothing waits longer for it than that turn, and whoever needs a record to survive a kill awaits `committed`.
"""

import asyncio
from collections.abc import Callable


class GroupCommit:
    def __init__(self, commit: Callable[[], None]) -> None:
        self.is_open = False
        self._commit = commit
        self._waiting: list[asyncio.Future[None]] = []
        self._failure: Exception | None = None

    def open(self) -> None:
        """A transaction has begun."""
        self.is_open = True
        asyncio.get_running_loop().call_soon(self.close)

    def close(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        try:
            self._commit()
        except Exception as error:
            self.fail(error)
        waiting, self._waiting = self._waiting, []
        for future in waiting:
            if not future.cancelled():
                future.set_result(None)

    def fail(self, error: Exception) -> None:
        """The transaction is lost. Later records could refer to its rows, so none may follow."""
        self._failure = self._failure or error

    def raise_if_failed(self) -> None:
        if self._failure:
            raise self._failure

    async def committed(self) -> None:
        if self.is_open:
            self._waiting.append(asyncio.get_running_loop().create_future())
            await self._waiting[-1]
        self.raise_if_failed()
