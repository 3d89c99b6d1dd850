"""Writes files into the sandbox, and reads regular files out of it."""

import contextlib
import os
import stat
from fnmatch import fnmatchcase
from typing import Any

from .wire import Message

_WORKSPACE = "/task"
_MAX_DEPTH = 40
_MAX_SKIPPED = 100
_NO_LINKS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


def write(entries: list[dict[str, Any]], body: bytes, mtime: int | None) -> None:
    """Write the entries. An `mtime` is set on all that is written, and on the folders above it."""
    rest = memoryview(body)
    touched = {_WORKSPACE}
    for entry in entries:
        path = os.path.join(_WORKSPACE, entry["path"])
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if not path.endswith("/"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
            if "target" in entry:
                os.symlink(entry["target"], path)
            else:
                with open(path, "xb") as file:
                    file.write(rest[: entry["size"]])
                    os.fchmod(file.fileno(), entry["mode"])
                rest = rest[entry["size"] :]
        while path not in touched and path != "/":
            touched.add(path)
            path = os.path.dirname(path)
    if mtime is not None:
        for path in touched:
            with contextlib.suppress(PermissionError):
                os.utime(path, (mtime, mtime), follow_symlinks=False)


class Collector:
    """Walks by descriptor and follows no link, so that nothing can be swapped under it."""

    def __init__(self, max_bytes: int, max_files: int, ignore: list[str]) -> None:
        self._max_bytes, self._max_files, self._ignore = max_bytes, max_files, ignore
        self._files: dict[str, dict[str, Any]] = {}
        self._body = bytearray()
        self._skipped: dict[str, str] = {}

    def collect(self, paths: list[str]) -> Message:
        for path in map(os.path.normpath, paths):
            root = os.open("/", os.O_RDONLY)
            try:
                self._visit(root, os.path.normpath(os.path.join(_WORKSPACE, path)).split("/")[1:], path)
            finally:
                os.close(root)
        return {"files": self._files, "skipped": self._skipped}, bytes(self._body)

    def _visit(self, folder: int, parts: list[str], path: str) -> None:
        try:
            mode = os.stat(parts[0], dir_fd=folder, follow_symlinks=False).st_mode
            if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
                return self._skip(path, "not a regular file")
            fd = os.open(parts[0], _NO_LINKS, dir_fd=folder)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            return self._skip(path, "missing" if missing else "unreadable")
        try:
            if parts[1:]:
                return self._visit(fd, parts[1:], path)
            if stat.S_ISDIR(os.fstat(fd).st_mode):
                return self._read_folder(fd, path)
            return self._read_file(fd, path)
        except OSError:
            return self._skip(path, "unreadable")
        finally:
            os.close(fd)

    def _read_folder(self, fd: int, path: str) -> None:
        if path.count("/") >= _MAX_DEPTH:
            return self._skip(path, "too deep")
        for name in sorted(os.listdir(fd)):
            inner = os.path.normpath(os.path.join(path, name))
            if any(fnmatchcase(name, pattern) for pattern in self._ignore):
                continue
            if inner.isprintable():
                self._visit(fd, [name], inner)
            else:
                self._skip(ascii(inner)[1:-1], "unprintable name")
        return None

    def _read_file(self, fd: int, path: str) -> None:
        found = os.fstat(fd)
        if not stat.S_ISREG(found.st_mode):
            self._skip(path, "not a regular file")
        elif path in self._files:
            return
        elif len(self._files) >= self._max_files:
            self._skip(path, "too many files")
        elif found.st_size > self._max_bytes - len(self._body):
            self._skip(path, "too large")
        else:
            data = os.read(fd, found.st_size)
            self._files[path] = {"size": len(data), "mode": found.st_mode & 0o777}
            self._body += data

    def _skip(self, path: str, why: str) -> None:
        if len(self._skipped) < _MAX_SKIPPED:
            self._skipped[path] = why
