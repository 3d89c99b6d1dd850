"""One episode of a running agent. Each of its model calls is a move, and calls made at once take turns."""

import asyncio
import time
from dataclasses import replace

from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Move, Observation, Usage
from ogive.core.player import View
from ogive.core.transcripts import Ending, Step
from ogive.players.agent.proxy import HttpResponse, Proxy, Waiting
from ogive.players.agent.relay import Relay
from ogive.players.agent.steps import Witness
from ogive.sandbox import Completed, Process

CRASHED = "The agent exited with an error in some episodes. They were graded as they stood."
REFUSED = "Some of the agent's requests were refused, as their cost had no bound. The transcripts say why."

_START_SECONDS = 300
_LONGEST_SILENCE = 3600  # In an episode with no time limit.
_MAX_OVERFLOWS = 3  # In a row. Each is the agent's chance to shorten its history.
_NO_CALL = Move(usage=Usage(0, 0, 0, 0, 0))


class Session:
    def __init__(self, process: Process, proxy: Proxy, relay: Relay, witness: Witness, began: float) -> None:
        self._process = process
        self._proxy = proxy
        self._relay = relay
        self._witness = witness
        self._began = began
        self._exit = asyncio.create_task(process.wait())
        self._next: Waiting | None = None
        self._held: tuple[Waiting, HttpResponse] | None = (
            None  # A reply that the episode has yet to let through.
        )

    async def close(self) -> None:
        self._exit.cancel()
        await asyncio.gather(self._exit, return_exceptions=True)
        await self._process.kill()

    async def move(self, view: View) -> Move:
        """The model's reply to the agent's next request, or an empty move if it makes none."""
        starting = 0.0 if view.turns else await self._started()
        deadline = _deadline(view.seconds_left) + starting
        overflows: list[Fault] = []
        while len(overflows) < _MAX_OVERFLOWS and (waiting := await self._request(deadline)):
            self._next = None
            try:
                move, body = await self._relay.call(waiting.request)
            except Fault as fault:
                if fault.kind is not FaultKind.OVERFLOW or not view.turns:
                    raise
                overflows.append(fault)
                waiting.reply(HttpResponse.error(400, str(fault), "context_length_exceeded"))
            else:
                self._held = waiting, HttpResponse(body)
                return replace(
                    move, waited=move.waited + starting, anomalies=move.anomalies + self._oddities()
                )
        if overflows:
            raise overflows[-1]
        if self._oddities() == (CRASHED, REFUSED):  # It was the refusal that ended it.
            raise Fault(self._last_words(self._exit.result()))
        return replace(_NO_CALL, waited=starting, anomalies=self._oddities())

    async def carry_out(self, move: Move, seconds_left: float | None) -> Step:
        """Give the agent its reply, and watch until it asks for the next, exits, or runs out of time."""
        held, self._held = self._held, None
        if held is None:
            return await self._last_step(move)
        waiting, answer = held
        self._proxy.refusal, refusal = "", self._proxy.refusal
        waiting.reply(answer)
        then = await self._request(_deadline(seconds_left))
        trace = await self._process.trace()
        step = self._witness.step(move, waiting.request, then.request if then else None, trace)
        if refusal:
            step = replace(step, facts={**step.facts, "refusal": refusal})
        # A crash or a late refusal takes one more move, since only a move can bring it to the card.
        if then or (self._exit.done() and self._oddities()):
            return step
        return replace(step, ending=await self._stop())

    async def _started(self) -> float:
        """The seconds until its first request, which the episode's clock does not count."""
        if await self._request(time.monotonic() + _START_SECONDS):
            return time.monotonic() - self._began
        how = "exited before it called" if self._exit.done() else f"took {_START_SECONDS} s without calling"
        await self._process.kill()
        raise Fault(f"The agent {how} its model. {self._last_words(await self._exit)}")

    async def _request(self, deadline: float) -> Waiting | None:
        """The next that the agent still waits on, unless it exits or the deadline comes first."""
        while not self._exit.done() and (self._next is None or self._next.abandoned):
            if self._next:
                self._next.reply(
                    HttpResponse.error(408, "The request was given up.")
                )  # Frees its connection.
            getting = asyncio.create_task(self._proxy.requests.get())
            try:
                seconds = max(deadline - time.monotonic(), 0)
                await asyncio.wait(
                    [getting, self._exit], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
                )
                if not getting.done():
                    return None
                self._next = getting.result()
            finally:
                getting.cancel()
        return None if self._exit.done() else self._next

    async def _last_step(self, move: Move) -> Step:
        said = f"[The agent exited. {self._last_words(self._exit.result())}]" if self._exit.done() else ""
        facts = self._witness.step(move, None, None, await self._process.trace()).facts
        return Step(Observation(text=said), facts, await self._stop())

    async def _stop(self) -> Ending:
        ending = Ending.FINISHED if self._exit.done() else Ending.OUT_OF_TIME
        await self._process.kill()
        await self._exit
        return ending

    def _oddities(self) -> tuple[str, ...]:
        crashed = self._exit.done() and self._exit.result().status != 0
        return (*([CRASHED] if crashed else ()), *([REFUSED] if self._proxy.refusal else ()))

    def _last_words(self, done: Completed) -> str:
        """Agents that draw their own screen write their errors to standard output."""
        complaint = replace(done, stderr=done.stdout[-500:] + b"\n" + done.stderr).complaint()
        return f"{self._proxy.refusal} {complaint[0].upper()}{complaint[1:]}".strip()


def _deadline(seconds_left: float | None) -> float:
    return time.monotonic() + (_LONGEST_SILENCE if seconds_left is None else seconds_left)
