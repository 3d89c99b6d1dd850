"""Reads a pack's `source.folder`, without the files that its ignore rules name, and without keys."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ogive.families.codebase.host_commands import git, output_of
from ogive.families.codebase.trees import Tree, file_of, is_ignored

_NONE_IGNORED = 1  # An exit status of git check-ignore.


def read_source_folder(folder: Path) -> Tree:
    folder = folder.resolve()
    if not folder.is_dir():
        return {}
    files = {path.relative_to(folder).as_posix(): path for path in sorted(_kept_files(folder))}
    return {name: file_of(path.read_bytes(), path.stat().st_mode) for name, path in files.items()}


def _kept_files(folder: Path) -> list[Path]:
    """Goes down one level at a time, so that an ignored folder, which may be huge, is never entered."""
    top = _top_of_rules(folder)
    has_rules = (top / ".git").exists()
    files: list[Path] = []
    folders = [folder]
    while folders:
        entries = [entry for each in folders for entry in each.iterdir()]
        has_rules = has_rules or any(entry.name == ".gitignore" for entry in entries)
        ignored = _ignored(top, entries) if has_rules else set()
        kept = [entry for entry in entries if entry not in ignored and not _never_copied(entry)]
        files += [entry for entry in kept if entry.is_file()]
        folders = [entry for entry in kept if entry.is_dir() and not entry.is_symlink()]
    # A link is copied as the file that it leads to, which must not be one that was left out.
    copied = set(files)
    return [file for file in files if file.resolve() in copied or not file.resolve().is_relative_to(folder)]


def _top_of_rules(folder: Path) -> Path:
    """The enclosing repository, unless that ignores the whole folder, which the user has named on purpose."""
    repository = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    if repository != folder and _ignored(repository, [folder]):
        return folder
    return repository


def _never_copied(path: Path) -> bool:
    names = path.name, os.path.basename(os.path.realpath(path))
    return any(is_ignored(name) or name in (".env", ".envrc") or name.startswith(".env.") for name in names)


def _ignored(top: Path, paths: Sequence[Path]) -> set[Path]:
    """Git is given an empty repository, so that neither the real one's settings nor its index count."""
    failure = f"Git cannot read the ignore rules in {top}."
    # With "./", a name that starts with a colon is not taken for one of git's special paths.
    named = {os.fsencode(f"./{path.relative_to(top).as_posix()}"): path for path in paths}
    exclude = top / ".git" / "info" / "exclude"
    with TemporaryDirectory() as scratch:
        git(top, f"--git-dir={scratch}", f"--work-tree={top}", "init", "--quiet", failure=failure)
        listed = output_of(
            *("git", "-C", top, f"--git-dir={scratch}", f"--work-tree={top}"),
            *("-c", f"core.excludesFile={exclude if exclude.is_file() else os.devnull}"),
            *("check-ignore", "--no-index", "--stdin", "-z"),
            failure=failure,
            stdin=b"".join(name + b"\0" for name in named),
            ok=(0, _NONE_IGNORED),
        )
    return {named[name] for name in listed.split(b"\0") if name}
