"""Runs commands and moves files in a sandbox, in the same way on every back end."""

import asyncio
import contextlib
import stat
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from ogive.core.errors import Fault, UsageError
from ogive.core.moves import Move
from ogive.core.transcripts import Step
from ogive.sandbox.backend import Backend
from ogive.sandbox.channel import SUPERVISOR, Channel, SandboxLost
from ogive.sandbox.port_forwarding import serve
from ogive.sandbox.process import Process
from ogive.sandbox.results import Collected, CommandResult, Completed, Stop, Trace
from ogive.sandbox.spec import MB, WORKSPACE, File, Files, Quota, SandboxSpec, Service, Symlink

_INITIAL_MTIME = 1_735_732_800  # The time of the initial files, so that a listing is the same when replayed.
_SETUP_SECONDS = 600


class Sandbox:
    """An open sandbox. A failure of the machine raises Fault, and destruction from inside gives Stop.LOST."""

    def __init__(self, backend: Backend, spec: SandboxSpec) -> None:
        self.spec = spec
        self._backend = backend
        self._stack = contextlib.AsyncExitStack()
        self._shell_lock = asyncio.Lock()

    async def open(self) -> None:
        spec = self.spec
        _check_mounts(spec.mounts)
        launch = self._backend.launch(spec, SUPERVISOR)
        settings = {"environment": spec.variables(), "quota": vars(spec.quota), "trace": spec.trace}
        channel = await Channel.open(launch, {**settings, "max_processes": launch.max_processes})
        self._channel = channel
        self._stack.push_async_callback(channel.close)
        for name, service in spec.services.items():
            await channel.ask("listen", service=name, port=service.port)
            self._stack.push_async_callback(_cancel, asyncio.create_task(serve(channel, name, service)))
        error = await self._put(spec.files, _INITIAL_MTIME)
        if error:
            raise Fault(f"The sandbox's files could not be written: {error}")
        if spec.setup:
            done = await self.execute(["/usr/bin/bash", "-ec", spec.setup], timeout=_SETUP_SECONDS)
            if done.status != 0:
                raise Fault(f"The sandbox's set-up failed: {done.failure_message()}")
            channel.exposed = False

    async def aclose(self) -> None:
        await self._stack.aclose()

    @property
    def lost(self) -> bool:
        return self._channel.lost

    async def reopen_with(
        self,
        *,
        mounts: Mapping[str, Path] | None = None,
        services: Mapping[str, Service] | None = None,
        quota: Quota | None = None,
    ) -> None:
        """Start again from the same spec with these additions, before anything has run."""
        if self._channel.exposed:
            raise RuntimeError("A sandbox cannot be reopened once something has run in it.")
        await self.aclose()
        self.spec = replace(
            self.spec,
            mounts={**self.spec.mounts, **(mounts or {})},
            services={**self.spec.services, **(services or {})},
            quota=self.spec.quota.at_least(quota) if quota else self.spec.quota,
        )
        await self.open()

    async def run(self, command: str, timeout: float = 60) -> CommandResult:
        """Run a command in the persistent shell.

        One that is ended takes its processes with it, and leaves the folder, the variables and the
        functions as they were before it.
        """
        async with self._shell_lock:
            self._channel.exposed = True
            began = time.monotonic()
            data = command.encode(errors="replace")
            try:
                head, output = await self._channel.ask("run", data, within=timeout, seconds=timeout)
            except SandboxLost:
                head, output = {"stopped": Stop.LOST}, b""
        return CommandResult(
            output.decode(errors="replace"),
            head.get("status"),
            time.monotonic() - began,
            Stop(head["stopped"]) if "stopped" in head else None,
            head.get("shell_exited", False),
            Trace.from_json(head["trace"]) if head.get("trace") else None,
        )

    async def execute(
        self,
        argv: Sequence[str],
        stdin: bytes = b"",
        *,
        timeout: float = 60,
        max_bytes: int = 16 * MB,
        cwd: str = WORKSPACE,
        environment: Mapping[str, str] | None = None,
    ) -> Completed:
        """Run a process to its end, untraced. Nothing that it started outlives it."""
        process = await self.start(argv, cwd=cwd, environment=environment, max_bytes=max_bytes)
        return await process.communicate(stdin, timeout)

    async def start(
        self,
        argv: Sequence[str],
        *,
        cwd: str = WORKSPACE,
        environment: Mapping[str, str] | None = None,
        piped: bool = False,
        max_bytes: int | None = None,
    ) -> Process:
        """Start a process. If `piped`, its standard output is there to `read`, and it waits to be read."""
        self._channel.exposed = True
        options = {"environment": dict(environment or {}), "piped": piped, "max_bytes": max_bytes}
        return await Process.start(self._channel, argv=list(argv), cwd=cwd, **options)

    async def write(self, files: Files) -> None:
        """Raises OSError if what ran inside has left no room or no permission."""
        with contextlib.suppress(SandboxLost):
            error = await self._put(files, None)
            if error:
                raise OSError(error)

    async def collect(
        self,
        paths: Sequence[str],
        *,
        max_bytes: int = 4 * MB,
        max_files: int = 1000,
        ignore: Sequence[str] = (),
    ) -> Collected:
        """The regular files at or below `paths`, within bounds on their total. No link is followed.

        `ignore` holds patterns for the names of files and folders to pass over.
        """
        bounds = {"max_bytes": max_bytes, "max_files": max_files, "ignore": list(ignore)}
        try:
            head, body = await self._channel.ask("collect", within=60, paths=list(paths), **bounds)
        except SandboxLost:
            return Collected(skipped=dict.fromkeys(paths, "the sandbox was lost"))
        files, start = {}, 0
        for path, entry in head["files"].items():
            files[path] = File(body[start : start + entry["size"]], entry["mode"])
            start += entry["size"]
        return Collected(files, head["skipped"])

    async def _put(self, files: Files, mtime: int | None) -> str | None:
        entries: list[dict[str, Any]] = []
        bodies = []
        for path, content in files.items():
            if isinstance(content, Symlink):
                entries.append({"path": path, "target": content.target})
            elif path.endswith("/"):
                entries.append({"path": path})
            else:
                file = _as_file(content)
                entries.append({"path": path, "size": len(file.data), "mode": file.mode})
                bodies.append(file.data)
        head, _ = await self._channel.ask("put", b"".join(bodies), entries=entries, mtime=mtime)
        return head.get("error")


MoveHandler: TypeAlias = Callable[[Move, float | None], Awaitable[Step]]


@runtime_checkable
class SandboxedWorld(Protocol):
    """A world that a player can play from inside its sandbox."""

    sandbox: Sandbox

    def delegate_moves(self, handler: MoveHandler, /) -> None:
        """From now on the player runs its own commands, and `handler` reports what came of a move."""


def _as_file(content: str | bytes | File) -> File:
    if isinstance(content, str):
        return File(content.encode())
    return File(content) if isinstance(content, bytes) else content


def _check_mounts(mounts: Mapping[str, Path]) -> None:
    for source in mounts.values():
        if not source.exists():
            raise UsageError(f"{source} does not exist, so a sandbox cannot be given it. Install it again.")
        if not source.stat().st_mode & stat.S_IROTH:
            raise UsageError(f"A sandbox's user could not read {source}. Run: chmod -R a+rX {source}")


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
