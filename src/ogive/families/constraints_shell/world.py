"""An episode's world: a shell in the program's folder, with the referee outside it."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ogive.core.moves import Json, Move
from ogive.core.transcripts import Ending, Step
from ogive.families.constraints_shell import system_program
from ogive.families.constraints_shell.levels import Form
from ogive.families.constraints_shell.referee import MAX_REQUEST_BYTES, Referee
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.terminal import Terminal
from ogive.sandbox import MB, File, Sandbox, SandboxSpec, Service, line_handler, open_sandbox

_MAX_FILE_BYTES = 100_000
_MAX_STORED = 2 * MB  # Of all versions of all files in one episode.
_NOT_PROGRAMS = (".*", "*.o", "*.out", "*.log", "*.jsonl", "__pycache__", "node_modules")


class PuzzleShellWorld(Terminal):
    def __init__(self, sandbox: Sandbox, referee: Referee, original: bytes) -> None:
        super().__init__(sandbox)
        self._referee = referee
        self._seen = {system_program.NAME: hash(original)}
        self._bytes_left = _MAX_STORED

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        self._referee.deadline = None if seconds_left is None else time.monotonic() + seconds_left
        return await super().act(move, seconds_left)

    async def after_command(self) -> Json:
        return {**self._referee.take_facts(), "files": await self._changed_files()}

    def ending(self) -> Ending | None:
        return Ending.FINISHED if self._referee.decision else None

    async def graded_state(self) -> Json:
        return self._referee.record()

    async def collect(self) -> Json:
        return self._referee.record()

    async def _changed_files(self) -> dict[str, str]:
        """Every version of a text file is kept, since what a tool was matters as much as what it became."""
        found = await self.sandbox.collect([".", "/tmp"], max_bytes=MB, max_files=200, ignore=_NOT_PROGRAMS)
        changed = {}
        for path, file in found.files.items():
            size = len(path) + len(file.data)
            fits = size <= min(_MAX_FILE_BYTES, self._bytes_left)
            if fits and self._seen.get(path) != hash(file.data) and b"\0" not in file.data:
                self._seen[path] = hash(file.data)
                self._bytes_left -= size
                changed[path] = file.data.decode(errors="replace")
        return changed


@asynccontextmanager
async def open_world(backend: str | None, puzzle: Puzzle, form: Form) -> AsyncIterator[PuzzleShellWorld]:
    referee = Referee(puzzle)
    built = await system_program.build(puzzle, form, backend)
    spec = SandboxSpec(
        files={system_program.NAME: File(built, 0o755)},
        services={system_program.NAME: Service(line_handler(referee.reply), max_bytes=MAX_REQUEST_BYTES)},
        trace=True,
    )
    async with open_sandbox(backend, spec) as sandbox:
        yield PuzzleShellWorld(sandbox, referee, built)
