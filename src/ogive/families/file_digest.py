"""A fingerprint of the files in a sandbox that does not depend on when they were written."""

import asyncio
import hashlib
import re

from ogive.core.json_encoding import fingerprint
from ogive.sandbox import MB, Collected, Sandbox

_MAX_BYTES = 64 * MB
_MAX_FILES = 20_000
# A regular expression holds the GIL, so masking a large file would run down other trials' clocks.
_MAX_MASKED_BYTES = MB // 4
_UNCHECKED = ("too large", "too many files")
# What tools keep for themselves, and write differently each time.
_IGNORED = ("__pycache__", ".pytest_cache", "pytest-of-*", ".cache", ".git")
_TIMES = re.compile(
    rb"""
    \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b
    | \b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[ ]{1,2}\d{1,2}\b
    | \b[AP]M\b
    | (?<!\d)(?:
        \d{4}-\d\d-\d\d
        | \d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?
        | (?:\d+m)?\d+\.\d+(?:e-\d+)?  # Seconds.
        | \d+[ ]?[mun]s\b
        | \d{9,}  # Since 1970, or nanoseconds.
    )
    """,
    re.VERBOSE,
)


class FileDigest:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._without_times: dict[str, str] = {}  # By the hash of a file as it is.

    async def take(self) -> str | None:
        """Of the workspace and /tmp. None if they hold too much to read."""
        found = await self._sandbox.collect(
            [".", "/tmp"], max_bytes=_MAX_BYTES, max_files=_MAX_FILES, ignore=_IGNORED
        )
        if any(why in _UNCHECKED for why in found.skipped.values()):
            return None
        return await asyncio.to_thread(self._digest, found)

    def _digest(self, found: Collected) -> str:
        files = {path: [file.mode, self._content(file.data)] for path, file in found.files.items()}
        return fingerprint([files, found.skipped])

    def _content(self, data: bytes) -> str:
        exact = hashlib.sha256(data).hexdigest()
        if len(data) > _MAX_MASKED_BYTES or b"\0" in data:
            return exact
        if exact not in self._without_times:
            self._without_times[exact] = hashlib.sha256(_TIMES.sub(b"TIME", data)).hexdigest()
        return self._without_times[exact]
