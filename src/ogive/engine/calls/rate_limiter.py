"""How many calls one player may have in flight: fewer under throttling, and more again after it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ogive.core.errors import Stopped


class RateLimiter:
    def __init__(self, max_in_flight: int) -> None:
        self.closed: str | None = None  # Why the player has stopped.
        self.last_success = 0.0
        self._max_in_flight = max_in_flight
        self._limit = float(max_in_flight)
        self._in_flight = 0
        self._lowered_at = 0.0
        self._paused_until = 0.0
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def admitted(self, not_before: float = 0.0) -> AsyncIterator[None]:
        while True:
            if self.closed:
                raise Stopped(self.closed)
            delay = max(not_before, self._paused_until) - time.monotonic()
            if delay <= 0 and self._in_flight < int(self._limit):
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), delay if delay > 0 else None)
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._wake()

    def succeeded(self) -> None:
        self.last_success = time.monotonic()
        self._limit = min(self._limit + 1 / self._limit, self._max_in_flight)

    def throttled(self, sent_at: float) -> None:
        # Calls that were sent together are throttled together, and count once.
        if sent_at > self._lowered_at:
            self._limit = max(min(self._limit, self._in_flight) / 2, 1.0)
            self._lowered_at = time.monotonic()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def close(self, reason: str) -> None:
        self.closed = self.closed or reason
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()
