"""A process inside a sandbox, seen from outside."""

import asyncio
from typing import Any

from ogive.sandbox.channel import Channel, SandboxLost
from ogive.sandbox.guest.wire import Message
from ogive.sandbox.results import Completed, Stop, Trace


class Process:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._ids: dict[str, Any] = {}
        self._reading: asyncio.Task[Message] | None = None

    @classmethod
    async def start(cls, channel: Channel, **arguments: Any) -> "Process":
        process = cls(channel)
        process._ids, _ = await process._ask("start", **arguments)
        return process

    async def write(self, data: bytes) -> None:
        """Returns once the process has taken it, or has closed its input."""
        await self._ask("write", data, within=None, stream=self._ids.get("stdin"))

    async def close_input(self) -> None:
        await self._ask("close", stream=self._ids.get("stdin"))

    async def read(self) -> bytes:
        """The next of a piped process's output, and nothing at its end."""
        # A read that is cancelled stays under way for the next, so that no output is lost.
        self._reading = self._reading or asyncio.create_task(
            self._ask("read", within=None, stream=self._ids.get("stdout"))
        )
        _, data = await asyncio.shield(self._reading)
        self._reading = None
        return data

    async def wait(self, timeout: float | None = None, *, forget: bool = False) -> Completed:
        """Wait for it to exit, and end it after `timeout`. Of long output, an excerpt is kept."""
        job = self._ids.get("job")
        head, body = await self._ask("wait", within=timeout, job=job, seconds=timeout, forget=forget)
        split, reason = head.get("split", 0), head.get("stopped", Stop.LOST)
        stopped = Stop(reason) if reason else None
        return Completed(body[:split], body[split:], head.get("status"), stopped)

    async def communicate(self, stdin: bytes, timeout: float) -> Completed:
        """Give it all its input and wait. This is the last that can be asked of it."""

        async def feed() -> None:
            await self.write(stdin)
            await self.close_input()

        return (await asyncio.gather(self.wait(timeout, forget=True), feed()))[0]

    async def kill(self) -> None:
        """End it and all that it started."""
        await self._ask("kill", job=self._ids.get("job"))

    async def trace(self) -> Trace | None:
        """What it and its descendants have done since this was last asked. None is unknown."""
        head, _ = await self._ask("trace", job=self._ids.get("job"))
        return Trace.from_json(head["trace"]) if head.get("trace") else None

    async def _ask(self, verb: str, body: bytes = b"", **arguments: Any) -> Message:
        try:
            return await self._channel.ask(verb, body, **arguments)
        except SandboxLost:
            return {}, b""
