"""An agent's request for a reply: what it says, and what is sent in its place."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ogive.players.agent.request_checks import CAP_FIELDS, Refusal, vetted
from ogive.providers.conversation import encode
from ogive.providers.presets import ProtocolName
from ogive.providers.wire_format import SHAPE_ERRORS, Object, text_of

_LEAST_THINKING = 1024  # The smallest budget that the Messages API takes.
_NO_THINKING = {"type": "disabled"}
_EFFORT_HOLDERS = ("reasoning", "output_config")
# No other header leaves the sandbox. These say what form the body has.
_FORM_HEADERS = ("anthropic-beta", "x-openai-internal-codex-responses-lite")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id")


@dataclass(frozen=True)
class Said:
    role: str  # "assistant", "tool", or whatever else the protocol calls a message's author.
    text: str
    call: str = ""  # The id of the call that a tool's result answers.


@dataclass(frozen=True)
class AgentRequest:
    fields: Object
    own_cap: int | None
    images: int
    history: Sequence[Said]
    headers: Mapping[str, str]

    @classmethod
    def read(
        cls, data: bytes, headers: Mapping[str, str], protocol: ProtocolName, allowed: Collection[str] = ()
    ) -> "AgentRequest":
        """Raises Refusal."""
        try:
            # Writing it out once refuses NaN, and mends lone surrogates, which could not be stored.
            body = json.loads(encode(json.loads(data)))
            caps = [int(body[name]) for name in CAP_FIELDS if body.get(name)]
            fields, images = vetted(body, protocol, allowed)
            history = list(_history(fields))
        except SHAPE_ERRORS:
            raise Refusal(f"a body that does not follow the {protocol} protocol") from None
        kept = {
            name: headers[name] for name in _FORM_HEADERS if re.fullmatch("[ -~]+", headers.get(name, ""))
        }
        return cls(fields, max(min(caps), 1) if caps else None, images, history, kept)

    @property
    def opens(self) -> bool:
        """Whether it starts a conversation, as the first request does, and one for a title or a subagent."""
        return all(said.role != "assistant" for said in self.history)

    @property
    def results(self) -> dict[str, str]:
        return {said.call: said.text for said in self.history if said.role == "tool"}

    @property
    def latest(self) -> str:
        """What the agent has told the model since it last spoke, results apart."""
        since = list(takewhile(lambda said: said.role != "assistant", reversed(self.history)))
        return "\n\n".join(said.text for said in reversed(since) if said.role != "tool" and said.text)

    def body(self, insisted: Object, cap: int) -> bytes:
        """With the study's own fields in place of the agent's."""
        body = {**self.fields, **insisted, **_efforts(self.fields, insisted)}
        for name in ("messages", "input"):
            if isinstance(body.get(name), list):  # An agent may also change the effort within its history.
                body[name] = [item | _efforts(item, insisted) for item in body[name]]
        if not body.get("stream"):
            body.pop("stream_options", None)
        _fit_thinking(body, cap)
        if body.get("thinking") == _NO_THINKING:  # Clearing old thinking is then refused by the server.
            body.pop("context_management", None)
        return encode(body)


def _efforts(holder: Object, insisted: Object) -> Object:
    """The objects that hold a reasoning effort, with the study's in place and all else kept."""
    names = (name for name in _EFFORT_HOLDERS if isinstance(holder.get(name), dict))
    return {name: holder[name] | insisted.get(name, {}) for name in names}


def _fit_thinking(body: Object, cap: int) -> None:
    """A budget for thinking must be below the cap, and the agent chose it for its own."""
    thinking = body.get("thinking")
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    if isinstance(budget, int) and budget >= cap:
        fitted = {**body["thinking"], "budget_tokens": cap - 1}
        body["thinking"] = fitted if cap > _LEAST_THINKING else _NO_THINKING


def _history(fields: Object) -> Iterator[Said]:
    if system := _text(fields.get("system") or fields.get("instructions")):
        yield Said("system", system)
    items = fields["messages"] if "messages" in fields else fields["input"]
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        content = item.get("content")
        parts = content if isinstance(content, list) else []
        yield from (_result(part) for part in parts if part.get("type") == "tool_result")
        if item.get("role") == "tool" or item.get("type", "").endswith("_output"):
            yield _result(item)
        elif item.get("type", "").endswith(("_call", "reasoning")):
            yield Said("assistant", "")
        else:
            yield Said(str(item.get("role", "user")), _text(content))


def _result(holder: Object) -> Said:
    call = next((str(holder[name]) for name in _CALL_IDS if name in holder), "")
    return Said("tool", _text(holder.get("content") or holder.get("output")), call)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return text_of(content)
