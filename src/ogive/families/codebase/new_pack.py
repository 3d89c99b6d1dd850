"""Starts a new pack."""

import hashlib
import json
import os
import tarfile
import zipfile
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.families.codebase.host_commands import git
from ogive.families.codebase.pack import CHECKS, INSTRUCTION, MANIFEST
from ogive.families.codebase.trees import MAX_TREE_BYTES

_MAX_ARCHIVE_BYTES = 2 * MAX_TREE_BYTES  # A tar file pads each member.

_TEMPLATE = """\
# The files and folders whose changes are taken. Tests are left behind wherever they are.
submit = ["."]

[source]
{source}

[setup]
# Every Python package that the code and the checks need, as `pip freeze` lists them.
requirements = []

# A check passes if it exits with 0 and prints what it printed on the reference, or with
# `differential = true`, on the untouched source. Each must be failed by doing nothing or by a control.
#
#   [checks.NAME]
#   command = "python3 /tmp/checks/FILE.py"     or     pytest = "tests /tmp/checks/test_FILE.py"
#
#   [controls.NAME]
#   steps = ["controls/FILE.patch"]
#   fails = ["NAME OF A CHECK"]

"""


_PLANT_TEMPLATE = """\
[source]
{source}

[setup]
# Every other Python package that the code and its tests need, as `pip freeze` lists them.
requirements = [
    "iniconfig==2.3.1",
    "packaging==26.4",
    "pluggy==1.7.0",
    "pygments==2.19.2",
    "pytest==9.2.0",
]

[plant]
code = [{code}]
tests = ["tests"]
"""


def start_from_git(
    folder: Path, repository: Path, revision: str, solution: str | None, plant: str | None = None
) -> dict[str, str]:
    """Write a new pack on a commit, and return its pinned source."""
    failure = f"{repository} is no git work tree. Name one."
    top = git(repository, "rev-parse", "--show-toplevel", failure=failure)
    root = Path(os.fsdecode(top.removesuffix(b"\n")))
    commit, patch = _commit(root, revision), b""
    if solution:
        # Unlike `git diff`, this takes no notice of a user's colours, prefixes and external tools.
        failure = f"Cannot compare {revision} with {solution}. Check the repository."
        patch = git(root, "diff-tree", "-r", "--patch", commit, _commit(root, solution), failure=failure)
        if not patch:
            raise UsageError(
                f"{solution} does not differ from {revision}. Give --commit the commit before it."
            )
    return _write(folder, {"git": os.path.relpath(root, folder.resolve()), "commit": commit}, patch, plant)


def start_from_archive(folder: Path, archive: Path, plant: str | None = None) -> dict[str, str]:
    if not archive.is_file():
        raise UsageError(f"There is no file {archive}. Check its path.")
    if archive.stat().st_size > _MAX_ARCHIVE_BYTES:
        raise UsageError(
            f"{archive} is too large: a workspace holds {MAX_TREE_BYTES >> 20} MiB. "
            "Leave out what the task does not need."
        )
    if not (tarfile.is_tarfile(archive) or zipfile.is_zipfile(archive)):
        raise UsageError(
            f"{archive} is not a tar or zip file. Give --archive one, or pin a commit with --git."
        )
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    place = os.path.relpath(archive.resolve(), folder.resolve())
    return _write(folder, {"archive": place, "sha256": digest}, b"", plant)


def _commit(repository: Path, revision: str) -> str:
    failure = f"{repository} has no commit {revision}. Name one that it has."
    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return git(repository, *asked, failure=failure).decode().strip()


def _write(folder: Path, source: dict[str, str], patch: bytes, plant: str | None) -> dict[str, str]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is already in use. Name a new folder for the pack.")
    folder.mkdir(parents=True, exist_ok=True)
    lines = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in source.items())
    if plant:
        code = json.dumps(plant, ensure_ascii=False)
        (folder / MANIFEST).write_text(_PLANT_TEMPLATE.format(source=lines, code=code), encoding="utf-8")
        (folder / INSTRUCTION).write_text("This is a Python project.\n", encoding="utf-8")
        return source
    for name in (CHECKS, "controls"):
        (folder / name).mkdir()
    (folder / MANIFEST).write_text(_TEMPLATE.format(source=lines), encoding="utf-8")
    (folder / INSTRUCTION).touch()
    (folder / "reference.patch").write_bytes(patch)
    return source
