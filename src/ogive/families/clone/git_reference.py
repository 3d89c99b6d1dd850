"""Real git as the reference, cut off from the machine's own settings."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ogive.core.errors import Fault, UsageError
from ogive.families.clone.probe_limits import BadTree
from ogive.families.clone.programs.disk import Tree, write_tree
from ogive.families.clone.tree_builder import DEFAULT_MODE

_PROBE_SECONDS = 5
_MEMORY = "/dev/shm"  # On a disk, removing thousands of folders can take half a minute.
_LIST_KEPT = ("ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")


def git_version() -> str:
    """Git's version. Raises UsageError unless git is here and can be trusted as the reference."""
    tree: Tree = {".gitignore": ["a\n", DEFAULT_MODE], "a": ["", DEFAULT_MODE], "A": ["", DEFAULT_MODE]}
    if git_skipped([tree]) != [["a"]]:
        raise UsageError(
            "The folder for temporary files ignores case, so git's answers would differ from other "
            "machines'. Set TMPDIR to a folder on a case-sensitive file system."
        )
    return subprocess.run([_git(), "--version"], capture_output=True, text=True, env={}).stdout.strip()


def git_answer(tree: Tree) -> list[str]:
    """The skipped files of a player's tree, whose patterns may make git very slow."""
    try:
        return git_skipped([tree], _PROBE_SECONDS)[0]
    except subprocess.TimeoutExpired:
        raise BadTree(f"Git took over {_PROBE_SECONDS} seconds. Use fewer wildcards in a pattern.") from None


def git_skipped(trees: Sequence[Tree], seconds: float | None = None) -> list[list[str]]:
    """The skipped files of each tree, from one call of git with each tree in a folder of its own."""
    parent = _MEMORY if os.access(_MEMORY, os.W_OK) else None
    try:
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            for number, tree in enumerate(trees):
                write_tree(f"{scratch}/trees/{number}", _emptied(tree))
            kept = _kept(Path(scratch), seconds)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Fault(f"Git could not answer: {error}") from error
    return [sorted(path for path in tree if f"{n}/{path}" not in kept) for n, tree in enumerate(trees)]


def _emptied(tree: Tree) -> Tree:
    """The tree with all but its rule files empty. Git reads no others, and empty files take no room."""
    return {
        path: [text if path.endswith(".gitignore") else "", DEFAULT_MODE] for path, (text, _) in tree.items()
    }


def _kept(scratch: Path, seconds: float | None) -> set[str]:
    write_tree(f"{scratch}/git", {"HEAD": ["ref: refs/heads/main\n", DEFAULT_MODE]})
    for folder in ("objects", "refs"):
        (scratch / "git" / folder).mkdir()
    listed = subprocess.run(
        [_git(), f"--git-dir={scratch}/git", "--work-tree=.", "-c", "core.ignoreCase=false", *_LIST_KEPT],
        cwd=scratch / "trees",
        env={"HOME": str(scratch), "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=seconds,
    )
    return set(listed.stdout.decode().split("\0"))


def _git() -> str:
    if found := shutil.which("git"):
        return found
    raise UsageError("The family clone-gitignore asks real git, and there is none on the PATH. Install git.")
