"""OpenAI's Responses API."""

from hashlib import sha256

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.json_fields import JsonObject, encode, text_of, tool_call, without_none
from ogive.providers.wire_format import (
    ParsedReply,
    StreamMerger,
    WireFormat,
    join_pieces,
    openai_usage,
    prepended,
)

_ENDINGS = {
    "completed": Finish.COMPLETE,
    "max_output_tokens": Finish.TRUNCATED,
    "content_filter": Finish.REFUSED,
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(WireFormat):
    endings = _ENDINGS
    settings = ("max_tokens", "temperature", "reasoning_effort")

    def body(self, conversation: Conversation, options: RequestOptions) -> JsonObject:
        items = [{"role": "user", "content": conversation.prompt}]
        items += [item for exchange in conversation.history for item in self.replay(exchange)]
        effort = options.sampling.reasoning_effort
        # Strict tools would have the server repair calls, which is not what other models get.
        tools = [{"type": "function", **vars(tool), "strict": False} for tool in conversation.tools]
        body = {
            "model": options.model,
            "input": items,
            options.cap_field: conversation.cap,
            "stream": True,
            "store": False,
            "temperature": options.sampling.temperature,
            "reasoning": {"effort": effort} if effort else None,
            "tools": tools or None,
        }
        if conversation.multi_turn:
            body["prompt_cache_key"] = sha256(encode(conversation.prompt)).hexdigest()[:32]
            if not options.model.startswith(("gpt-3", "gpt-4")):  # These have no reasoning to include.
                body["include"] = ["reasoning.encrypted_content"]
        return without_none(body)

    def with_system(self, body: JsonObject, system: str) -> JsonObject:
        return {**body, "instructions": prepended(system, body.get("instructions"))}

    def replay(self, exchange: Exchange) -> list[JsonObject]:
        calls = iter(exchange.calls)
        items = [
            item | _call_item(next(calls)) if item.get("type") == "function_call" else item
            for item in exchange.echo.get("output", ())
        ]
        if not exchange.echo and exchange.text:
            items.append({"role": "assistant", "content": exchange.text})
        items += map(_call_item, calls)
        while items and items[-1].get("type") == "reasoning":  # Refused unless something follows it.
            items.pop()
        for call, text in exchange.calls_with_results():
            items.append({"type": "function_call_output", "call_id": call.id, "output": text})
        if exchange.user_text:
            items.append({"role": "user", "content": exchange.user_text})
        return items

    def merger(self) -> StreamMerger:
        return _ResponsesMerger()

    def read(self, body: JsonObject) -> ParsedReply:
        output = body["output"]
        messages = [item.get("content") or [] for item in output if item.get("type") == "message"]
        thoughts = [
            item.get("content") or item.get("summary") or []
            for item in output
            if item.get("type") == "reasoning"
        ]
        calls = tuple(
            tool_call(item.get("call_id"), item.get("name"), item.get("arguments") or item.get("input"))
            for item in output
            if item.get("type") in ("function_call", "custom_tool_call")  # Only agents offer the second kind.
        )
        move = Move(
            "\n\n".join("".join(map(_part_text, parts)) for parts in messages),
            calls,
            "\n\n".join(_part_text(part) for parts in thoughts for part in parts),
            echo={"output": output},
            model=text_of(body.get("model")),
        )
        ending = body.get("status")
        if ending == "incomplete":
            ending = (body.get("incomplete_details") or {}).get("reason") or ending
        refused = any(part.get("type") == "refusal" for parts in messages for part in parts)
        return ParsedReply(move, ending, refused)

    def usage(self, body: JsonObject) -> Usage:
        return openai_usage(body.get("usage"), "input_tokens", "output_tokens")


def _call_item(call: ToolCall) -> JsonObject:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _part_text(part: JsonObject) -> str:
    return text_of(part.get("text") or part.get("refusal"))


class _ResponsesMerger(StreamMerger):
    """The last event repeats the whole reply. The rest are kept for streams that break or leave it out."""

    def __init__(self) -> None:
        super().__init__()
        self._response: JsonObject = {}
        self._items: list[JsonObject] = []
        self._unfinished: JsonObject = {}

    def add(self, event: JsonObject) -> None:
        kind = event.get("type", "")
        if kind.endswith(".delta"):
            self.extend(self._unfinished, kind, event.get("delta"))
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
            self._unfinished = {}
        elif kind == "response.created":
            self._response = {"model": event.get("response", {}).get("model")}
        elif kind in _LAST_EVENTS:
            self._response = {"status": kind.removeprefix("response."), **event["response"]}
            self.closed = True

    def merged(self) -> JsonObject:
        items = self._items
        text = join_pieces(self._unfinished).get("response.output_text.delta")
        if text:
            content = [{"type": "output_text", "text": text}]
            items = [*items, {"type": "message", "role": "assistant", "content": content}]
        return {**self._response, "output": self._response.get("output") or items}
