"""All that the server says to a client, beside the task. None of it names a trial, a path or a result."""

from collections.abc import Iterator, Sequence

from ogive.core.json_encoding import to_json
from ogive.core.moves import Json, Tool
from ogive.players.outside.mailbox import Message

NEXT_TASK = Tool(
    "next_task",
    "Start here. Gives a task to work on, or the one in progress with all that has happened in it. "
    "Call it again after each task, until it says that there are no more.",
    {"type": "object", "properties": {}},
)
CALL_TOOL = Tool(
    "call_tool",
    "Calls one of the tools that the task lists. Use it for any that you cannot call directly.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The tool's name."},
            # Some models' servers refuse an object whose properties are not listed.
            "arguments": {"type": "string", "description": "Its arguments, as a JSON object."},
        },
        "required": ["name"],
    },
)
REPLY = Tool(
    "reply",
    "Sends a reply in text to the task, such as your final answer. The task sees no other text of yours.",
    {
        "type": "object",
        "properties": {"text": {"type": "string", "description": "The whole reply."}},
        "required": ["text"],
    },
)

INSTRUCTIONS = (
    "Call next_task, do the task with its tools and with reply, and repeat until there are no more."
)
NOT_YET = "No task is ready yet. Call next_task again."
NO_MORE = "There are no more tasks."
TASK_ENDED = "The task has ended. Call next_task for another."
STILL_WORKING = (
    "That was received, and has no answer yet. Do not send it again. Call next_task to wait for it."
)
NO_TASK = "Not carried out: its task has ended, or none has begun. Call next_task."
OUT_OF_STEP = "Not carried out: you have not seen the task's latest message. Call next_task."
NEEDS_TEXT = 'Not carried out: give the reply as "text", a string.'
NEEDS_PLAYER = "The server must be started with --player and an outside player's name. Its log lists them."
SERVER_FAILED = "The server failed, and its log says why. Call next_task to try again."


def unknown_tool(message: Message) -> str:
    names = [tool["name"] for tool in message.tools]
    if not names:
        return "Not carried out: this task has no tools. Use reply."
    return f"Not carried out: this task's tools are {', '.join(names)}."


def whole_task(message: Message) -> str:
    """The prompt, the tools and any turns so far."""
    roles = [each["role"] for each in message.messages]
    first_turn = roles.index("assistant") if "assistant" in roles else len(roles)
    parts = [each["content"] for each in message.messages[:first_turn]]
    if message.tools:
        parts.append("\n".join(_tool_lines(message.tools)))
    parts.append("Send any reply in text through the tool reply.")
    if first_turn < len(roles):
        parts.append("This task is in progress. So far:")
        parts += [line for each in message.messages[first_turn:] for line in _turn_lines(each)]
    return "\n\n".join(parts)


def latest_answer(message: Message) -> str:
    """What has come since the client's last move."""
    roles = [each["role"] for each in message.messages]
    start = len(roles) - roles[::-1].index("assistant")
    return "\n".join(each["content"] for each in message.messages[start:])


def _tool_lines(tools: Sequence[Json]) -> Iterator[str]:
    yield "The task's tools, which call_tool can also call:"
    for tool in tools:
        yield f"{tool['name']}: {tool['description']}\n  {to_json(tool['parameters'])}"


def _turn_lines(chat: Json) -> Iterator[str]:
    if chat["role"] != "assistant":
        yield f"Answer: {chat['content']}"
    elif chat["content"]:
        yield f"You replied: {chat['content']}"
    for call in chat.get("tool_calls", ()):
        yield f"You called: {call['name']} {call['arguments']}"
