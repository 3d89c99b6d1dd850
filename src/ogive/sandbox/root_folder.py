"""A bubblewrap sandbox's root folder: a copy of the allow-listed files, built once for each user."""

import contextlib
import hashlib
import os
import re
import shutil
import time
from pathlib import Path

from ogive.core.files import cache_folder
from ogive.sandbox import allowed_files
from ogive.sandbox.backend import HOSTNAME, USER, Unavailable
from ogive.sandbox.spec import WORKSPACE

ALIASES = {"bin": "usr/bin", "sbin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib64"}
_ETC = {
    "passwd": f"user:x:{USER}:{USER}::{WORKSPACE}:/usr/bin/bash\nnobody:x:65534:65534::/:/usr/bin/false\n",
    "group": f"user:x:{USER}:\nnogroup:x:65534:\n",
    "hosts": f"127.0.0.1 localhost {HOSTNAME}\n",
    "magic": "",
}
_FINGERPRINT = "fingerprint"
_UNUSED_SECONDS = 30 * 24 * 3600


def ensure_root() -> tuple[Path, str]:
    """The folder, and a fingerprint of its contents. Many processes may ask at once."""
    import fcntl  # Windows has none.

    programs = allowed_files.programs()
    cache = cache_folder("roots")
    root = cache / _key(programs)
    try:
        if not (root / _FINGERPRINT).exists():
            cache.mkdir(parents=True, exist_ok=True)
            with (cache / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not (root / _FINGERPRINT).exists():
                    _build(root, programs)
        with contextlib.suppress(OSError):
            root.touch()
        return root, (root / _FINGERPRINT).read_text()
    except OSError as error:
        raise Unavailable(
            f"The sandbox's files could not be put in {cache}: {error}. "
            "Set XDG_CACHE_HOME to a folder that you can write, with 300 MB free."
        ) from error


def _key(programs: dict[str, Path]) -> str:
    """The folder's name, which changes with this code and whenever one of the programs is upgraded."""
    recipe = [Path(module).read_bytes() for module in (__file__, allowed_files.__file__)]
    stamps = [(place, path.stat().st_size, path.stat().st_mtime_ns) for place, path in programs.items()]
    return hashlib.sha256(repr((recipe, stamps)).encode()).hexdigest()[:16]


def _build(root: Path, programs: dict[str, Path]) -> None:
    draft = root.with_name("draft")
    unused = [old for old in root.parent.iterdir() if time.time() - old.stat().st_mtime > _UNUSED_SECONDS]
    for stale in (draft, root, *unused):
        shutil.rmtree(stale, ignore_errors=True)
    digests: dict[str, str] = {}
    supporting = {_path_inside(path): path for path in allowed_files.supporting_files(programs.values())}
    for place, source in {**supporting, **programs}.items():
        real = _path_inside(source.resolve())
        if "libexec/strace" in place:
            real = place  # The tracer is copied and not linked, to keep it off the PATH.
        if real not in digests:
            digests[real] = _copy(source, draft / real[1:])
        if place not in digests:
            digests[place] = real
            (draft / place[1:]).parent.mkdir(parents=True, exist_ok=True)
            (draft / place[1:]).symlink_to(real)
    (draft / "etc").mkdir(exist_ok=True)
    for name, text in _ETC.items():
        (draft / "etc" / name).write_text(text)
        (draft / "etc" / name).chmod(0o644)
    for folder, _, _ in os.walk(draft):
        os.chmod(folder, 0o755)
    # Compiled Python holds its source's time, which differs between equal installations.
    listing = sorted(entry for entry in digests.items() if not entry[0].endswith(".pyc"))
    (draft / _FINGERPRINT).write_text(hashlib.sha256(repr(listing).encode()).hexdigest()[:16])
    draft.rename(root)


def _path_inside(path: Path) -> str:
    return re.sub(r"^/(s?bin|lib|lib64)/", lambda found: f"/{ALIASES[found[1]]}/", os.path.normpath(path))


def _copy(source: Path, target: Path) -> str:
    data, found = source.read_bytes(), source.stat()
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data)
    os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
    target.chmod(0o755 if found.st_mode & 0o100 else 0o644)
    return hashlib.sha256(data).hexdigest()
