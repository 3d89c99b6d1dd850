"""Requests to a sandbox's supervisor, over the standard input and output of the program that started it."""

import asyncio
import contextlib
import itertools
import json
import logging
from functools import cache
from importlib.resources import files
from subprocess import PIPE
from typing import Any

from ogive.core.errors import Fault
from ogive.core.moves import Json
from ogive.core.text import clip, printable
from ogive.sandbox.backend import Launch, output_of
from ogive.sandbox.guest.wire import Message, pack, receive
from ogive.sandbox.spec import MB

# Each after those that it imports.
_MODULES = ["wire", "streams", "processes", "watchdog", "tracing", "shell", "jobs", "files", "lockdown"]
# The supervisor arrives on standard input, so that any image will do and no file inside holds it.
_BOOT = """import gc, sys
gc.disable()  # Imports leave no garbage to look for.
import json
sources, settings = json.loads(sys.stdin.buffer.readline())
sys.modules.update(ssl=None, guest=type(sys)("guest"))
for name, source in sources.items():
    module = sys.modules["guest." + name] = type(sys)("guest." + name)
    module.__package__ = "guest"
    exec(compile(source, name, "exec"), vars(module))
gc.enable()
module.main(**settings)"""
SUPERVISOR = ("/usr/bin/python3", "-I", "-S", "-X", "utf8", "-c", _BOOT)

_MAX_MESSAGE = 512 * MB
_GRACE_SECONDS = 120  # Seconds that an answer may be late, on a busy machine.
_CLOSING_SECONDS = 10

_log = logging.getLogger(__name__)


class SandboxLost(Exception):
    """The sandbox is gone, and what ran inside may be to blame."""


@cache
def _sources() -> dict[str, str]:
    folder = files("ogive.sandbox.guest")
    return {name: (folder / f"{name}.py").read_text("utf-8") for name in [*_MODULES, "supervisor"]}


class Channel:
    def __init__(self, launch: Launch, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.exposed = False  # Whether anything of a player's has run.
        self.lost = False
        self._launch = launch
        self._process = process
        self._stdin, self._stdout = process.stdin, process.stdout
        self._stderr = asyncio.create_task(_read_tail(process.stderr))
        self._waiting: dict[int, asyncio.Future[Message | None]] = {}
        self._request_ids = itertools.count()
        self._listening: asyncio.Task[None] | None = None
        self._fault: Fault | None = None
        self._killed = False

    @classmethod
    async def open(cls, launch: Launch, settings: Json) -> "Channel":
        try:
            # In a session of its own, so that Ctrl-C reaches ogive alone.
            process = await asyncio.create_subprocess_exec(
                *launch.argv,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=launch.environment,
                cwd="/",
                start_new_session=True,
            )
        except OSError as error:
            raise Fault(f"The sandbox would not start: {error}") from error
        channel = cls(launch, process)
        try:
            channel._stdin.write(json.dumps([_sources(), settings]).encode() + b"\n")
            await asyncio.wait_for(receive(channel._stdout, MB), _GRACE_SECONDS)
        except BaseException as error:
            await channel.close()
            if isinstance(error, EOFError | ValueError | TimeoutError):
                raise Fault(f"The sandbox would not start: {await channel._stderr}") from error
            raise
        channel._listening = asyncio.create_task(channel._listen())
        return channel

    async def ask(
        self, verb: str, body: bytes = b"", /, within: float | None = 0, **arguments: Any
    ) -> Message:
        """The answer, due `within` so many seconds, or at any time if None. Raises SandboxLost or Fault."""
        answer: Message | None = None
        if not self.lost:
            number = next(self._request_ids)
            self._waiting[number] = waiting = asyncio.get_running_loop().create_future()
            self._stdin.write(pack({"id": number, "verb": verb, "arguments": arguments}, body))
            timeout = None if within is None else within + _GRACE_SECONDS
            try:
                await asyncio.wait([waiting], timeout=timeout)
                if not waiting.done():
                    await self._end()
                answer = await waiting
            finally:
                del self._waiting[number]
        if self._fault:
            raise self._fault
        if answer is None:
            raise SandboxLost
        return answer

    def fail(self, fault: Fault) -> None:
        """Make every request raise, those under way included."""
        self._fault = self._fault or fault
        self._mark_lost()

    async def close(self) -> None:
        """End the sandbox and all within it."""
        await self._end()
        if self._listening:
            await self._listening

    async def _listen(self) -> None:
        with contextlib.suppress(EOFError, ValueError, LookupError, TypeError):
            while True:
                head, body = await receive(self._stdout, _MAX_MESSAGE)
                waiting = self._waiting.get(head.pop("id"))
                if waiting and not waiting.done():
                    waiting.set_result((head, body))
        await self._end()
        # Nothing inside can signal the launcher. Any other loss is scored, or destroying the sandbox would
        # be a way to play a case again.
        from_outside = not self._killed and await self._process.wait() in self._launch.outside_statuses
        if from_outside or not self.exposed:
            self.fail(Fault(f"The sandbox stopped: {await self._stderr}"))
        elif self._process.returncode != 0:
            _log.warning("A sandbox was lost after a player's command: %s", await self._stderr)
        self._mark_lost()

    def _mark_lost(self) -> None:
        self.lost = True
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)

    async def _end(self) -> None:
        self._stdin.close()
        try:
            await asyncio.wait_for(self._process.wait(), _CLOSING_SECONDS)
        except TimeoutError:
            self._killed = True
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
        if self._process.returncode != 0 and self._launch.cleanup:
            await output_of(*self._launch.cleanup)


async def _read_tail(stream: asyncio.StreamReader) -> str:
    tail = b""
    while chunk := await stream.read(1 << 16):
        tail = (tail + chunk)[-400:]
    return clip(printable(tail.decode(errors="replace").strip()), 400) or "it gave no reason."
