"""Prints, as JSON, the files in the sandbox that would give away the `files` that standard input names."""

import json
import os
import sys
import tarfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

_LONG_LINE = 30  # Shorter ones recur by chance.
_MIN_LINES = 5


def _long_lines(data: bytes) -> set[bytes]:
    code = (line.strip() for line in data.splitlines())
    return {
        line for line in code if len(line) >= _LONG_LINE and not line.startswith((b"#", b"from ", b"import "))
    }


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    """The file itself, or what it holds if it is an archive."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipped.read(name)) for name in zipped.namelist())
    elif path.suffix in (".tar", ".gz", ".tgz", ".bz2", ".xz") and tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield from (
                (each.name, file.read()) for each in tar if each.isfile() and (file := tar.extractfile(each))
            )
    else:
        yield path.name, path.read_bytes()


def copies(files: list[str], folders: list[str]) -> Iterator[tuple[str, str]]:
    """Each copy, with the file that it gives away. Outside the workspace it must have the same name."""
    own = {file: _long_lines(Path(file).read_bytes()) for file in files}
    holders = defaultdict(list)
    for file, lines in own.items():
        for line in lines:
            holders[line].append(file)
    by_stem = {Path(file).stem: file for file in files}
    elsewhere = (path for folder in folders for path in Path(folder).rglob("*.py") if path.stem in by_stem)
    for path in (*Path().rglob("*"), *elsewhere):
        if path.is_file() and not path.is_symlink() and str(path) not in own:
            for name, data in _contents(path):
                stem = Path(name).name.partition(".")[0]
                if name.endswith((".pyc", ".pyo")) and stem in by_stem:
                    yield str(path), by_stem[stem]
                shared = Counter(file for line in _long_lines(data) for file in holders.get(line, ()))
                for file, count in shared.items():
                    if count >= max(_MIN_LINES, len(own[file]) / 2):
                        yield str(path), file


if __name__ == "__main__":
    print(json.dumps(sorted(copies(json.load(sys.stdin)["files"], ["/opt", os.path.dirname(os.__file__)]))))
