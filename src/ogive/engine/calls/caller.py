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

_FIRST_DELAY = 0.25
_LONGEST_DELAY = 60.0
_LONGEST_RETRY_AFTER = 900.0
_MAX_ATTEMPTS = 30
# Giving up part-way through an episode throws away what its earlier turns cost.
_EXTRA_RETRIES_MID_EPISODE = 3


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
        call = Call(self.player.name, purpose, trial, turn, *max_tokens, worst)
        retries = self.retries
        if retries and turn > 0:
            retries += _EXTRA_RETRIES_MID_EPISODE
        began, not_before, attempts, failures = time.monotonic(), 0.0, 0, 0
        while True:
            async with self.limiter.admitted(not_before):
                number = await log.open_call(call)
                sent_at = time.monotonic()
                try:
                    return await self._attempt(log, number, request, waited=sent_at - began)
                except Fault as fault:
                    self._react(fault, sent_at)
                    attempts += 1
                    # Throttling is no sign of an outage while other calls get through.
                    others_get_through = self.limiter.last_success >= began
                    if not (fault.kind is FaultKind.THROTTLED and others_get_through):
                        failures += 1
                    retryable = fault.kind in (FaultKind.TRANSIENT, FaultKind.THROTTLED)
                    if not retryable or failures > retries or attempts == _MAX_ATTEMPTS:
                        raise
            delay = min(_FIRST_DELAY * 2**failures / 2, _LONGEST_DELAY)
            not_before = time.monotonic() + delay * random.uniform(1, 1.5)

    async def _attempt(self, log: CallLog, number: int, request: Request, waited: float) -> Move:
        try:
            reply = await request.send()
        except Fault as fault:
            cost = 0.0 if fault.free else self._cost(fault.usage)
            await log.close_call(number, Receipt(None, str(fault), fault.raw, fault.usage, cost))
            raise
        except BaseException as error:
            await log.close_call(number, Receipt(fault=f"Dropped in flight ({type(error).__name__})."))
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
            self.limiter.throttled(sent_at)
        self.limiter.pause(wait)

    def _cost(self, usage: Usage) -> float | None:
        return self.player.tariff.cost(usage) if self.player.tariff else None
