"""What programs were executed and what files they opened, from strace's account of the system calls."""

import os
import re
import subprocess
from contextlib import suppress
from typing import Any

from .streams import Drain

_STRACE = "/usr/libexec/strace"
_CALLS = "execve,execveat,?open,openat,?openat2,?creat,clone,?clone3,?fork,?vfork"
# Successful calls only, with paths resolved and strings in hexadecimal, so that no name can forge a line.
_OPTIONS = ["-f", "--seccomp-bpf", "-qq", "-z", "-y", "-xx", "-s", "200", "-e", "signal=none", "-e", _CALLS]

_LINE = re.compile(rb"(\d+) +(\w+)\((.*)\) += (\d+)(?:<([\\x0-9a-f]*)>)?")
_STRING = re.compile(rb'"([\\x0-9a-f]*)"')
# An agent opens thousands of its own files, which would crowd out the rest.
_SYSTEM = ("/usr/", "/etc/", "/proc/", "/dev/", "/opt/agent", "/tmp/.agent/")
_MAX_EVENTS = 200_000
_MAX_ACTIVITIES = 150
_MAX_ARGUMENTS = 16
_MAX_PATHS = 2_000
_MAX_REMEMBERED = 20_000

# A program, its arguments, and its parent's arguments.
_Image = tuple[str, tuple[str, ...], tuple[str, ...]]
_UNKNOWN: _Image = ("", (), ())


def can_trace() -> bool:
    try:
        probe = [_STRACE, "-D", *_OPTIONS, "-o", "/proc/self/fd/2", "/usr/bin/true"]
        done = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, env={})
    except OSError:
        return False
    return done.returncode == 0 and b"execve(" in done.stderr


def with_tracer(argv: list[str], tracer: "Tracer | None") -> tuple[list[str], list[int]]:
    """A command that runs `argv` as the same process, traced, and the descriptors that it must inherit."""
    if not tracer:
        return argv, []
    fd = tracer.drain.write_fd
    return [_STRACE, "-D", *_OPTIONS, "-o", f"/proc/self/fd/{fd}", "--", *argv], [fd]


def is_traced(pid: int) -> bool:
    try:
        with open(f"/proc/{pid}/status", "rb") as file:
            return b"\nTracerPid:\t0\n" not in file.read()
    except OSError:
        return True


def _decode(escaped: bytes) -> str:
    return bytes.fromhex(escaped.replace(b"\\x", b"").decode()).decode(errors="replace")


class Tracer:
    def __init__(self) -> None:
        self.drain = Drain(self._read)
        self._partial = b""
        self._events: list[tuple[int, str, Any]] = []
        self._images: dict[int, _Image] = {}

    def take(self) -> dict[str, Any]:
        """What has happened since this was last called."""
        self.drain.flush()
        events, self._events = self._events, []
        # A child's calls can be reported before the fork that made it.
        parents = {detail: pid for pid, kind, detail in events if kind == "fork"}
        summary = _Summary(complete=len(events) < _MAX_EVENTS)
        for pid, kind, detail in events:
            image = self._image(pid, parents)
            if kind == "fork":
                self._images.setdefault(detail, image)
            elif kind == "execute":
                self._images[pid] = (detail[0], detail[1], image[1])
                summary.add_run(self._images[pid])
            else:
                summary.add_path(image, kind, detail)
        if len(self._images) > _MAX_REMEMBERED:
            alive = set(os.listdir("/proc"))
            self._images = {pid: image for pid, image in self._images.items() if str(pid) in alive}
        return summary.as_json()

    def _image(self, pid: int, parents: dict[int, int]) -> _Image:
        for _ in range(len(parents) + 1):
            if pid in self._images or pid not in parents:
                break
            pid = parents[pid]
        return self._images.get(pid, _UNKNOWN)

    def _read(self, data: bytes) -> None:
        *lines, partial = (self._partial + data).split(b"\n")
        self._partial = partial[: 1 << 20]
        for line in lines:
            if len(self._events) >= _MAX_EVENTS:
                return
            found = _LINE.match(line)
            if found:
                with suppress(ValueError):
                    self._record(int(found[1]), found[2], found[3], int(found[4]), found[5] or b"")

    def _record(self, pid: int, call: bytes, arguments: bytes, returned: int, opened: bytes) -> None:
        if call.startswith(b"exec"):
            program, *argv = map(_decode, _STRING.findall(arguments)[: _MAX_ARGUMENTS + 1])
            self._events.append((pid, "execute", (program, tuple(argv))))
        elif call.startswith(b"clone") or call.endswith(b"fork"):
            self._events.append((pid, "fork", returned))
        elif b"O_DIRECTORY" not in arguments and b"O_PATH" not in arguments:
            path = _decode(opened)
            if path.startswith("/") and not path.startswith(_SYSTEM):
                if b"O_RDONLY" not in arguments:
                    self._events.append((pid, "writes", path))
                if b"O_RDONLY" in arguments or (b"O_RDWR" in arguments and b"O_TRUNC" not in arguments):
                    self._events.append((pid, "reads", path))


class _Summary:
    """Activities, merged where they are alike, and bounded."""

    def __init__(self, *, complete: bool) -> None:
        self._complete = complete
        self._activities: dict[_Image, dict[str, Any]] = {}
        self._paths = 0

    def add_run(self, image: _Image) -> None:
        if activity := self._activity(image):
            activity["runs"] += 1

    def add_path(self, image: _Image, kind: str, path: str) -> None:
        activity = self._activity(image)
        if activity and path not in activity[kind]:
            if self._paths < _MAX_PATHS:
                activity[kind].append(path)
                self._paths += 1
            else:
                self._complete = False

    def as_json(self) -> dict[str, Any]:
        return {"activities": list(self._activities.values()), "complete": self._complete}

    def _activity(self, image: _Image) -> dict[str, Any] | None:
        if image not in self._activities and len(self._activities) >= _MAX_ACTIVITIES:
            # A script that runs one program a thousand times is still counted, by its first argument.
            image = (image[0], image[1][:2], image[2][:2])
        if image not in self._activities:
            if len(self._activities) >= 2 * _MAX_ACTIVITIES:
                self._complete = False
                return None
            named = dict(zip(("program", "arguments", "parent"), image, strict=True))
            self._activities[image] = {**named, "runs": 0, "reads": [], "writes": []}
        return self._activities[image]
