"""Reads a table's file, or standard input, as text."""

import re
import sys
from pathlib import Path

from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.files import UNICODE, decode

MAX_BYTES = 256 * 2**20
STANDARD_INPUT = Path("-")

_FENCE = re.compile(r"\A\s*?```\w*|```\s*\Z")  # Around a table that was pasted from a chat.
_BINARY_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
    b"PAR1": "a Parquet file",
    b"SQLite format": "a database",
}


def read_text(path: Path) -> tuple[str, list[Caveat]]:
    """The file's text, and a warning if its encoding is only a guess."""
    data = _read_bytes(path)
    cure = "Save the table as CSV, TSV or JSON Lines."
    for magic, kind in _BINARY_FORMATS.items():
        if data.startswith(magic):
            raise UsageError(f"{path} is {kind}. {cure}")
    try:
        text, encoding = decode(data, (*UNICODE, "cp1252"))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.") from None
    if "\0" in text:
        raise UsageError(f"{path} is not text. {cure}")
    # Files that were joined end to end have a byte-order mark at each seam.
    text = text.replace("\ufeff", "").rstrip("\x1a")
    if "```" in text:
        text = _FENCE.sub("", text)
    if not text or text.isspace():
        raise UsageError(f"{path} is empty. Give a table with a header and at least one row.")
    if encoding in UNICODE or text.isascii():
        return text, []
    # Nearly any bytes are valid Windows-1252: so are other code pages, and rows in UTF-8 among its own.
    sentence = f"{path.name} is not UTF-8, and was read as Windows-1252."
    return text, [Caveat("guessed-encoding", sentence, "If a name looks wrong, save all of it as UTF-8.")]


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
