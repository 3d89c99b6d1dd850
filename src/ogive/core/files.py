"""A user's files: decoding their text, and finding their cache."""

import os
from collections.abc import Sequence
from pathlib import Path

from ogive.core.errors import UsageError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_MAX_MEGABYTES = 4


def cache_folder(name: str) -> Path:
    """Where this user keeps one kind of thing that sandboxes are given. It may not exist yet."""
    # Root's sandboxes run as nobody, who cannot enter root's home.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Windows has no user ids.
    home = os.environ.get("XDG_CACHE_HOME") or ("/var/cache" if is_root else Path.home() / ".cache")
    return Path(home, "ogive", name).absolute()


def refuse_huge(path: Path, kind: str) -> None:
    if path.stat().st_size > _MAX_MEGABYTES * 10**6:
        raise UsageError(f"{path} is over {_MAX_MEGABYTES} MB, too large for a {kind}. Check its path.")


def decode(data: bytes, encodings: Sequence[str] = UNICODE) -> tuple[str, str]:
    """The text, and which of these encodings it is in. Raises UnicodeDecodeError if it is in none."""
    import chardet

    # All of it is examined, since the first accent may be on the last line.
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding=None, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"  # It names none for ASCII with a terminal's colour codes.
    return data.decode(encoding), encoding


def read_text(path: Path, kind: str) -> str:
    """A small file's text, with newlines as line ends. `kind` says what it should be, as in "study file"."""
    if not path.is_file():
        raise UsageError(f"There is no {kind} {path}. Check its path.")
    refuse_huge(path, kind)
    try:
        text, _ = decode(path.read_bytes())
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
