"""Anthropic's Messages API."""

import json

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.claude_thinking import effort_fields
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.json_fields import JsonObject, text_of, token_count, tool_call, without_none
from ogive.providers.wire_format import ParsedReply, StreamMerger, WireFormat, join_pieces, prepended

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


class AnthropicMessages(WireFormat):
    endings = _ENDINGS
    settings = ("max_tokens", "reasoning_effort")

    def body(self, conversation: Conversation, options: RequestOptions) -> JsonObject:
        messages: list[JsonObject] = [{"role": "user", "content": [_text_block(conversation.prompt)]}]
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
        return without_none(body | effort_fields(options.model, options.sampling.reasoning_effort))

    def with_system(self, body: JsonObject, system: str) -> JsonObject:
        return {**body, "system": prepended(system, body.get("system"))}

    def replay(self, exchange: Exchange) -> list[JsonObject]:
        calls = iter(exchange.calls)
        blocks = [
            _tool_use_block(next(calls)) if block.get("type") == "tool_use" else block
            for block in exchange.echo.get("content", [_text_block(exchange.text)])
            if block.get("type") != "text" or block["text"].strip()  # Blank text is refused.
        ]
        blocks += map(_tool_use_block, calls)
        user_blocks = [
            without_none({"type": "tool_result", "tool_use_id": call.id, "content": text or None})
            for call, text in exchange.calls_with_results()
        ]
        if exchange.user_text:
            user_blocks.append(_text_block(exchange.user_text))
        user = {"role": "user", "content": user_blocks}
        if not any(block.get("type") in ("text", "tool_use") for block in blocks):
            return [user]  # A turn that holds only thinking is refused too.
        return [{"role": "assistant", "content": blocks}, user]

    def merger(self) -> StreamMerger:
        return _MessagesMerger()

    def read(self, body: JsonObject) -> ParsedReply:
        blocks = body["content"]
        calls = tuple(
            tool_call(block.get("id"), block.get("name"), block.get("partial_json") or block.get("input"))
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
        return ParsedReply(move, body.get("stop_reason"))

    def usage(self, body: JsonObject) -> Usage:
        usage = body.get("usage")
        uncached = token_count(usage, "input_tokens")
        cached = token_count(usage, "cache_read_input_tokens")
        written = token_count(usage, "cache_creation_input_tokens")
        return Usage(
            None if uncached is None else uncached + (cached or 0) + (written or 0),
            token_count(usage, "output_tokens"),
            token_count(usage, "output_tokens_details", "thinking_tokens"),
            cached,
            written,
        )


def _text_block(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _tool_use_block(call: ToolCall) -> JsonObject:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}


class _MessagesMerger(StreamMerger):
    """A call's arguments stay as the model wrote them, under `partial_json`: they may not be JSON."""

    def __init__(self) -> None:
        super().__init__()
        self._message: JsonObject = {}
        self._usage: JsonObject = {}
        self._blocks: dict[int, JsonObject] = {}

    def add(self, event: JsonObject) -> None:
        match event.get("type"):
            case "content_block_delta":
                name = _DELTAS.get(event["delta"]["type"])
                if name:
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

    def merged(self) -> JsonObject:
        content = [join_pieces(block) for block in self._blocks.values()]
        body = {**self._message, "content": content, "usage": self._usage}
        return body if self.closed else {**body, "stop_reason": None}
