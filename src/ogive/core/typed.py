"""Tool calls written as plain text, by a person or a learner."""

from ogive.core.cases import Brief
from ogive.core.moves import Move, ToolCall


def read_typed_move(brief: Brief, text: str) -> Move:
    """Read text as a move.

    With one tool of one argument, the text is that argument. With other tools, each line that starts
    with a tool's name is a call, and the rest of the line is its JSON. Anything else is a reply.
    """
    if len(brief.tools) == 1 and len(fields := brief.tools[0].parameters.get("properties", {})) == 1:
        (field,) = fields
        return Move(calls=(ToolCall.of(brief.tools[0].name, **{field: text}),)) if text.strip() else Move()
    names = {tool.name for tool in brief.tools}
    lines = (line.strip().partition(" ") for line in text.splitlines())
    calls = tuple(ToolCall("", name, rest or "{}") for name, _, rest in lines if name in names)
    return Move(calls=calls) if calls else Move(text)
