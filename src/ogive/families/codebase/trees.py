"""A folder's files in memory, changes to them, and both as JSON."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from ogive.core.moves import Json
from ogive.sandbox import MB, File, Sandbox, Symlink

Tree: TypeAlias = dict[str, File | Symlink]
Changes: TypeAlias = Mapping[str, File | Symlink | None]
"""By path. None is a deletion."""

MAX_TREE_BYTES = 128 * MB
_MAX_FILES = 50_000
_IGNORED = ("__pycache__", ".pytest_cache", ".git", ".DS_Store")


def file_of(data: bytes, mode: int) -> File:
    """A file with only the execute bit of its mode, so that no umask changes a hash."""
    return File(data, 0o755 if mode & 0o100 else 0o644)


def with_parents(path: str) -> list[str]:
    """The path and each folder above it, ending with "."."""
    # pathlib is too slow for every file of a workspace, after every command.
    found = [path]
    while "/" in found[-1]:
        found.append(found[-1].rpartition("/")[0])
    return [*found, "."]


def is_ignored(path: str) -> bool:
    return any(part in _IGNORED for part in path.split("/"))


def read_folder(folder: Path) -> Tree:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: file_of(path.read_bytes(), path.stat().st_mode)
        for name, path in found.items()
        if path.is_file() and not is_ignored(name)
    }


async def changes_in(sandbox: Sandbox, before: Tree, paths: tuple[str, ...] = (".",)) -> Changes:
    """How the regular files at or below `paths` now differ. What cannot be read counts as unchanged."""
    now, unread = await _read(sandbox, paths)

    def absent() -> list[str]:
        files = (path for path, old in before.items() if path not in now and isinstance(old, File))
        above = {path: set(with_parents(path)) for path in files}
        return [path for path in above if above[path].intersection(paths) and not above[path] & unread]

    # A walk passes over unprintable names and whatever is beyond its bounds, so these are asked for by name.
    if names := absent():
        found, still_unread = await _read(sandbox, names)
        now.update({path: found[path] for path in names if path in found})
        unread.update(still_unread)
    changes = {path: file for path, file in now.items() if before.get(path) != file}
    return dict(sorted({**changes, **dict.fromkeys(absent())}.items()))


async def _read(sandbox: Sandbox, paths: Sequence[str]) -> tuple[dict[str, File], set[str]]:
    """The files at or below `paths`, and some of the paths that are there but could not be read."""
    found = await sandbox.collect(paths, max_bytes=2 * MAX_TREE_BYTES, max_files=_MAX_FILES, ignore=_IGNORED)
    files = {path: file_of(file.data, file.mode) for path, file in found.files.items()}
    return files, {path for path, why in found.skipped.items() if why != "missing"}


def with_changes(tree: Tree, changes: Changes) -> Tree:
    return {path: entry for path, entry in {**tree, **changes}.items() if entry is not None}


def hashed(changes: Changes) -> Json:
    """Like `encoded`, but short however large the files are."""
    return {
        path: [hashlib.sha256(entry.data).hexdigest(), entry.mode]
        if isinstance(entry, File)
        else _encoded(entry)
        for path, entry in changes.items()
    }


def encoded(changes: Changes) -> Json:
    return {path: _encoded(entry) for path, entry in changes.items()}


def decoded(stored: Json) -> Changes:
    return {path: _decoded(entry) for path, entry in stored.items()}


def _encoded(entry: File | Symlink | None) -> Json | None:
    if entry is None:
        return None
    if isinstance(entry, Symlink):
        return {"link": entry.target}
    try:
        return {"text": entry.data.decode(), "mode": entry.mode}
    except UnicodeDecodeError:
        return {"base64": b64encode(entry.data).decode(), "mode": entry.mode}


def _decoded(entry: Json | None) -> File | Symlink | None:
    if entry is None:
        return None
    if "link" in entry:
        return Symlink(entry["link"])
    data = entry["text"].encode() if "text" in entry else b64decode(entry["base64"])
    return File(data, entry["mode"])
