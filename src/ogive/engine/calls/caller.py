"""The one place where a paid call is reserved, sent, stored and retried."""

import random
import time
from dataclasses import dataclass, replace

from ogive.core.errors import Fault, FaultKind, Stopped
from ogive.core.moves import Move, Usage
from ogive.core.player import Player, Request
from ogive.core.study_records import Call, Purpose, Receipt
from ogive.engine.calls.budget import CallLog
from ogive.engine.calls.rate_limiter import RateLimiter

RETRYABLE = (FaultKind.TRANSIENT, FaultKind.THROTTLED)

_FIRST_DELAY = 0.25
_LONGEST_DELAY = 60.0
_LONGEST_RETRY_AFTER = 900.0
_MAX_ATTEMPTS = 30
# Giving up part-way through an episode closes its world, which must then be rebuilt.
_EXTRA_RETRIES_MID_EPISODE = 3


def _retries_at(turn: int, retries: int) -> int:
    if retries and turn > 0:
        return retries + _EXTRA_RETRIES_MID_EPISODE
    return retries


class _Retrying:
    """One call's failed attempts: whether to make another, and when."""

    def __init__(self, limiter: RateLimiter, retries: int) -> None:
        self.began = time.monotonic()
        self.not_before = 0.0
        self._limiter = limiter
        self._retries = retries
        self._attempts = 0
        self._failures = 0  # The attempts that count against the retries.
        self._throttles: list[float] = []  # When the server refused it and named no wait.

    def goes_on_after(self, fault: Fault, sent_at: float) -> bool:
        self._attempts += 1
        throttled = fault.kind is FaultKind.THROTTLED
        # Throttling is no sign of an outage while other calls get through.
        counts = not (throttled and self._limiter.last_success >= self.began)
        if throttled and fault.retry_after is None:
            self._throttles.append(time.monotonic())
            # The limit may be one that only lifts when its minute is over.
            if counts and sent_at - self._throttles[0] >= self._limiter.window:
                self._failures += 1
            delay = self._limiter.backoff(len(self._throttles))
        else:
            if counts:
                self._failures += 1
            delay = min(_FIRST_DELAY * 2**self._failures / 2, _LONGEST_DELAY)
        self.not_before = time.monotonic() + delay * random.uniform(1, 1.5)
        return fault.kind in RETRYABLE and self._failures <= self._retries and self._attempts < _MAX_ATTEMPTS


@dataclass(frozen=True)
class Caller:
    """Sends one player's requests, with rate limiting and retries."""

    player: Player
    limiter: RateLimiter
    retries: int

    async def call(
        self, log: CallLog, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        """Raises Fault when retrying cannot help, and Stopped when the player cannot go on."""
        max_tokens = request.max_input_tokens, request.max_output_tokens
        worst = self.player.tariff.worst(*max_tokens) if self.player.tariff else None
        call = Call(self.player.name, purpose, trial, turn, *max_tokens, worst, self.player.row_name)
        retrying = _Retrying(self.limiter, _retries_at(turn, self.retries))
        while True:
            async with self.limiter.admitted(retrying.not_before):
                number = await log.open_call(call)
                sent_at = time.monotonic()
                try:
                    return await self._attempt(log, number, request, waited=sent_at - retrying.began)
                except Fault as fault:
                    self._react(fault, sent_at)
                    if not retrying.goes_on_after(fault, sent_at):
                        raise

    async def _attempt(self, log: CallLog, number: int, request: Request, waited: float) -> Move:
        sent_at = time.monotonic()
        try:
            reply = await request.send()
        except Fault as fault:
            cost = 0.0 if fault.free else self._cost(fault.usage)
            seconds = time.monotonic() - sent_at
            await log.close_call(number, Receipt(None, str(fault), fault.raw, fault.usage, cost, seconds))
            raise
        except BaseException as error:
            why = f"Dropped in flight ({type(error).__name__})."
            await log.close_call(number, Receipt(fault=why, seconds=time.monotonic() - sent_at))
            raise
        move = replace(reply.move, waited=waited)
        cost = self._cost(move.usage) if reply.cost_usd is None else reply.cost_usd
        await log.close_call(number, Receipt(move, "", reply.raw, move.usage, cost))
        self.limiter.succeeded()
        return move

    def _react(self, fault: Fault, sent_at: float) -> None:
        wait = fault.retry_after or 0.0
        if wait > _LONGEST_RETRY_AFTER:
            self.limiter.close(f"{fault} It asks for a wait of {wait / 60:.0f} minutes.")
            raise Stopped(self.limiter.closed) from fault
        if fault.kind is FaultKind.FATAL:
            self.limiter.close(str(fault))
            raise Stopped(self.limiter.closed) from fault
        if fault.kind is FaultKind.THROTTLED:
            self.limiter.throttled(sent_at, wait_named=fault.retry_after is not None)
        self.limiter.pause(wait)

    def _cost(self, usage: Usage) -> float | None:
        return self.player.tariff.cost(usage) if self.player.tariff else None
