"""What a sandbox is opened with."""

from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

WORKSPACE = "/task"
MB = 1 << 20


@dataclass(frozen=True)
class File:
    data: bytes
    mode: int = 0o644


@dataclass(frozen=True)
class Symlink:
    target: str


Files: TypeAlias = Mapping[str, str | bytes | File | Symlink]
"""By path, relative to the workspace unless absolute. A path that ends in a slash is a folder."""


@dataclass(frozen=True)
class Quota:
    """Limits on a sandbox as a whole, in bytes where they are sizes. Address space has no limit."""

    memory: int = 1024 * MB
    processes: int = 128  # Threads count too.
    disk: int = 128 * MB  # For each of the workspace and /tmp.
    files: int = 200_000
    shown: int = 16_000  # Of one shell command's output: its start and its end.
    output: int = 16 * MB  # A shell command that prints more is ended.

    def at_least(self, other: "Quota") -> "Quota":
        return Quota(**{name: max(mine, getattr(other, name)) for name, mine in vars(self).items()})

    def writable_folders(self) -> dict[str, int]:
        """The size of each folder that can be written. All are held in memory."""
        return {WORKSPACE: self.disk, "/tmp": self.disk, "/run": MB, "/dev/shm": 16 * MB}

    def kernel_process_limit(self) -> int:
        """A limit above the quota, so that the watchdog sees a breach and can name it."""
        return self.processes + 32


Handler: TypeAlias = Callable[[StreamReader, StreamWriter], Awaitable[None]]


@dataclass(frozen=True)
class Service:
    """A handler outside, reached from inside at /run/NAME.sock, or at 127.0.0.1:`port`.

    Whatever it reads is the player's. A Fault that it raises is raised again by the sandbox's next call. Any
    other exception is logged and closes the connection, so that no message can turn a failure into a fault.
    """

    handler: Handler
    port: int | None = None
    max_bytes: int = MB  # The limit of the handler's reader, and so the longest line.
    max_connections: int = 8  # At once. Further ones wait.


def line_handler(answer: Callable[[bytes], Awaitable[bytes]]) -> Handler:
    """A handler that answers each line with one, newlines left out. Too long a line ends the connection."""

    async def handle(reader: StreamReader, writer: StreamWriter) -> None:
        while True:
            try:
                line = await reader.readline()
            except ValueError:
                return
            if not line:
                return
            writer.write(await answer(line.removesuffix(b"\n")) + b"\n")
            await writer.drain()

    return handle


@dataclass(frozen=True)
class SandboxSpec:
    files: Files = field(default_factory=dict)
    setup: str = ""  # Our own bash command, run once the files are there. Its failure is a Fault.
    mounts: Mapping[str, Path] = field(default_factory=dict)  # Read-only, by their path inside, as /opt/NAME.
    environment: Mapping[str, str] = field(default_factory=dict)
    path: tuple[str, ...] = ()  # Searched before /usr/bin.
    services: Mapping[str, Service] = field(default_factory=dict)
    quota: Quota = field(default_factory=Quota)
    trace: bool = False  # Whether to record what commands execute and open.

    def variables(self) -> dict[str, str]:
        """The whole environment of a process inside."""
        return {
            "PATH": ":".join((*self.path, "/usr/bin")),
            "HOME": WORKSPACE,
            "USER": "user",
            "SHELL": "/usr/bin/bash",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TERM": "dumb",
            "PAGER": "cat",
            # A resumed episode is replayed, and should see what it saw before.
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            # What a program printed should be there to read if it has to be ended.
            "PYTHONUNBUFFERED": "1",
            # The search for leaks fails a program that is traced.
            "ASAN_OPTIONS": "detect_leaks=0",
            **self.environment,
        }
