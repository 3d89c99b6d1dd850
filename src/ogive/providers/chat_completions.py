"""Chat completions, as OpenAI defined them and many others serve them."""

from typing import Any

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.json_fields import JsonObject, arguments_of, text_of, tool_call, without_none
from ogive.providers.wire_format import (
    ParsedReply,
    StreamMerger,
    WireFormat,
    join_pieces,
    openai_usage,
    prepended,
)

_TEXTS = ("refusal", "reasoning", "reasoning_content")
_ECHOED = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
_ENDINGS = {
    **dict.fromkeys(("stop", "tool_calls", "eos", "eos_token"), Finish.COMPLETE),
    **dict.fromkeys(("length", "model_length"), Finish.TRUNCATED),
    **dict.fromkeys(("content_filter", "refusal"), Finish.REFUSED),
    # Gemini's own words, which its compatible route may pass on.
    **dict.fromkeys(("safety", "prohibited_content", "blocklist", "spii", "recitation"), Finish.REFUSED),
}


class ChatCompletions(WireFormat):
    endings = _ENDINGS
    settings = ("max_tokens", "temperature", "reasoning_effort", "upstream")

    def body(self, conversation: Conversation, options: RequestOptions) -> JsonObject:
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
        if options.routed:
            body |= _router_fields(conversation, options)
        else:
            body["reasoning_effort"] = options.sampling.reasoning_effort
        return without_none(body)

    def with_system(self, body: JsonObject, system: str) -> JsonObject:
        first, *rest = body["messages"]
        if first.get("role") in ("system", "developer"):  # Many templates allow only one.
            return {
                **body,
                "messages": [{**first, "content": prepended(system, first.get("content"))}, *rest],
            }
        return {**body, "messages": [{"role": "system", "content": system}, first, *rest]}

    def replay(self, exchange: Exchange) -> list[JsonObject]:
        message = {"role": "assistant", "content": exchange.text, **exchange.echo.get("message", {})}
        if exchange.calls:
            extras = exchange.echo.get("calls") or [{}] * len(exchange.calls)
            message["tool_calls"] = [
                _call_object(call) | extra for call, extra in zip(exchange.calls, extras, strict=True)
            ]
        messages = [message]
        for call, text in exchange.calls_with_results():
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
        if exchange.user_text:
            messages.append({"role": "user", "content": exchange.user_text})
        return messages

    def merger(self) -> StreamMerger:
        return _ChatMerger()

    def read(self, body: JsonObject) -> ParsedReply:
        choice = body["choices"][0]
        ending = _ending(choice.get("finish_reason"))
        # Gemini gives no message where it filters one.
        message = choice["message"] if _ENDINGS.get(ending) is Finish.COMPLETE else choice.get("message", {})
        text, thinking = _text_and_thinking(message.get("content"))
        echoed = without_none({name: message.get(name) for name in _ECHOED})
        if thinking:
            echoed["content"] = message["content"]
        calls = message.get("tool_calls") or []
        move = Move(
            text or text_of(message.get("refusal")),
            tuple(map(_read_call, calls)),
            text_of(message.get("reasoning_content") or message.get("reasoning") or thinking),
            echo={
                "message": echoed,
                "calls": [without_none({"extra_content": call.get("extra_content")}) for call in calls],
            },
            model=text_of(body.get("model")),
            upstream=body["provider"] if isinstance(body.get("provider"), str) else "",
        )
        return ParsedReply(move, ending, bool(message.get("refusal")))

    def usage(self, body: JsonObject) -> Usage:
        return openai_usage(body.get("usage"), "prompt_tokens", "completion_tokens")


def _router_fields(conversation: Conversation, options: RequestOptions) -> JsonObject:
    """The fields that stop a router from mixing hosts, dropping parameters and shortening long prompts."""
    sampling = options.sampling
    provider: JsonObject = {"require_parameters": True, "allow_fallbacks": False}
    if sampling.upstream:
        provider["order"] = provider["only"] = [sampling.upstream]
    fields: JsonObject = {"provider": provider, "plugins": [{"id": "context-compression", "enabled": False}]}
    if sampling.reasoning_effort:
        fields["reasoning"] = {"effort": sampling.reasoning_effort}
    if conversation.multi_turn and options.model.startswith("anthropic/"):  # These cache only on request.
        fields["cache_control"] = {"type": "ephemeral"}
    return fields


def _call_object(call: ToolCall) -> JsonObject:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _read_call(call: JsonObject) -> ToolCall:
    return tool_call(call.get("id"), call["function"].get("name"), call["function"].get("arguments"))


def _ending(reason: object) -> str:
    """The finish reason, without the detail that Gemini adds, as in "content_filter: PROHIBITED_CONTENT"."""
    return text_of(reason).partition(":")[0].lower()


def _text_and_thinking(content: object) -> tuple[str, str]:
    """Some servers give content as a list of parts, with thinking among them."""
    if not isinstance(content, list):
        return text_of(content), ""
    thoughts = [inner for part in content if part.get("type") == "thinking" for inner in part["thinking"]]
    return _text_parts(content), _text_parts(thoughts)


def _text_parts(parts: list[Any]) -> str:
    return "".join(part["text"] for part in parts if part.get("type") == "text")


class _ChatMerger(StreamMerger):
    def __init__(self) -> None:
        super().__init__()
        self._metadata: JsonObject = {}
        self._message: JsonObject = {"role": "assistant"}
        self._thinking: JsonObject = {}  # What came as parts of the content.
        self._finish: str | None = None
        self._calls: list[JsonObject] = []
        self._call_at: dict[object, JsonObject] = {}
        self._details: list[JsonObject] = []

    def add(self, event: JsonObject) -> None:
        for name in ("id", "model", "provider", "system_fingerprint", "usage"):
            if event.get(name):
                self._metadata[name] = event[name]
        for choice in event.get("choices") or ():
            self._finish = choice.get("finish_reason") or self._finish
            self._add_delta(choice.get("delta") or {})

    def _add_delta(self, delta: JsonObject) -> None:
        for name, value in delta.items():
            if name == "content":
                text, thinking = _text_and_thinking(value)
                self.extend(self._thinking, "text", thinking)
                self.extend(self._message, name, text)
            elif name in _TEXTS:
                if value == "":  # DeepSeek wants even empty reasoning back.
                    self._message.setdefault(name, "")
                self.extend(self._message, name, value)
            elif name == "tool_calls":
                for call in value or ():
                    self._add_call(call)
            elif name == "reasoning_details":
                for detail in value or ():
                    self._add_detail(detail)
            elif name == "extra_content":
                self._message[name] = value

    def _add_call(self, delta: JsonObject) -> None:
        # Some servers give every call the same index, or none: then a new id or name starts a new call.
        index, function = delta.get("index"), delta.get("function") or {}
        call = self._call_at.get(index)
        if call is None or _starts_new_call(call, delta, function):
            call = self._call_at[index] = {"function": {}}
            self._calls.append(call)
            self.pieces += 1
        call.update({name: delta[name] for name in ("id", "extra_content") if delta.get(name)})
        if function.get("name"):
            call["function"]["name"] = function["name"]
        if function.get("arguments"):
            self.extend(call["function"], "arguments", arguments_of(function["arguments"]))

    def _add_detail(self, delta: JsonObject) -> None:
        """Join the fragments of a signed block of reasoning, which a router wants back whole."""
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(delta.get("type", ""))
        last = self._details[-1] if self._details else {}
        same_block = all(last.get(key) == delta.get(key) for key in ("type", "index"))
        if not field or last.get("signature") or not same_block:
            self._details.append(dict(delta))
            self.pieces += 1
            return
        self.extend(last, field, delta.get(field))
        last.update({name: value for name, value in delta.items() if value and name != field})

    def merged(self) -> JsonObject:
        message = join_pieces(self._message)
        if self._thinking:
            parts = [{"type": "thinking", "thinking": [{"type": "text", **join_pieces(self._thinking)}]}]
            if message.get("content"):
                parts.append({"type": "text", "text": message["content"]})
            message["content"] = parts
        if self._calls:
            message["tool_calls"] = [
                {**call, "function": join_pieces(call["function"])} for call in self._calls
            ]
        if self._details:
            message["reasoning_details"] = [join_pieces(detail) for detail in self._details]
        return {**self._metadata, "choices": [{"message": message, "finish_reason": self._finish}]}


def _starts_new_call(call: JsonObject, delta: JsonObject, function: JsonObject) -> bool:
    if not (function.get("name") and call["function"].get("name")):
        return False
    if delta.get("id"):
        return bool(delta["id"] != call.get("id"))
    return delta.get("index") is None
