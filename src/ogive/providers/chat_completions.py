"""Chat completions, as OpenAI defined them and many others serve them."""

from typing import Any

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.wire_format import (
    Merger,
    Object,
    Reading,
    Wire,
    arguments_of,
    joined,
    openai_usage,
    text_of,
    without_none,
)

_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_ECHOED = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
_ENDINGS = {
    **dict.fromkeys(("stop", "tool_calls", "eos", "eos_token"), Finish.COMPLETE),
    **dict.fromkeys(("length", "model_length"), Finish.TRUNCATED),
    **dict.fromkeys(("content_filter", "refusal"), Finish.REFUSED),
}


class Chat(Wire):
    endings = _ENDINGS
    settings = ("max_tokens", "temperature", "reasoning_effort", "upstream")

    def body(self, conversation: Conversation, options: RequestOptions) -> Object:
        messages = [{"role": "user", "content": conversation.prompt}]
        messages += [message for exchange in conversation.history for message in self.replay(exchange)]
        body = {
            "model": options.model,
            "messages": messages,
            options.cap_field: conversation.cap,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": options.sampling.temperature,
            "tools": [{"type": "function", "function": vars(tool)} for tool in conversation.tools] or None,
        }
        extra = (
            _routing(conversation, options)
            if options.routed
            else {"reasoning_effort": options.sampling.reasoning_effort}
        )
        return without_none(body | extra)

    def replay(self, exchange: Exchange) -> list[Object]:
        message = {"role": "assistant", "content": exchange.text, **exchange.echo.get("message", {})}
        if exchange.calls:
            extras = exchange.echo.get("calls") or [{}] * len(exchange.calls)
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                | extra
                for call, extra in zip(exchange.calls, extras, strict=True)
            ]
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": text} for call, text in exchange.answered()
        ]
        return [message, *results, *([{"role": "user", "content": exchange.told}] if exchange.told else [])]

    def merger(self) -> Merger:
        return _ChatMerger()

    def read(self, body: Object) -> Reading:
        choice = body["choices"][0]
        message = _flattened(choice["message"])
        calls = message.get("tool_calls") or []
        move = Move(
            text_of(message.get("content")) or text_of(message.get("refusal")),
            tuple(map(_call, calls)),
            text_of(message.get("reasoning_content") or message.get("reasoning")),
            echo={
                "message": without_none({name: message.get(name) for name in _ECHOED}),
                "calls": [without_none({"extra_content": call.get("extra_content")}) for call in calls],
            },
            model=text_of(body.get("model")),
            upstream=body["provider"] if isinstance(body.get("provider"), str) else "",
        )
        return Reading(move, choice.get("finish_reason"), bool(message.get("refusal")))

    def usage(self, body: Object) -> Usage:
        return openai_usage(body.get("usage"), "prompt_tokens", "completion_tokens")


def _routing(conversation: Conversation, options: RequestOptions) -> Object:
    """Left alone, a router mixes hosts, lets them ignore parameters, and shortens long prompts."""
    hosts = [options.sampling.upstream] if options.sampling.upstream else None
    provider = {"require_parameters": True, "allow_fallbacks": False, "order": hosts, "only": hosts}
    caches_on_request = conversation.multi_turn and options.model.startswith("anthropic/")
    return {
        "provider": without_none(provider),
        "plugins": [{"id": "context-compression", "enabled": False}],
        "reasoning": {"effort": options.sampling.reasoning_effort}
        if options.sampling.reasoning_effort
        else None,
        "cache_control": {"type": "ephemeral"} if caches_on_request else None,
    }


def _call(call: Object) -> ToolCall:
    function = call["function"]
    return ToolCall(
        text_of(call.get("id")), text_of(function.get("name")), arguments_of(function.get("arguments"))
    )


def _flattened(message: Object) -> Object:
    """Some servers give content as a list of parts, with thinking among them."""
    parts = message.get("content")
    if not isinstance(parts, list):
        return message
    thoughts = [inner for part in parts if part.get("type") == "thinking" for inner in part["thinking"]]
    return {"reasoning": _text_parts(thoughts) or None, **message, "content": _text_parts(parts)}


def _text_parts(parts: list[Any]) -> str:
    return "".join(part["text"] for part in parts if part.get("type") == "text")


class _ChatMerger(Merger):
    def __init__(self) -> None:
        super().__init__()
        self._head: Object = {}
        self._message: Object = {"role": "assistant"}
        self._finish: str | None = None
        self._calls: list[Object] = []
        self._call_at: dict[object, Object] = {}
        self._details: list[Object] = []

    def add(self, event: Object) -> None:
        for name in ("id", "model", "provider", "system_fingerprint", "usage"):
            if value := event.get(name):
                self._head[name] = value
        for choice in event.get("choices") or ():
            self._finish = choice.get("finish_reason") or self._finish
            self._add_delta(_flattened(choice.get("delta") or {}))

    def _add_delta(self, delta: Object) -> None:
        for name, value in delta.items():
            if name in _TEXTS:
                self.extend(self._message, name, value)
            elif name == "tool_calls":
                for call in value or ():
                    self._add_call(call)
            elif name == "reasoning_details":
                for detail in value or ():
                    self._add_detail(detail)
            elif name == "extra_content":
                self._message[name] = value

    def _add_call(self, delta: Object) -> None:
        # Some servers give every call the same index, or none: then a new id or name starts a new call.
        index, function = delta.get("index"), delta.get("function") or {}
        call = self._call_at.get(index)
        if call is None or _starts_another(call, delta, function):
            call = self._call_at[index] = {"function": {}}
            self._calls.append(call)
            self.pieces += 1
        call.update({name: delta[name] for name in ("id", "extra_content") if delta.get(name)})
        if function.get("name"):
            call["function"]["name"] = function["name"]
        if function.get("arguments"):
            self.extend(call["function"], "arguments", arguments_of(function["arguments"]))

    def _add_detail(self, delta: Object) -> None:
        """A router streams one signed block of reasoning in fragments, and wants it back whole."""
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(delta.get("type", ""))
        last = self._details[-1] if self._details else {}
        if (
            not field
            or last.get("signature")
            or any(last.get(key) != delta.get(key) for key in ("type", "index"))
        ):
            self._details.append(dict(delta))
            self.pieces += 1
            return
        self.extend(last, field, delta.get(field))
        last.update({name: value for name, value in delta.items() if value and name != field})

    def merged(self) -> Object:
        message = joined(self._message)
        if self._calls:
            message["tool_calls"] = [{**call, "function": joined(call["function"])} for call in self._calls]
        if self._details:
            message["reasoning_details"] = [joined(detail) for detail in self._details]
        return {**self._head, "choices": [{"message": message, "finish_reason": self._finish}]}


def _starts_another(call: Object, delta: Object, function: Object) -> bool:
    if not (function.get("name") and call["function"].get("name")):
        return False
    return bool(delta["id"] != call.get("id")) if delta.get("id") else delta.get("index") is None
