"""Edits by position, which quote nothing of the file that they change."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ogive.core.errors import UsageError
from ogive.families.codebase.trees import Tree
from ogive.sandbox import File

_HEADER = re.compile(rb"@ (.+) (\d{1,9})(?:-(\d{1,9})|(\+))?\s*")
_FORM = "Write `@ PATH 7`, `@ PATH 7-9` or `@ PATH 7+`."


class _Span(NamedTuple):
    """Lines as a slice."""

    path: str
    start: int
    stop: int


def edited(tree: Tree, scripts: Mapping[str, bytes]) -> Tree:
    """The tree after the edits. Of two edits of the same lines, the later wins."""
    edits = {span: lines for name, script in scripts.items() for span, lines in _read(name, script).items()}
    result, limits = dict(tree), dict[str, int]()
    # From the end backwards, so that no edit moves the lines of one still to come.
    for (path, start, stop), new in sorted(edits.items(), reverse=True):
        file = result.get(path)
        if not isinstance(file, File):
            raise UsageError(f"An edit names {path}, which is not in the source. Correct the path.")
        lines = file.data.splitlines(keepends=True)
        if not 0 <= start <= stop <= limits.get(path, len(lines)):
            raise UsageError(
                f"The edit of {path} at line {stop} lies outside the file, or overlaps another. "
                "Correct its numbers."
            )
        if start == len(lines) and lines and not lines[-1].endswith(b"\n"):
            lines[-1] += b"\n"
        lines[start:stop] = new
        result[path], limits[path] = replace(file, data=b"".join(lines)), start
    return result


def _read(name: str, script: bytes) -> dict[_Span, list[bytes]]:
    edits: dict[_Span, list[bytes]] = {}
    lines: list[bytes] | None = None
    for number, line in enumerate(script.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if span := _span(line):
            lines = edits[span] = []
        elif line.startswith(b"@ ") or (lines is None and line.strip()):
            raise UsageError(f"Line {number} of {name} does not say which lines to change. {_FORM}")
        elif lines is not None:
            lines.append(line + b"\n")
    return edits


def _span(header: bytes) -> _Span | None:
    found = _HEADER.fullmatch(header)
    if not found:
        return None
    path, first, last = found[1].decode(errors="replace"), int(found[2]), int(found[3] or found[2])
    if found[4]:  # An insertion after the line.
        return _Span(path, first, first)
    return _Span(path, first - 1, last) if first <= last else None
