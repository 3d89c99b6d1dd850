"""The numbers and dates that a user gives a row, such as a checkpoint's step. They change no trial."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from numbers import Real
from typing import TypeAlias

from ogive.core.errors import UsageError
from ogive.core.text import clip

Meta: TypeAlias = dict[str, int | float | str]  # A string is a date, as in 2025-03-01.

_NAME = re.compile(r"\w[\w .()-]{0,39}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MAX_SIZE = 1e30


def read_meta(given: object) -> Meta:
    """From a table, or from texts of the form NAME=VALUE."""
    meta: Meta = {}
    for name, written in _pairs(given):
        if not _NAME.fullmatch(name):
            raise UsageError(f"Cannot use {clip(name, 60)!r} as a name in meta. Write a word, such as step.")
        value = _value(name, written)
        if meta.setdefault(name, value) != value:
            raise UsageError(f"meta has {name} twice, with different values. Give it once.")
    return meta


def _pairs(given: object) -> list[tuple[str, object]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    texts = given if isinstance(given, list | tuple) else [given]
    pairs: list[tuple[str, object]] = []
    for text in texts:
        name, equals, value = str(text).partition("=")
        if not equals:
            raise UsageError(
                f"Cannot read the meta {clip(str(text), 60)!r}. Name it, as in --meta step=3000, "
                "or meta = { step = 3000 } in a study file."
            )
        pairs.append((name.strip(), value.strip()))
    return pairs


def _value(name: str, written: object) -> int | float | str:
    if isinstance(written, datetime):
        return written.date().isoformat()
    if isinstance(written, date):
        return written.isoformat()
    number = math.nan
    with suppress(ValueError, OverflowError):
        if isinstance(written, str) and _DATE.fullmatch(written):
            return date.fromisoformat(written).isoformat()
        if isinstance(written, str | Real) and not isinstance(written, bool):
            number = float(written)
    if not abs(number) < _MAX_SIZE:
        raise UsageError(
            f"The meta {name} is {clip(repr(written), 60)}. "
            "Give a number, such as 3000 or 7e9, or a date, such as 2025-03-01."
        )
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
