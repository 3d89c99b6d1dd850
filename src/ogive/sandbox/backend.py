"""The interface of a back end: a command that starts the supervisor inside a sandbox."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Protocol

from ogive.sandbox.spec import SandboxSpec

KILLED = range(-64, 0)  # The statuses of a child that a signal ended.
USER = 1000
HOSTNAME = "box"


class Unavailable(Exception):
    """A back end cannot be used on this machine. The message gives the cause and the cure."""


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    environment: Mapping[str, str] | None  # The launcher's own. None inherits ours.
    max_processes: int | None = None  # For the supervisor to impose, where the back end does not.
    outside_statuses: Collection[int] = KILLED  # Exit statuses that nothing inside can bring about.
    cleanup: Sequence[str] = ()  # A command that clears up after a launcher that failed.


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def image(self) -> str:
        """A fingerprint of what is inside."""

    def launch(self, spec: SandboxSpec, command: Sequence[str]) -> Launch:
        """How to run `command` as process 1, with no network and no privilege."""


async def output_of(*argv: str, stdin: bytes | None = None, seconds: float = 60) -> tuple[int, str]:
    """The exit status and the output of one of our own commands, on the host."""
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=DEVNULL if stdin is None else PIPE, stdout=PIPE, stderr=STDOUT
        )
    except OSError as error:
        return 127, str(error)
    try:
        output, _ = await asyncio.wait_for(process.communicate(stdin), seconds)
    except TimeoutError:
        return 124, f"no answer in {seconds:g} seconds"
    finally:
        if process.returncode is None:
            process.kill()
    return await process.wait(), output.decode(errors="replace").strip()
