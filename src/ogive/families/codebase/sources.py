"""Fetches a pack's pinned source, without its history."""

import hashlib
import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from ogive.core.errors import UsageError
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.host_commands import git, pip
from ogive.families.codebase.manifest import PackSource
from ogive.families.codebase.pack import CHECKS, INSTRUCTION, MANIFEST
from ogive.families.codebase.source_folder import read_source_folder
from ogive.families.codebase.trees import MAX_TREE_BYTES, Tree, file_of, is_ignored, with_parents
from ogive.sandbox import MB, File, Symlink

_Entries = Iterator[tuple[str, File | Symlink]]


def fetch(source: PackSource, home: Path) -> Tree:
    if source.folder:
        tree = read_source_folder(home / source.folder)
    elif source.git:
        tree = _tree_of(_commit_entries(home / Path(source.git).expanduser(), source.commit))
    else:
        tree = _unpacked(_archive(source, home))
    # A pack that is kept in the repository which it tests would show the player its checks.
    packs = _packs_in(tree)
    if "." in packs:
        raise UsageError(
            "The source is the pack itself, checks and all. Move the pack to a folder of its own."
        )
    tree = {path: tree[path] for path in sorted(tree) if packs.isdisjoint(with_parents(path))}
    if not tree:
        raise UsageError("The source holds no files. Check its path.")
    return tree


def _packs_in(tree: Tree) -> set[str]:
    """The folders that hold a pack. One that is only extended may have checks and no instruction."""
    present = {each for path in tree for each in with_parents(path)}
    folders = [PurePosixPath(path).parent for path in tree if PurePosixPath(path).name == MANIFEST]
    return {str(each) for each in folders if present & {str(each / INSTRUCTION), str(each / CHECKS)}}


def _commit_entries(repository: Path, commit: str) -> _Entries:
    """A commit's files, read by object: `git archive` omits and rewrites what attributes tell it to."""
    failure = f"Cannot read commit {commit} of {repository}. Correct source.git or source.commit."
    listing = git(repository, "ls-tree", "-rz", commit, failure=failure).split(b"\0")[:-1]
    entries = [(*head.split(), path) for head, path in (line.split(b"\t", 1) for line in listing)]
    blobs = [(int(mode, 8), name, os.fsdecode(path)) for mode, kind, name, path in entries if kind == b"blob"]
    names = b"".join(name + b"\n" for _, name, _ in blobs)
    contents = io.BytesIO(git(repository, "cat-file", "--batch", failure=failure, stdin=names))
    for mode, _, path in blobs:
        size = int(contents.readline().split()[2])
        yield path, _entry(contents.read(size + 1)[:size], mode)


def _archive(source: PackSource, home: Path) -> Path:
    kept = cache_path("archives", source.sha256)
    if not kept.exists():
        with atomic_path(kept) as draft:
            data = _sdist(source, draft.parent) if source.sdist else _read(source.archive, home)
            found = hashlib.sha256(data).hexdigest()
            if found != source.sha256:
                raise UsageError(
                    f"{source.archive or source.sdist} has the SHA-256 {found}, and not the pinned one. "
                    "Get the right file, or correct source.sha256."
                )
            draft.write_bytes(data)
    return kept


def _sdist(source: PackSource, scratch: Path) -> bytes:
    # Given the hash, pip checks it before it runs any of the package's code.
    wanted = scratch / "requirements.txt"
    wanted.write_text(f"{source.sdist} --hash=sha256:{source.sha256}\n", "utf-8")
    pip(
        *("download", "--no-deps", "--no-binary", source.sdist.partition("==")[0]),
        *("--requirement", wanted, "--dest", scratch / "download"),
        failure=f"pip could not fetch the source of {source.sdist}. Check the network and pip's index.",
    )
    return next((scratch / "download").iterdir()).read_bytes()


def _read(place: str, home: Path) -> bytes:
    try:
        if not place.startswith(("http://", "https://")):
            return (home / Path(place).expanduser()).read_bytes()
        with urlopen(place, timeout=60) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        raise UsageError(f"Cannot get {place}: {error}. Correct source.archive.") from None


def _unpacked(archive: Path) -> Tree:
    try:
        read = _tar_entries if tarfile.is_tarfile(archive) else _zip_entries
        tree = _tree_of(read(archive))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        raise UsageError("The source is not a whole tar or zip file. Correct source.archive.") from None
    if len({path.partition("/")[0] for path in tree}) == 1 and all("/" in path for path in tree):
        return {path.partition("/")[2]: entry for path, entry in tree.items()}  # Without the one top folder.
    return tree


def _tar_entries(archive: Path) -> _Entries:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.issym():
                yield member.name, Symlink(member.linkname)
            elif content := tar.extractfile(member):
                yield member.name, file_of(content.read(MAX_TREE_BYTES + 1), member.mode)


def _zip_entries(archive: Path) -> _Entries:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            if not member.is_dir():
                with zipped.open(member) as content:
                    data = content.read(MAX_TREE_BYTES + 1)
                yield member.filename, _entry(data, member.external_attr >> 16)


def _entry(data: bytes, mode: int) -> File | Symlink:
    return Symlink(os.fsdecode(data)) if stat.S_ISLNK(mode) else file_of(data, mode)


def _tree_of(entries: _Entries) -> Tree:
    tree: Tree = {}
    size = 0
    for name, entry in entries:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise UsageError(f"The source holds {name!r}, which lies outside it. Pack it again.")
        if not is_ignored(name):
            tree[str(path)] = entry
            if isinstance(entry, File):
                size += len(entry.data)
        if size > MAX_TREE_BYTES:
            limit = MAX_TREE_BYTES // MB
            raise UsageError(f"The source is over {limit} MiB. Pin an archive of a part of it.")
    return tree
