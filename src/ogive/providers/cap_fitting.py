"""Lowers a request's token cap until the server takes it. A refusal comes before any token, and is free."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from ogive.core.anomalies import CAP_LOWERED, OUTPUT_LIMIT_REACHED
from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Finish
from ogive.core.player import Reply
from ogive.providers.cap_refusals import LowerCap, lower_cap

_MAX_REFUSALS = 80

_log = logging.getLogger(__name__)


class CapFitter:
    def __init__(self, player: str, max_tokens: int) -> None:
        self._player = player
        self._output_limit = max_tokens  # Lower, once the server has named a limit of its own.

    async def send(self, attempt: Callable[[int], Awaitable[Reply]], cap: int, request_bytes: int) -> Reply:
        """`attempt` sends the request with the cap that it is given."""
        lowered = None
        if self._output_limit < cap:
            lowered = LowerCap(self._output_limit, is_output_limit=True)
        for _ in range(_MAX_REFUSALS):
            sent = lowered.cap if lowered else cap
            try:
                reply = await attempt(sent)
            except Fault as fault:
                lowered = lower_cap(fault, sent, request_bytes)
                if lowered is None:
                    raise
                _log.info("%s: lowering the cap from %d to %d. %s", self._player, sent, lowered.cap, fault)
                if lowered.is_output_limit:
                    self._output_limit = lowered.cap
            else:
                return _with_lowered_cap(reply, lowered) if lowered else reply
        raise Fault("The server refused every token cap. Lower --max-tokens.", FaultKind.TOO_LARGE, free=True)


def _with_lowered_cap(reply: Reply, lowered: LowerCap) -> Reply:
    anomalies = [*reply.move.anomalies, lowered.sentence]
    if reply.move.finish is Finish.TRUNCATED:
        anomalies.append(OUTPUT_LIMIT_REACHED if lowered.is_output_limit else CAP_LOWERED)
    return replace(reply, move=replace(reply.move, anomalies=tuple(anomalies)))
