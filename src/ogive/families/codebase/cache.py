"""Where a user's set-up packs and their admissions are kept."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def cache_path(kind: str, name: str) -> Path:
    # Not `cache_folder`, which is /var/cache for root: root's admissions are already stored under its home.
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ogive", "packs")
    return Path(os.environ.get("OGIVE_PACK_CACHE") or home, kind, name).absolute()


@contextmanager
def atomic_path(final: Path) -> Iterator[Path]:
    """A path at which to make a file or a folder. It appears at `final` whole, or not at all."""
    final.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=final.parent, prefix="draft-") as scratch:
        draft = Path(scratch, final.name)
        yield draft
        try:
            draft.replace(final)
        except OSError:
            if not final.exists():  # Otherwise another process made the same folder first.
                raise
