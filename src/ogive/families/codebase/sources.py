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
from ogive.families.codebase.cache import cached, drafting
from ogive.families.codebase.host import git, pip
from ogive.families.codebase.manifest import PackSource
from ogive.families.codebase.pack import CHECKS, INSTRUCTION, MANIFEST
from ogive.families.codebase.trees import LARGEST_TREE, Tree, file_of, is_clutter, lineage, read_folder
from ogive.sandbox import MB, File, Symlink

_Entries = Iterator[tuple[str, File | Symlink]]


def fetch(source: PackSource, home: Path) -> Tree:
    if source.folder:
        tree = read_folder(home / source.folder)
    elif source.git:
        tree = _gathered(_committed(home / Path(source.git).expanduser(), source.commit))
    else:
        tree = _unpacked(_archive(source, home))
    # A pack that is kept in the repository which it tests would show the player its checks.
    packs = _packs_in(tree)
    if "." in packs:
        raise UsageError(
            "The source is the pack itself, checks and all. Move the pack to a folder of its own."
        )
    tree = {path: tree[path] for path in sorted(tree) if packs.isdisjoint(lineage(path))}
    if not tree:
        raise UsageError("The source holds no files. Check its path.")
    return tree


def _packs_in(tree: Tree) -> set[str]:
    """One that only serves to be extended may have checks and no instruction."""
    present = {each for path in tree for each in lineage(path)}
    folders = [PurePosixPath(path).parent for path in tree if PurePosixPath(path).name == MANIFEST]
    return {str(each) for each in folders if present & {str(each / INSTRUCTION), str(each / CHECKS)}}


def _committed(repository: Path, commit: str) -> _Entries:
    """Read object by object, since `git archive` leaves out and rewrites what attributes tell it to."""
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
    kept = cached("archives", source.sha256)
    if not kept.exists():
        with drafting(kept) as draft:
            data = _sdist(source, draft.parent) if source.sdist else _read(source.archive, home)
            if (found := hashlib.sha256(data).hexdigest()) != source.sha256:
                raise UsageError(
                    f"{source.archive or source.sdist} has the SHA-256 {found}, and not the pinned one. "
                    "Get the right file, or correct source.sha256."
                )
            draft.write_bytes(data)
    return kept


def _sdist(source: PackSource, scratch: Path) -> bytes:
    # Given the hash, pip checks it before it runs any of the package's code.
    wanted = scratch / "requirements.txt"
    wanted.write_text(f"{source.sdist} --hash=sha256:{source.sha256}\n")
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
        tree = _gathered(_tarred(archive) if tarfile.is_tarfile(archive) else _zipped(archive))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        raise UsageError("The source is not a whole tar or zip file. Correct source.archive.") from None
    wrapped = len({path.partition("/")[0] for path in tree}) == 1 and all("/" in path for path in tree)
    return {path.partition("/")[2]: entry for path, entry in tree.items()} if wrapped else tree


def _tarred(archive: Path) -> _Entries:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.issym():
                yield member.name, Symlink(member.linkname)
            elif content := tar.extractfile(member):
                yield member.name, file_of(content.read(LARGEST_TREE + 1), member.mode)


def _zipped(archive: Path) -> _Entries:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            if not member.is_dir():
                with zipped.open(member) as content:
                    yield member.filename, _entry(content.read(LARGEST_TREE + 1), member.external_attr >> 16)


def _entry(data: bytes, mode: int) -> File | Symlink:
    return Symlink(os.fsdecode(data)) if stat.S_ISLNK(mode) else file_of(data, mode)


def _gathered(entries: _Entries) -> Tree:
    tree: Tree = {}
    size = 0
    for name, entry in entries:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise UsageError(f"The source holds {name!r}, which lies outside it. Pack it again.")
        if not is_clutter(name):
            tree[str(path)] = entry
            size += len(entry.data) if isinstance(entry, File) else 0
        if size > LARGEST_TREE:
            raise UsageError(f"The source is over {LARGEST_TREE // MB} MiB. Pin an archive of a part of it.")
    return tree
