"""A user's file as text, whatever saved it."""

import codecs
import re
import sys
from pathlib import Path

from ogive.core.errors import UsageError

MAX_BYTES = 256 * 2**20
STANDARD_INPUT = Path("-")

_FENCE = re.compile(r"\A\s*?```\w*|```\s*\Z")  # Around a table that was pasted from a chat.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PACKED = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
    b"PAR1": "a Parquet file",
    b"SQLite format": "a database",
}


def read_text(path: Path) -> str:
    data = _read_bytes(path)
    kind = next((kind for magic, kind in _PACKED.items() if data.startswith(magic)), None)
    text = None if kind else _decode(data)
    if text is None or "\0" in text:
        raise UsageError(f"{path} is {kind or 'not text'}. Save the results as CSV, TSV or JSON Lines.")
    # Files that were joined end to end have a byte-order mark at each seam.
    text = _FENCE.sub("", text.replace("\ufeff", "").rstrip("\x1a"))
    if not text or text.isspace():
        raise UsageError(f"{path} is empty. Give a table with a header and at least one row.")
    return text


def check_size(name: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UsageError(
            f"{name} is over the limit of {MAX_BYTES // 2**20} MiB for one file. "
            "Leave out the columns that hold long text, or give one file for each player."
        )


def _read_bytes(path: Path) -> bytes:
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
    check_size(path, len(data))
    return data


def _decode(data: bytes) -> str | None:
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), _unmarked_utf16(data))
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        return None if encoding else _decode_lines(data)


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:200:2], data[1:200:2]
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 else None


def _decode_lines(data: bytes) -> str:
    """Line by line, since rows that Windows added may follow rows in UTF-8."""
    lines = []
    for line in data.splitlines(keepends=True):
        try:
            lines.append(line.decode())
        except UnicodeDecodeError:
            lines.append(line.decode("cp1252", errors="backslashreplace"))
    return "".join(lines)
