"""What comes out of a sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import TypeAdapter

from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json
from ogive.core.text import printable
from ogive.sandbox.spec import File


class Stop(StrEnum):
    """Why a command was ended."""

    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "processes"
    FILES = "files"
    OUTPUT = "output"
    LOST = "lost"  # What ran inside destroyed the sandbox.


@dataclass(frozen=True)
class Activity:
    """What one program did, with its threads and forks. Files of the system itself are left out."""

    program: str  # As it was named to the kernel, so perhaps relative. For a script, the script.
    arguments: tuple[str, ...]  # From argv[0] on.
    parent: tuple[str, ...]  # The arguments of the program that started it.
    runs: int  # How many alike were started. 0 for one that was already running, such as the shell.
    reads: tuple[str, ...]  # Absolute, with links resolved.
    writes: tuple[str, ...]


@dataclass(frozen=True)
class Trace:
    activities: tuple[Activity, ...]
    complete: bool = True  # False where there was too much to keep.

    @classmethod
    def from_json(cls, found: Json) -> "Trace":
        return _TRACE.validate_python(found)


_TRACE = TypeAdapter(Trace)


@dataclass(frozen=True)
class CommandResult:
    """The result of a command in the shell."""

    output: str  # Standard output and error, as they came.
    status: int | None  # None where it was ended.
    seconds: float = 0.0
    stopped: Stop | None = None
    shell_exited: bool = False  # The next command gets a fresh shell.
    trace: Trace | None = None  # None is unknown.

    def facts(self, command: str) -> Json:
        return {
            "command": command,
            "status": self.status,
            "seconds": round(self.seconds, 3),
            "stopped": self.stopped.value if self.stopped else None,
            "trace": as_stored(self.trace),
        }


@dataclass(frozen=True)
class Completed:
    """The result of a process that was run to its end."""

    stdout: bytes
    stderr: bytes
    status: int | None  # None where it was ended; 128 + N after signal N.
    stopped: Stop | None = None

    def failure_message(self) -> str:
        """What went wrong, for a message."""
        how = f"it was ended ({self.stopped})" if self.stopped else f"exit status {self.status}"
        errors = printable(self.stderr.decode(errors="replace").strip()[-1000:])
        return f"{how}: {errors}" if errors else how


@dataclass(frozen=True)
class Collected:
    files: Mapping[str, File] = field(default_factory=dict)
    skipped: Mapping[str, str] = field(default_factory=dict)  # Why, by path.
