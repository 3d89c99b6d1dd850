"""Tool calls written as plain text, by a person or a learner."""

import re

from ogive.core.cases import Brief
from ogive.core.json_encoding import to_json
from ogive.core.moves import Move, ToolCall

_NO_CALL = "An empty move calls no tool."
_NAMED_CALL = re.compile(r"(\w+)\s*(\{.*)?")


def read_text_move(brief: Brief, text: str) -> Move:
    """Read text as a move.

    With one tool of one argument, the text is that argument. With other tools, each line that starts
    with a tool's name is a call, and the rest of the line is its JSON. Anything else is a reply.
    """
    field = _only_argument(brief)
    if field and not text.strip():
        return Move()
    if field:
        return Move(calls=(ToolCall.of(brief.tools[0].name, **{field: text}),))
    names = {tool.name for tool in brief.tools}
    lines = (line.strip().partition(" ") for line in text.splitlines())
    calls = tuple(ToolCall("", name, rest or "{}") for name, _, rest in lines if name in names)
    return Move(calls=calls) if calls else Move(text)


def typing_help(brief: Brief) -> str:
    if not brief.tools:
        return ""
    field = _only_argument(brief)
    if field:
        return f"{brief.tools[0].description}\nWhat you type is the {field}. {_NO_CALL}"
    tools = (
        f"{t.name}({', '.join(t.parameters.get('properties', {}))}): {t.description}" for t in brief.tools
    )
    return "\n".join(["To call a tool, type its name and then its arguments as a JSON object.", *tools])


def read_named_calls(brief: Brief, text: str) -> Move:
    """Read text as a move, where a reply must be possible too.

    A line is a call if it holds a tool's name, and then either nothing or the start of a JSON object.
    """
    names = {tool.name for tool in brief.tools}
    lines = filter(None, map(_NAMED_CALL.fullmatch, map(str.strip, text.split("\n"))))
    calls = tuple(ToolCall("", line[1], line[2] or "{}") for line in lines if line[1] in names)
    return Move(calls=calls) if calls else Move(text)


def named_calls_help(brief: Brief) -> str:
    lines = [
        "To call a tool, write a line with its name and then its arguments as a JSON object, "
        'as in: name {"argument": 1}',
        "A reply with no such line is your last.",
    ]
    for tool in brief.tools:
        lines += [f"{tool.name}: {tool.description}", f"  Its arguments' schema: {to_json(tool.parameters)}"]
    return "\n".join(lines)


def _only_argument(brief: Brief) -> str | None:
    fields = [field for tool in brief.tools for field in tool.parameters.get("properties", {})]
    return str(fields[0]) if len(brief.tools) == len(fields) == 1 else None
