"""A message for an outside player, as text."""

from collections.abc import Iterator

from ogive.core.json_encoding import to_json
from ogive.core.moves import Json
from ogive.players.outside.mailbox import Message


def message_text(message: Message, *, whole: bool) -> str:
    """What has come since the player last spoke, or the `whole` conversation. Tools come with the prompt."""
    roles = [each["role"] for each in message.messages]
    start = 0
    if "assistant" in roles and not whole:
        start = len(roles) - roles[::-1].index("assistant")
    lines = [f"Trial {message.trial}, turn {message.turn}, for {message.player}"]
    for each in message.messages[start:]:
        lines += _chat_lines(each)
    if start == 0 and message.tools:
        lines.append("\n--- tools ---")
        for tool in message.tools:
            lines += [f"{tool['name']}: {tool['description']}", f"  {to_json(tool['parameters'])}"]
    return "\n".join(lines)


def _chat_lines(chat: Json) -> Iterator[str]:
    yield f"\n--- {chat['role']} ---"
    if chat["content"]:
        yield chat["content"]
    for call in chat.get("tool_calls", ()):
        yield f"{call['name']} {call['arguments']}"
