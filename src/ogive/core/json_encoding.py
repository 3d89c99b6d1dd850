"""Records as JSON."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any


def to_json(value: object, *, indent: int | None = None) -> str:
    """Encode plain values and records. NaN is an error, since unknown is null."""
    return _encoder(indent).encode(value)


def as_stored(value: object) -> Any:
    """A value as it would come back from JSON: records as objects, and tuples as lists."""
    # Not `to_json`: a user's values come through here, and a cycle in one should be named.
    return json.loads(json.dumps(value, default=_plain, allow_nan=False))


def fingerprint(value: object) -> str:
    """A short name for a value, whatever the order of its keys."""
    return text_fingerprint(json.dumps(value, default=_plain, sort_keys=True))


def text_fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def blob_digest(body: bytes) -> bytes:
    """What the store knows a value's JSON by."""
    return hashlib.sha256(body).digest()[:16]


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    # Looking for cycles takes up to a quarter of the time. One ends in a RecursionError instead.
    return json.JSONEncoder(default=_plain, indent=indent, allow_nan=False, check_circular=False)


def _plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{type(value).__name__} is not a JSON value")
