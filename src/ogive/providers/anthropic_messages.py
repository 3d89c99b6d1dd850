"""Anthropic's Messages API."""

import json

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.wire_format import (
    Merger,
    Object,
    Reading,
    Wire,
    arguments_of,
    count,
    joined,
    text_of,
    without_none,
)

_ENDINGS = {
    **dict.fromkeys(("end_turn", "tool_use", "stop_sequence"), Finish.COMPLETE),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), Finish.TRUNCATED),
    "refusal": Finish.REFUSED,
}
_DELTAS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Messages(Wire):
    endings = _ENDINGS
    settings = ("max_tokens", "reasoning_effort")

    def body(self, conversation: Conversation, options: RequestOptions) -> Object:
        messages: list[Object] = [{"role": "user", "content": [_text_block(conversation.prompt)]}]
        for message in (each for exchange in conversation.history for each in self.replay(exchange)):
            if message["role"] == messages[-1]["role"]:
                messages[-1]["content"] += message["content"]
            else:
                messages.append(message)
        if conversation.multi_turn:
            # One mark writes the cache. The one before finds the last write, however many blocks came since.
            for message in messages[::-2][:2]:
                message["content"][-1]["cache_control"] = {"type": "ephemeral"}
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in conversation.tools
        ]
        body = {
            "model": options.model,
            "messages": messages,
            options.cap_field: conversation.cap,
            "stream": True,
            "tools": tools or None,
        }
        return without_none(body | _effort(options))

    def replay(self, exchange: Exchange) -> list[Object]:
        calls = iter(exchange.calls)
        blocks = [
            _use_block(next(calls)) if block.get("type") == "tool_use" else block
            for block in exchange.echo.get("content", [_text_block(exchange.text)])
            if block.get("type") != "text" or block["text"].strip()  # Blank text is refused.
        ]
        blocks += map(_use_block, calls)
        told = [
            without_none({"type": "tool_result", "tool_use_id": call.id, "content": text or None})
            for call, text in exchange.answered()
        ]
        if exchange.told:
            told.append(_text_block(exchange.told))
        # So is a turn with nothing in it but thinking.
        spoke = any(block.get("type") in ("text", "tool_use") for block in blocks)
        return [
            *([{"role": "assistant", "content": blocks}] if spoke else []),
            {"role": "user", "content": told},
        ]

    def merger(self) -> Merger:
        return _MessagesMerger()

    def read(self, body: Object) -> Reading:
        blocks = body["content"]
        calls = tuple(
            ToolCall(
                text_of(block.get("id")),
                text_of(block.get("name")),
                arguments_of(block.get("partial_json") or block.get("input")),
            )
            for block in blocks
            if block.get("type") == "tool_use"
        )
        move = Move(
            "".join(block["text"] for block in blocks if block.get("type") == "text"),
            calls,
            "\n\n".join(block["thinking"] for block in blocks if block.get("thinking")),
            echo={"content": blocks},
            model=text_of(body.get("model")),
        )
        return Reading(move, body.get("stop_reason"))

    def usage(self, body: Object) -> Usage:
        usage = body.get("usage")
        fresh = count(usage, "input_tokens")
        cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        return Usage(
            None if fresh is None else fresh + (cached or 0) + (written or 0),
            count(usage, "output_tokens"),
            count(usage, "output_tokens_details", "thinking_tokens"),
            cached,
            written,
        )


def _effort(options: RequestOptions) -> Object:
    if options.sampling.reasoning_effort is None:
        return {}
    if options.sampling.reasoning_effort == "none":
        return {"thinking": {"type": "disabled"}}
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": options.sampling.reasoning_effort}}


def _text_block(text: str) -> Object:
    return {"type": "text", "text": text}


def _use_block(call: ToolCall) -> Object:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}


class _MessagesMerger(Merger):
    """A call's arguments stay as the model wrote them, under `partial_json`: they may not be JSON."""

    def __init__(self) -> None:
        super().__init__()
        self._message: Object = {}
        self._usage: Object = {}
        self._blocks: dict[int, Object] = {}

    def add(self, event: Object) -> None:
        match event.get("type"):
            case "content_block_delta":
                if name := _DELTAS.get(event["delta"]["type"]):
                    self.extend(self._blocks[event["index"]], name, event["delta"][name])
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
                self.pieces += 1
            case "message_start":
                self._message = dict(event["message"])
                # The output count here is only the first token's.
                self._usage = {**(self._message.get("usage") or {}), "output_tokens": None}
            case "message_delta":
                self._message.update(without_none(event["delta"]))
                self._usage.update(without_none(event.get("usage") or {}))
            case "message_stop":
                self.closed = True

    def merged(self) -> Object:
        body = {**self._message, "content": list(map(joined, self._blocks.values())), "usage": self._usage}
        return body if self.closed else {**body, "stop_reason": None}
