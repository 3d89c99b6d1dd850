"""An episode's world: a shell in the workspace, with the reference and a clock outside it."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ogive.core.moves import Json, Move
from ogive.core.text import counted
from ogive.core.transcripts import Step
from ogive.families.clone.reference_service import ReferenceService
from ogive.families.clone.workspace import MAX_SOLUTION_BYTES, SOLUTION
from ogive.families.terminal import Terminal
from ogive.sandbox import Files, Sandbox, SandboxSpec, Service, line_handler, open_sandbox

COMMAND_SECONDS = 300


class _Clock:
    deadline: float | None = None

    async def reply(self, line: bytes) -> bytes:
        if self.deadline is None:
            return b"There is no time limit."
        minutes = max(round((self.deadline - time.monotonic()) / 60), 0)
        return f"About {counted(minutes, 'minute')} left.".encode()


class CloneWorld(Terminal):
    def __init__(self, sandbox: Sandbox, reference: ReferenceService, clock: _Clock) -> None:
        super().__init__(sandbox, COMMAND_SECONDS)
        self._reference = reference
        self._clock = clock

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        self._clock.deadline = None if seconds_left is None else time.monotonic() + seconds_left
        return await super().act(move, seconds_left)

    async def graded_state(self) -> object:
        solution, left = await self._solution(), self._reference.probes_left
        return solution if left is None else [solution, left]

    async def collect(self) -> Json:
        return {"solution": await self._solution(), "probes": await self._reference.close()}

    async def _solution(self) -> str | None:
        found = (await self.sandbox.collect([SOLUTION], max_bytes=MAX_SOLUTION_BYTES)).files.get(SOLUTION)
        # Bytes that are not UTF-8 cannot be stored as text, and are no part of a working program.
        return found.data.decode(errors="replace") if found else None


@asynccontextmanager
async def open_world(
    backend: str | None, files: Files, reference: ReferenceService
) -> AsyncIterator[CloneWorld]:
    clock = _Clock()
    replies = {"reference": reference.reply, "clock": clock.reply}
    services = {name: Service(line_handler(reply)) for name, reply in replies.items()}
    async with open_sandbox(backend, SandboxSpec(files=files, services=services)) as sandbox:
        yield CloneWorld(sandbox, reference, clock)
