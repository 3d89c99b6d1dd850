"""A learner's structured action, in any of the forms that model APIs and training libraries give it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from ogive.core.errors import UsageError
from ogive.core.moves import Json, Move, ToolCall
from ogive.core.text import clip

_TEXTS = ("text", "output_text")
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_CALLS = (None, "function", "function_call", "tool_use", "tool_call")
_ARGUMENTS = ("arguments", "input", "args")


def structured_move(action: object) -> Move:
    """Broken arguments are the learner's, and the family answers them. An unknown form is the caller's."""
    parts = list(_parts(action))
    calls = tuple(part for part in parts if isinstance(part, ToolCall))
    return Move("".join(part for part in parts if isinstance(part, str)), calls)


def _parts(given: object) -> Iterator[str | ToolCall]:
    if isinstance(given, BaseModel):
        given = given.model_dump()
    if isinstance(given, list | tuple):
        for each in given:
            yield from _parts(each)
    elif isinstance(given, Mapping):
        yield from _record_parts(given)
    else:
        raise _unknown_form(given)


def _record_parts(record: Json) -> Iterator[str | ToolCall]:
    kind = record.get("type")
    if record.get("role", "assistant") != "assistant":
        raise UsageError(
            f"The action holds a message of the role {record['role']!r}. Pass only the learner's latest."
        )
    if kind in _REASONING:
        return
    if kind in _TEXTS and isinstance(record.get("text"), str):
        yield record["text"]
    elif record.keys() & {"role", "content", "tool_calls"}:
        content = record.get("content") or ""
        yield from [content] if isinstance(content, str) else _parts(content)
        yield from _parts(record.get("tool_calls") or [])
    elif kind in _CALLS:
        yield _call(record)
    else:
        raise _unknown_form(record)


def _call(record: Json) -> ToolCall:
    function: Any = record.get("function", record)
    if isinstance(function, BaseModel):
        function = function.model_dump()
    if not (isinstance(function, Mapping) and isinstance(function.get("name"), str)):
        raise _unknown_form(record)
    given = [function[name] for name in _ARGUMENTS if function.get(name) is not None]
    if not given and function.keys() - {"name", "id", "call_id", "type", *_ARGUMENTS}:
        raise _unknown_form(record)  # Its arguments may be under a name that is not read.
    arguments = given[0] if given else {}
    try:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    except (TypeError, ValueError):
        raise _unknown_form(record) from None
    return ToolCall(str(record.get("call_id") or record.get("id") or ""), function["name"], text)


def _unknown_form(given: object) -> UsageError:
    return UsageError(
        f"Cannot read {clip(repr(given), 200)} in an action. Pass the learner's text, its message, "
        'or tool calls such as {"name": "look", "arguments": {"room": 3}}.'
    )
