"""A learner's structured action, in any of the forms that model APIs and training libraries give it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from ogive.core.errors import UsageError
from ogive.core.moves import Json, Move, ToolCall
from ogive.core.text import clip

_TEXT_FIELDS = {"text": "text", "output_text": "text", "refusal": "refusal"}  # By the type of their block.
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_CALLS = (None, "function", "function_call", "tool_use", "tool_call")
_ARGUMENTS = ("arguments", "input", "args")
_LABELS = ("name", "id", "call_id", "type")
_BREAK = "\n\n"  # Between messages, as in a run.
_MESSAGE_FIELDS = ("role", "content", "tool_calls")


def structured_move(action: object) -> Move:
    """A broken call is the learner's, and the family answers it. An unknown form is the caller's."""
    if isinstance(action, list | tuple) and not action:
        # Likely the `tool_calls` of a message whose text is the answer.
        raise UsageError("The action is an empty list. Pass the learner's whole message, or its text.")
    parts = list(_parts(action))
    calls = tuple(part for part in parts if isinstance(part, ToolCall))
    return Move("".join(part for part in parts if isinstance(part, str)).removesuffix(_BREAK), calls)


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
    if isinstance(kind, str) and isinstance(record.get(_TEXT_FIELDS.get(kind, "")), str):
        yield record[_TEXT_FIELDS[kind]]
    elif record.keys() & _MESSAGE_FIELDS:
        yield from _message_parts(record)
    elif kind in _CALLS:
        yield _call(record)
    else:
        raise _unknown_form(record)


def _message_parts(message: Json) -> Iterator[str | ToolCall]:
    if message.get("parts"):  # Read as an empty reply, it would earn a reward of 0.
        raise _unknown_form(message)
    content = message.get("content") or ""
    blocks = [content] if isinstance(content, str) else list(_parts(content))
    text = "".join(block for block in blocks if isinstance(block, str))
    if text:
        yield text + _BREAK
    # Some libraries give each call twice: as a block, and in `tool_calls`.
    calls = message.get("tool_calls") or message.get("function_call")
    yield from _parts(calls) if calls else (block for block in blocks if isinstance(block, ToolCall))


def _call(record: Json) -> ToolCall:
    function: Any = record.get("function", record)
    if isinstance(function, BaseModel):
        function = function.model_dump()
    if not isinstance(function, Mapping):
        raise _unknown_form(record)
    name = function.get("name")
    given = [function[field] for field in _ARGUMENTS if function.get(field) is not None]
    unread = {field: value for field, value in function.items() if field not in (*_ARGUMENTS, *_LABELS)}
    # Under `function`, TRL puts whatever object the learner wrote. Elsewhere an odd one is the caller's.
    if function is record and (not isinstance(name, str) or (unread and not given)):
        raise _unknown_form(record)
    arguments = given[0] if given else unread
    try:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    except (TypeError, ValueError):
        raise _unknown_form(record) from None
    return ToolCall(str(record.get("call_id") or record.get("id") or ""), str(name or ""), text)


def _unknown_form(given: object) -> UsageError:
    return UsageError(
        f"Cannot read {clip(repr(given), 200)} in an action. Pass the learner's text, its message, "
        'or tool calls such as {"name": "look", "arguments": {"room": 3}}.'
    )
