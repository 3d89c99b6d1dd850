"""The server's side of the three protocols: reading a request, and writing a reply whole or as events."""

import json

from ogive.core.moves import ToolCall
from testkit.exchanges import Said

SIGNATURE = "c2lnbmVk"  # Stands for the opaque part of a reasoning block.


def _text(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def _pieces(text, count):
    size = max(-(-len(text) // count), 1)
    return [text[start : start + size] for start in range(0, len(text), size)]


class Chat:
    name = "chat"

    def read(self, body):
        history = [
            Said(
                message["role"],
                _text(message.get("content")),
                self._calls(message),
                message.get("tool_call_id", ""),
            )
            for message in body["messages"]
        ]
        tools = [tool["function"]["name"] for tool in body.get("tools", ())]
        return history, tools, body.get("max_completion_tokens") or body.get("max_tokens")

    def _calls(self, message):
        return tuple(ToolCall(call["id"], **call["function"]) for call in message.get("tool_calls", ()))

    def error(self, kind, message):
        return {"error": {"message": message, "type": kind, "code": kind}}

    def whole(self, answer):
        message = {"role": "assistant", "content": answer.text or None}
        if answer.reasoning:
            message["reasoning_content"] = answer.reasoning
        if answer.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in answer.calls
            ]
        words = {"stop": "tool_calls" if answer.calls else "stop", "refusal": "content_filter"}
        choice = {"index": 0, "message": message, "finish_reason": words.get(answer.finish, answer.finish)}
        body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": answer.model}
        if answer.upstream:
            body["provider"] = answer.upstream
        if answer.usage:
            body["usage"] = {
                "prompt_tokens": answer.input_tokens,
                "completion_tokens": answer.output_tokens,
                "total_tokens": answer.input_tokens + answer.output_tokens,
                "prompt_tokens_details": {
                    "cached_tokens": answer.cached_tokens,
                    "cache_write_tokens": answer.cache_write_tokens,
                },
                "completion_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
            }
        return {**body, "choices": [choice]}

    def events(self, answer, body):
        """The events that carry the content, and those that end the stream."""
        head = {**self.whole(answer), "object": "chat.completion.chunk"}
        (choice,), usage = head.pop("choices"), head.pop("usage", None)

        def chunk(finish=None, **delta):
            return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

        content = [chunk(role="assistant", content="")]
        content += [chunk(reasoning_content=piece) for piece in _pieces(answer.reasoning, answer.pieces)]
        content += [chunk(content=piece) for piece in _pieces(answer.text, answer.pieces)]
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
            content.append(chunk(tool_calls=[opening]))
            for piece in _pieces(call["function"]["arguments"], 2):
                content.append(chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}]))
        ending = [chunk(choice["finish_reason"])]
        if usage and body.get("stream_options", {}).get("include_usage"):
            ending.append({**head, "choices": [], "usage": usage})
        return content, [*ending, "[DONE]"]

    def stream_error(self):
        return self.error("server_error", "Overloaded")


class Responses:
    name = "responses"

    def read(self, body):
        items = body["input"]
        history = [Said("system", body["instructions"])] if body.get("instructions") else []
        for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
            if item.get("type") in ("function_call_output", "custom_tool_call_output"):
                history.append(Said("tool", _text(item["output"]), call_id=item["call_id"]))
            elif item.get("role", "assistant") != "assistant":
                history.append(Said(item["role"], _text(item.get("content"))))
            else:
                if not history or history[-1].role != "assistant":
                    history.append(Said("assistant"))
                if item.get("type") == "function_call":
                    history[-1].calls += (ToolCall(item["call_id"], item["name"], item["arguments"]),)
                elif "role" in item:
                    history[-1].text += _text(item["content"])
        tools = [tool.get("name", tool["type"]) for tool in body.get("tools", ())]
        return history, tools, body.get("max_output_tokens")

    def error(self, kind, message):
        return {"error": {"message": message, "type": kind, "code": kind}}

    def whole(self, answer):
        reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(
            answer.finish, answer.finish
        )
        status = {"stop": "completed", None: "in_progress"}.get(answer.finish, "incomplete")
        usage = {
            "input_tokens": answer.input_tokens,
            "output_tokens": answer.output_tokens,
            "total_tokens": answer.input_tokens + answer.output_tokens,
            "input_tokens_details": {
                "cached_tokens": answer.cached_tokens,
                "cache_write_tokens": answer.cache_write_tokens,
            },
            "output_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
        }
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": answer.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": reason} if status == "incomplete" else None,
            "output": list(self._items(answer)),
            "usage": usage if answer.usage else None,
        }

    def _items(self, answer):
        if answer.reasoning:
            summary = [{"type": "summary_text", "text": answer.reasoning}]
            yield {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE}
        if answer.text:
            content = [{"type": "output_text", "text": answer.text, "annotations": []}]
            yield {
                "type": "message",
                "id": "msg_1",
                "role": "assistant",
                "status": "completed",
                "content": content,
            }
        for index, call in enumerate(answer.calls):
            names = {"id": f"fc_{index}", "call_id": call.id, "name": call.name, "status": "completed"}
            if answer.freeform:
                yield {"type": "custom_tool_call", **names, "input": call.arguments}
            else:
                yield {"type": "function_call", **names, "arguments": call.arguments}

    def events(self, answer, body):
        whole = self.whole(answer)
        opening = {**whole, "status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
        content = [{"type": "response.created", "response": opening}]
        for index, item in enumerate(whole["output"]):
            empty = {**item, "content": []} if item["type"] == "message" else item
            content.append({"type": "response.output_item.added", "output_index": index, "item": empty})
            if item["type"] == "message":
                where = {"item_id": item["id"], "output_index": index, "content_index": 0}
                for piece in _pieces(answer.text, answer.pieces):
                    content.append({"type": "response.output_text.delta", **where, "delta": piece})
            content.append({"type": "response.output_item.done", "output_index": index, "item": item})
        return content, [{"type": f"response.{whole['status']}", "response": whole}]

    def stream_error(self):
        return {"type": "error", "code": "server_error", "message": "Overloaded"}


class Messages:
    name = "messages"

    def read(self, body):
        history = [Said("system", _text(body["system"]))] if body.get("system") else []
        for message in body["messages"]:
            blocks = [] if isinstance(message["content"], str) else message["content"]
            results = [block for block in blocks if block["type"] == "tool_result"]
            history += [Said("tool", _text(r.get("content")), call_id=r["tool_use_id"]) for r in results]
            uses = [block for block in blocks if block["type"] == "tool_use"]
            calls = tuple(ToolCall(use["id"], use["name"], json.dumps(use["input"])) for use in uses)
            if (text := _text(message["content"])) or not results:
                history.append(Said(message["role"], text, calls))
        return history, [tool["name"] for tool in body.get("tools", ())], body.get("max_tokens")

    def error(self, kind, message):
        return {"type": "error", "error": {"type": kind, "message": message}}

    def whole(self, answer, read_arguments=json.loads):
        blocks = []
        if answer.reasoning:
            blocks.append({"type": "thinking", "thinking": answer.reasoning, "signature": SIGNATURE})
        if answer.text:
            blocks.append({"type": "text", "text": answer.text})
        for call in answer.calls:
            blocks.append(
                {
                    "type": "tool_use",
                    "id": call.id,
                    "name": call.name,
                    "input": read_arguments(call.arguments),
                }
            )
        words = {"stop": "tool_use" if answer.calls else "end_turn", "length": "max_tokens"}
        # Claude Code takes replies with one id for parts of one reply.
        name = f"msg_{answer.calls[0].id if answer.calls else 1}"
        body = {"id": name, "type": "message", "role": "assistant", "model": answer.model}
        if answer.usage:
            body["usage"] = {
                "input_tokens": answer.input_tokens - answer.cached_tokens - answer.cache_write_tokens,
                "cache_read_input_tokens": answer.cached_tokens,
                "cache_creation_input_tokens": answer.cache_write_tokens,
                "output_tokens": answer.output_tokens,
                "output_tokens_details": {"thinking_tokens": answer.reasoning_tokens},
            }
        return {**body, "content": blocks, "stop_reason": words.get(answer.finish, answer.finish)}

    def events(self, answer, body):
        whole = self.whole(answer, read_arguments=str)
        opening = {**whole, "content": [], "stop_reason": None}
        closing = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}}
        if usage := whole.get("usage"):
            opening["usage"] = {**usage, "output_tokens": 1, "output_tokens_details": None}
            closing["usage"] = {name: usage[name] for name in ("output_tokens", "output_tokens_details")}
        content = [{"type": "message_start", "message": opening}]
        for index, block in enumerate(whole["content"]):
            empty, deltas = self._split(block, answer.pieces)
            content.append({"type": "content_block_start", "index": index, "content_block": empty})
            content += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            content.append({"type": "content_block_stop", "index": index})
        return content, [closing, {"type": "message_stop"}]

    def _split(self, block, count):
        kind = block["type"]
        if kind == "tool_use":
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in _pieces(block["input"], 2)]
            return {**block, "input": {}}, deltas
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in _pieces(block[kind], count)]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return {name: kind if name == "type" else "" for name in block}, deltas

    def stream_error(self):
        return self.error("overloaded_error", "Overloaded")


DIALECTS = {"completions": Chat(), "responses": Responses(), "messages": Messages()}
