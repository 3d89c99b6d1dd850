"""A user's files: small texts that they wrote, and their cache."""

import os
from pathlib import Path

from ogive.core.errors import UsageError

_MAX_MEGABYTES = 4


def cache_folder(name: str) -> Path:
    """Where this user keeps one kind of thing that sandboxes are given. It may not exist yet."""
    # Root's sandboxes run as nobody, who cannot enter root's home.
    home = os.environ.get("XDG_CACHE_HOME") or ("/var/cache" if os.geteuid() == 0 else Path.home() / ".cache")
    return Path(home, "ogive", name).absolute()


def refuse_huge(path: Path, kind: str) -> None:
    if path.stat().st_size > _MAX_MEGABYTES * 10**6:
        raise UsageError(f"{path} is over {_MAX_MEGABYTES} MB, too large for a {kind}. Check its path.")


def read_text(path: Path, kind: str) -> str:
    """`kind` says what the file should be, as in "study file". Line ends come back as newlines."""
    if not path.is_file():
        raise UsageError(f"There is no {kind} {path}. Check its path.")
    refuse_huge(path, kind)
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
