"""A copy of a user's own folder for an agent's sandboxes, so that no edit changes a study part-way."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.files import cache_folder
from ogive.players.agent.installation import make_readable
from ogive.providers.redaction import Redactor

_IGNORED = (".git", "__pycache__")
_STORE = "study.sqlite"  # The store is on this layer, and cannot be asked.


def snapshot(folder: Path, redactor: Redactor) -> Path:
    """The path of the folder's copy, whose name is a fingerprint of its contents."""
    if not folder.is_dir():
        raise UsageError(f"The agent's folder {folder} does not exist. Give its path from where ogive runs.")
    copy = cache_folder("agent-folders") / _fingerprint(folder, redactor)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
            draft = Path(scratch, "draft")
            shutil.copytree(folder, draft, symlinks=True, ignore=shutil.ignore_patterns(*_IGNORED))
            make_readable(draft)
            with suppress(OSError):  # Another run was quicker.
                draft.rename(copy)
    return copy


def _fingerprint(folder: Path, redactor: Redactor) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if set(inside.parts).isdisjoint(_IGNORED) and (path.is_symlink() or path.is_file()):
            data = bytes(path.readlink()) if path.is_symlink() else path.read_bytes()
            _refuse_secret(path, data.decode("latin-1"), redactor)
            digest.update(ascii((str(inside), path.lstat().st_mode & 0o170100, len(data))).encode() + data)
    return digest.hexdigest()[:16]


def _refuse_secret(path: Path, text: str, redactor: Redactor) -> None:
    if path.name == _STORE or redactor.reply(text) != text:
        secret = "a study's answers" if path.name == _STORE else "your key"
        fix = "Move it out of the agent's folder."
        raise UsageError(f"{path} holds {secret}, and the agent could read it. {fix}")
