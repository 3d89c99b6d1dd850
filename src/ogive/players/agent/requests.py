"""An agent's request to its model: the parsed history, and the body to send with the study's settings."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ogive.core.moves import Tool
from ogive.players.agent.request_checks import CAP_FIELDS, RequestRefused, check_body
from ogive.providers.claude_thinking import NO_THINKING, fit_thinking
from ogive.providers.json_fields import SHAPE_ERRORS, JsonObject, encode, text_of
from ogive.providers.presets import ProtocolName

# The study's objects of these names replace the agent's. Any other is merged into the agent's.
_REPLACED_WHOLE = ("thinking", "stream_options", "provider")
# No other header leaves the sandbox. These say what form the body has.
_FORMAT_HEADERS = ("anthropic-beta", "x-openai-internal-codex-responses-lite")
_ASCII = re.compile("[ -~]+")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id")


@dataclass(frozen=True)
class HistoryItem:
    role: str  # "assistant", "tool", or whatever else the protocol calls a message's author.
    text: str
    call: str = ""  # The id of the call that a tool's result answers.


@dataclass(frozen=True)
class AgentRequest:
    fields: JsonObject
    own_cap: int | None
    images: int
    history: Sequence[HistoryItem]
    headers: Mapping[str, str]

    @classmethod
    def read(
        cls, data: bytes, headers: Mapping[str, str], protocol: ProtocolName, allowed: Collection[str] = ()
    ) -> "AgentRequest":
        """Parse and check a request. Raises RequestRefused."""
        try:
            # Writing it out once refuses NaN, and replaces lone surrogates, which could not be stored.
            body = json.loads(encode(json.loads(data)))
            caps = [int(body[name]) for name in CAP_FIELDS if body.get(name)]
            fields, images = check_body(body, protocol, allowed)
            history = list(_history(fields))
        except SHAPE_ERRORS:
            raise RequestRefused(f"a body that does not follow the {protocol} protocol") from None
        kept = {name: headers[name] for name in _FORMAT_HEADERS if _ASCII.fullmatch(headers.get(name, ""))}
        own_cap = max(min(caps), 1) if caps else None
        return cls(fields, own_cap, images, history, kept)

    @property
    def starts_conversation(self) -> bool:
        """Whether it starts a conversation, as the first request does, and one for a title or a subagent."""
        return all(item.role != "assistant" for item in self.history)

    @property
    def results(self) -> dict[str, str]:
        return {item.call: item.text for item in self.history if item.role == "tool"}

    @property
    def latest_text(self) -> str:
        """What the agent has told the model since it last spoke, results apart."""
        since = list(takewhile(lambda item: item.role != "assistant", reversed(self.history)))
        return "\n\n".join(item.text for item in reversed(since) if item.role != "tool" and item.text)

    @property
    def tools(self) -> list[Tool]:
        """The tools on offer, by name alone."""
        named = [tool.get("function") or tool for tool in self.fields.get("tools") or ()]
        return [
            Tool(str(tool["name"]), "", {}) for tool in named if isinstance(tool, dict) and "name" in tool
        ]

    def body(
        self, settings: JsonObject, cap: int, with_user_fields: Callable[[JsonObject], JsonObject] = dict
    ) -> bytes:
        """The body to send, with the study's settings in place of the agent's."""
        body = {**self.fields, **settings, **_merged_objects(self.fields, settings)}
        for name in ("messages", "input"):
            if isinstance(body.get(name), list):  # An agent may also change a setting within its history.
                body[name] = [item | _merged_objects(item, settings) for item in body[name]]
        if not body.get("stream"):
            body.pop("stream_options", None)
        body = with_user_fields(body)
        fit_thinking(body, cap)
        if body.get("thinking") == NO_THINKING:  # Clearing old thinking is then refused by the server.
            body.pop("context_management", None)
        return encode(body)


def _merged_objects(holder: JsonObject, settings: JsonObject) -> JsonObject:
    """The agent's objects that hold a setting of the study's, with that replaced and all else kept."""
    return {
        name: holder[name] | value
        for name, value in settings.items()
        if isinstance(value, dict) and isinstance(holder.get(name), dict) and name not in _REPLACED_WHOLE
    }


def _history(fields: JsonObject) -> Iterator[HistoryItem]:
    system = _text(fields.get("system") or fields.get("instructions"))
    if system:
        yield HistoryItem("system", system)
    items = fields["messages"] if "messages" in fields else fields["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    for item in items:
        content = item.get("content")
        if isinstance(content, list):
            yield from (_result(part) for part in content if part.get("type") == "tool_result")
        if item.get("role") == "tool" or item.get("type", "").endswith("_output"):
            yield _result(item)
        elif item.get("type", "").endswith(("_call", "reasoning")):
            yield HistoryItem("assistant", "")
        else:
            yield HistoryItem(str(item.get("role", "user")), _text(content))


def _result(holder: JsonObject) -> HistoryItem:
    call = next((str(holder[name]) for name in _CALL_IDS if name in holder), "")
    return HistoryItem("tool", _text(holder.get("content") or holder.get("output")), call)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return text_of(content)
