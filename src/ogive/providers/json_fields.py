"""Reading and writing the JSON of model APIs, whatever a server puts in it."""

import json
from typing import Any, TypeAlias

from ogive.core.moves import Json, ToolCall

JsonObject: TypeAlias = dict[str, Any]

# What reading JSON raises when it does not follow its protocol.
SHAPE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def encode(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace")


def without_none(values: Json) -> JsonObject:
    return {name: value for name, value in values.items() if value is not None}


def text_of(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError("a field that should be text is not")
    return value or ""


def arguments_of(value: object) -> str:
    """A call's arguments as text. Some servers send an object, and some nothing when there are none."""
    if value and isinstance(value, str):
        return value
    return json.dumps(value or {}, ensure_ascii=False)


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    return ToolCall(text_of(call_id), text_of(name), arguments_of(arguments))


def token_count(source: object, *path: str) -> int | None:
    """The token count at a path of keys, or None if what stands there could not be one."""
    for name in path:
        source = source.get(name) if isinstance(source, dict) else None
    if isinstance(source, bool) or not isinstance(source, int | float):
        return None
    return int(source) if 0 <= source < 1e10 else None
