"""How many calls one player may have in flight: fewer under throttling, and more again after it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ogive.core.errors import Stopped

# A wait that the server leaves to us, as a share of the window. For a minute, from 0.25 s to 15 s.
_FIRST_BACKOFF = 1 / 240
_LONGEST_BACKOFF = 1 / 4


class RateLimiter:
    def __init__(self, max_in_flight: int, window: float = 60.0) -> None:
        self.window = window  # The seconds over which a provider is taken to count its limits.
        self.closed: str | None = None  # Why the player has stopped.
        self.last_success = 0.0
        self._max_in_flight = max_in_flight
        self._limit = float(max_in_flight)
        self._in_flight = 0
        self._lowered_at = 0.0
        self._paused_until = 0.0
        self._throttles_in_a_row = 0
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
        self._throttles_in_a_row = 0
        self._limit = min(self._limit + 1 / self._limit, self._max_in_flight)

    def throttled(self, sent_at: float, wait_named: bool) -> None:
        # Calls that were sent together are throttled together, and count once.
        if sent_at > self._lowered_at:
            self._limit = max(min(self._limit, self._in_flight) / 2, 1.0)
            self._lowered_at = time.monotonic()
            if not wait_named:
                self._throttles_in_a_row += 1
                self.pause(self.backoff(self._throttles_in_a_row))

    def backoff(self, throttles: int) -> float:
        """The seconds to wait after so many throttles in a row that named no wait."""
        doublings = min(throttles - 1, 16)
        return self.window * min(_FIRST_BACKOFF * 2.0**doublings, _LONGEST_BACKOFF)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def close(self, reason: str) -> None:
        self.closed = self.closed or reason
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()
