"""Which of a player's changes are taken."""

from fnmatch import fnmatchcase

from ogive.families.codebase.manifest import Manifest
from ogive.families.codebase.trees import Changes, Tree, with_changes, with_parents
from ogive.sandbox import MB, File

MAX_SUBMISSION_BYTES = 16 * MB
# Python or pytest would load these unasked, before any check.
_HOOKS = ("conftest.py", "sitecustomize*", "usercustomize*", "*.pth", "*pytest.ini", "*pytest.toml")


def accepted_changes(changes: Changes, workspace: Tree, manifest: Manifest) -> Changes:
    allowed = {path: entry for path, entry in changes.items() if may_change(path, manifest)}
    # A file cannot stand where a kept file needs a folder, nor below a link, which could lead to the tests.
    after = with_changes(workspace, allowed)
    folders = {folder for path in after for folder in with_parents(path)[1:]}
    return {
        path: entry
        for path, entry in allowed.items()
        if entry is None or (path not in folders and after.keys().isdisjoint(with_parents(path)[1:]))
    }


def size(changes: Changes) -> int:
    return sum(len(entry.data) for entry in changes.values() if isinstance(entry, File))


def rules(manifest: Manifest) -> str:
    """What the player is told."""
    where = "" if "." in manifest.submit else f" to {', '.join(manifest.submit)}"
    return (
        "The code is in /task. There is no network and no version history. When you have finished, reply "
        f"without calling the tool. Your changes{where} are then copied to a fresh checkout, where hidden "
        "checks run. Changes to files or folders that match these patterns are left behind: "
        f"{', '.join((*manifest.protect, *_HOOKS))}."
    )


def may_change(path: str, manifest: Manifest) -> bool:
    above = with_parents(path)
    names = [*above[:-1], *path.split("/")]
    protected = any(fnmatchcase(name, pattern) for pattern in (*manifest.protect, *_HOOKS) for name in names)
    return path.isprintable() and not protected and any(place in above for place in manifest.submit)
