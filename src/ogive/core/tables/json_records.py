"""The records of a file of JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ogive.core.errors import UsageError

_BETWEEN = re.compile(r"(?>(?:[\s,]++|(?://|#)[^\n]*)*)")
_START = re.compile(_BETWEEN.pattern + r"(?:\{|\[\s*[{\]])")


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def read_records(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, whether they stand one to a line, spread over lines, or in an array."""
    decoder, at, line, counted = json.JSONDecoder(strict=False), 0, 1, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        if text[at] in "[]":
            at += 1
            continue
        line, counted = line + text.count("\n", counted, at), at
        try:
            record, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise UsageError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
                f"Fix or remove the record that starts on line {line}."
            ) from None
        except (RecursionError, ValueError):
            record = None
        if not isinstance(record, dict):
            raise UsageError(f"{path}, line {line}: this is not a record. Give one JSON object for each row.")
        yield line, record
