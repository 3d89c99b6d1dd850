"""OpenAI's Responses API."""

from hashlib import sha256

from ogive.core.moves import Finish, Move, ToolCall, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions, encode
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

_ENDINGS = {
    "completed": Finish.COMPLETE,
    "max_output_tokens": Finish.TRUNCATED,
    "content_filter": Finish.REFUSED,
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Wire):
    endings = _ENDINGS
    settings = ("max_tokens", "temperature", "reasoning_effort")

    def body(self, conversation: Conversation, options: RequestOptions) -> Object:
        items = [{"role": "user", "content": conversation.prompt}]
        items += [item for exchange in conversation.history for item in self.replay(exchange)]
        body = {
            "model": options.model,
            "input": items,
            options.cap_field: conversation.cap,
            "stream": True,
            "store": False,
            "temperature": options.sampling.temperature,
            "reasoning": {"effort": options.sampling.reasoning_effort}
            if options.sampling.reasoning_effort
            else None,
            # Strict tools would have the server repair calls, which is not what other models get.
            "tools": [{"type": "function", **vars(tool), "strict": False} for tool in conversation.tools]
            or None,
        }
        if conversation.multi_turn:
            body["prompt_cache_key"] = sha256(encode(conversation.prompt)).hexdigest()[:32]
            if not options.model.startswith(("gpt-3", "gpt-4")):  # These have no reasoning to include.
                body["include"] = ["reasoning.encrypted_content"]
        return without_none(body)

    def replay(self, exchange: Exchange) -> list[Object]:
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
        for call, text in exchange.answered():
            items.append({"type": "function_call_output", "call_id": call.id, "output": text})
        return [*items, *([{"role": "user", "content": exchange.told}] if exchange.told else [])]

    def merger(self) -> Merger:
        return _ResponsesMerger()

    def read(self, body: Object) -> Reading:
        output = body["output"]
        messages = [item.get("content") or [] for item in output if item.get("type") == "message"]
        thoughts = [
            item.get("content") or item.get("summary") or []
            for item in output
            if item.get("type") == "reasoning"
        ]
        calls = tuple(
            ToolCall(
                text_of(item.get("call_id")),
                text_of(item.get("name")),
                arguments_of(item.get("arguments") or item.get("input")),
            )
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
        return Reading(
            move, ending, any(part.get("type") == "refusal" for parts in messages for part in parts)
        )

    def usage(self, body: Object) -> Usage:
        return openai_usage(body.get("usage"), "input_tokens", "output_tokens")


def _call_item(call: ToolCall) -> Object:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _part_text(part: Object) -> str:
    return text_of(part.get("text") or part.get("refusal"))


class _ResponsesMerger(Merger):
    """The last event repeats the whole reply. The rest are kept for streams that break or leave it out."""

    def __init__(self) -> None:
        super().__init__()
        self._response: Object = {}
        self._items: list[Object] = []
        self._unfinished: Object = {}

    def add(self, event: Object) -> None:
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

    def merged(self) -> Object:
        items = self._items
        if text := joined(self._unfinished).get("response.output_text.delta"):
            content = [{"type": "output_text", "text": text}]
            items = [*items, {"type": "message", "role": "assistant", "content": content}]
        return {**self._response, "output": self._response.get("output") or items}
