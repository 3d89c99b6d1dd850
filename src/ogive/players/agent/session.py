"""One episode of a running agent. Each of its model calls is a move, and calls made at once take turns."""

import asyncio
import time
from dataclasses import replace

from ogive.core.anomalies import CRASHED, REFUSED
from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Move, Observation, Usage
from ogive.core.player import View
from ogive.core.transcripts import Ending, Step
from ogive.players.agent.forwarder import Forwarder
from ogive.players.agent.proxy import HttpResponse, PendingRequest, Proxy
from ogive.players.agent.step_builder import StepBuilder
from ogive.sandbox import Completed, Process

_START_SECONDS = 300
_MAX_SILENT_SECONDS = 3600  # In an episode with no time limit.
_MAX_OVERFLOWS = 3  # In a row. Each is the agent's chance to shorten its history.
_NO_CALL = Move(usage=Usage(0, 0, 0, 0, 0))


class Session:
    def __init__(
        self, process: Process, proxy: Proxy, forwarder: Forwarder, steps: StepBuilder, began: float
    ) -> None:
        self._process = process
        self._proxy = proxy
        self._forwarder = forwarder
        self._steps = steps
        self._began = began
        self._exit = asyncio.create_task(process.wait())
        self._next: PendingRequest | None = None
        self._held_reply: tuple[PendingRequest, HttpResponse] | None = None  # Until the episode accepts it.

    async def close(self) -> None:
        self._exit.cancel()
        await asyncio.gather(self._exit, return_exceptions=True)
        await self._process.kill()

    async def move(self, view: View) -> Move:
        """The model's reply to the agent's next request, or an empty move if it makes none."""
        startup = 0.0 if view.turns else await self._startup_seconds()
        deadline = _deadline(view.seconds_left) + startup
        overflows: list[Fault] = []
        while len(overflows) < _MAX_OVERFLOWS:
            pending = await self._next_request(deadline)
            if pending is None:
                break
            self._next = None
            try:
                move, response = await self._forwarder.call(pending.request)
            except Fault as fault:
                if fault.kind is not FaultKind.OVERFLOW or not view.turns:
                    raise
                overflows.append(fault)
                pending.reply(HttpResponse.error(400, str(fault), "context_length_exceeded"))
            else:
                self._held_reply = pending, response
                anomalies = move.anomalies + self._anomalies()
                return replace(move, waited=move.waited + startup, anomalies=anomalies)
        if overflows:
            raise overflows[-1]
        if self._anomalies() == (CRASHED, REFUSED):  # It was the refusal that ended it.
            raise Fault(self._exit_message(self._exit.result()))
        return replace(_NO_CALL, waited=startup, anomalies=self._anomalies())

    async def carry_out(self, move: Move, seconds_left: float | None) -> Step:
        """Give the agent its reply, and watch until it asks for the next, exits, or runs out of time."""
        held, self._held_reply = self._held_reply, None
        if held is None:
            return await self._last_step(move)
        pending, answer = held
        self._proxy.refusal, refusal = "", self._proxy.refusal
        pending.reply(answer)
        following = await self._next_request(_deadline(seconds_left))
        trace = await self._process.trace()
        step = self._steps.step(move, pending.request, following.request if following else None, trace)
        if refusal:
            step = replace(step, facts={**step.facts, "refusal": refusal})
        # A crash or a late refusal takes one more move, since only a move can bring it to the card.
        if following or (self._exit.done() and self._anomalies()):
            return step
        return replace(step, ending=await self._stop())

    async def _startup_seconds(self) -> float:
        """The seconds until its first request, which the episode's clock does not count."""
        if await self._next_request(time.monotonic() + _START_SECONDS):
            return time.monotonic() - self._began
        how = "exited before it called" if self._exit.done() else f"took {_START_SECONDS} s without calling"
        await self._process.kill()
        raise Fault(f"The agent {how} its model. {self._exit_message(await self._exit)}")

    async def _next_request(self, deadline: float) -> PendingRequest | None:
        """The next request that the agent still waits on, or None if it exits or the deadline comes first."""
        while not self._exit.done() and (self._next is None or self._next.abandoned):
            if self._next:  # Answering it frees its connection.
                self._next.reply(HttpResponse.error(408, "The request was given up."))
            getting = asyncio.create_task(self._proxy.requests.get())
            try:
                left = max(deadline - time.monotonic(), 0)
                await asyncio.wait([getting, self._exit], timeout=left, return_when=asyncio.FIRST_COMPLETED)
                if not getting.done():
                    return None
                self._next = getting.result()
            finally:
                getting.cancel()
        return None if self._exit.done() else self._next

    async def _last_step(self, move: Move) -> Step:
        text = ""
        if self._exit.done():
            text = f"[The agent exited. {self._exit_message(self._exit.result())}]"
        facts = self._steps.step(move, None, None, await self._process.trace()).facts
        return Step(Observation(text=text), facts, await self._stop())

    async def _stop(self) -> Ending:
        ending = Ending.FINISHED if self._exit.done() else Ending.OUT_OF_TIME
        await self._process.kill()
        await self._exit
        return ending

    def _anomalies(self) -> tuple[str, ...]:
        crashed = self._exit.done() and self._exit.result().status != 0
        applies = {CRASHED: crashed, REFUSED: self._proxy.refusal}
        return tuple(anomaly for anomaly in applies if applies[anomaly])

    def _exit_message(self, done: Completed) -> str:
        """Why the agent exited. Those that draw their own screen write their errors to standard output."""
        complaint = replace(done, stderr=done.stdout[-500:] + b"\n" + done.stderr).failure_message()
        return f"{self._proxy.refusal} {complaint[0].upper()}{complaint[1:]}".strip()


def _deadline(seconds_left: float | None) -> float:
    return time.monotonic() + (_MAX_SILENT_SECONDS if seconds_left is None else seconds_left)
