"""A hash that changes when a plugin may have: of its code, its values, and the files that it might read."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath

from ogive.core.family import Family
from ogive.core.json_encoding import fingerprint
from ogive.core.snapshot import take_snapshot
from ogive.core.snapshot.uses import uses_of

_MAX_NAMES = 2000
_MAX_NAME_LENGTH = 300


def plugin_stamp(family: Family) -> str:
    """It errs towards a change, which costs only the time to generate the stored cases again."""
    stamps = [_stamp(family, function) for function in family.stamped_functions()]
    return stamps[0] if len(stamps) == 1 else fingerprint(stamps)


def _stamp(family: Family, function: Callable[..., object]) -> str:
    snapshot = take_snapshot(function, own_package=type(family).__module__.partition(".")[0])
    written = sorted({text for code in snapshot.functions for text in uses_of(code).strings})
    held = [each for each in snapshot.plain_values if isinstance(each, str | PurePath)]
    names = dict.fromkeys(name for name in map(str, [*written, *held]) if 0 < len(name) < _MAX_NAME_LENGTH)
    home = Path(getattr(sys.modules.get(type(family).__module__), "__file__", None) or ".").parent
    paths = {home}
    for name in islice(names, _MAX_NAMES):
        # The folder too, for a name that is completed later, as in f"data/level_{level}.txt".
        for named in filter(None, (name, os.path.dirname(name))):
            paths |= {home / named, Path(named)}
    return fingerprint(
        [snapshot.code, snapshot.state, sorted({file for path in paths for file in _files(path)})]
    )


def _files(path: Path) -> Iterator[tuple[str, int, int]]:
    """The name, size and time of a file, or of each one in a folder."""
    with suppress(OSError, ValueError):
        for file in path.iterdir() if path.is_dir() else [path]:
            if file.is_file():
                yield file.name, file.stat().st_size, file.stat().st_mtime_ns
