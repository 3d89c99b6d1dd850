"""Tools for a server, such as Gemini's, that refuses an object whose properties are not listed."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Tool, ToolCall

_REFUSAL = re.compile(r"should be non-empty for object type|unknown name \W{1,3}additionalproperties")


def refuses_schema(fault: Fault) -> bool:
    return fault.kind is FaultKind.REJECTED and bool(_REFUSAL.search(fault.raw.lower()))


def plain_tool(tool: Tool) -> Tool:
    """The tool with each free-form argument as a string that holds JSON."""
    schema = _without_additional_properties(tool.parameters)
    for name in _free_form(tool):
        description = schema["properties"][name].get("description", "")
        text = f"A JSON object, written as a string. {description}".strip()
        schema["properties"][name] = {"type": "string", "description": text}
    return replace(tool, parameters=schema)


def restored_call(call: ToolCall, tools: Sequence[Tool]) -> ToolCall:
    """The call with those strings decoded, as the family's own schema has them."""
    names = [name for tool in tools if tool.name == call.name for name in _free_form(tool)]
    for name in names:
        with suppress(ValueError, LookupError, TypeError, RecursionError):  # The family reports a bad one.
            arguments = json.loads(call.arguments)
            arguments[name] = json.loads(arguments[name])
            call = replace(call, arguments=json.dumps(arguments))
    return call


def _free_form(tool: Tool) -> list[str]:
    properties = tool.parameters.get("properties", {})
    return [
        name
        for name, each in properties.items()
        if each.get("type") == "object" and not each.get("properties")
    ]


def _without_additional_properties(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_additional_properties(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {name: each for name, each in schema.items() if name != "additionalProperties"}
    return {name: _without_additional_properties(each) for name, each in kept.items()}
