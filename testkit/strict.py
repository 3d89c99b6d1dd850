"""Strict modes of the scripted server. Each rejects what its provider is documented or reported to reject.

with Server(script, strict=Vllm(context=32_768)) as server: ...
"""

import json
import re
from dataclasses import dataclass, field, replace

from testkit.dialects import DIALECTS
from testkit.exchanges import Failure, Raw

_CHAT = DIALECTS["completions"]


def _invalid(message, status=400):
    return Failure(status, message, "invalid_request_error")


def _tokens(asked):
    return asked.size // 4


def _assistant_messages(asked):
    return [message for message in asked.body["messages"] if message["role"] == "assistant"]


def _chat_stream(answer, asked, deltas):
    """The answer's stream, with these deltas before its own."""
    content, ending = _CHAT.events(answer, asked.body)
    return Raw([*({"choices": [{"delta": delta}]} for delta in deltas), *content, *ending])


class Lenient:
    """Takes every request."""

    def serves(self, path):
        return path in ("/v1/chat/completions", "/v1/responses", "/v1/messages")

    def pages(self):
        """What it answers to GET, by path."""
        return {}

    def rejection(self, asked):
        return None

    def reply(self, answer, asked):
        """The script's answer, as this provider would pass it on."""
        return answer


@dataclass
class Vllm(Lenient):
    context: int = 32_768
    wording: str = "2026"  # Or "2025", "2024" or "sglang".
    tool_parser: bool = True

    def pages(self):
        return {"/v1/models": {"data": [{"id": "scripted", "max_model_len": self.context}]}}

    def rejection(self, asked):
        size, cap, context = _tokens(asked), asked.cap, self.context
        if size + cap <= context:
            return None
        if self.wording == "2026" and cap > context:
            return _invalid(f"max_tokens={cap} cannot be greater than max_model_len={context}.")
        limit = f"This model's maximum context length is {context} tokens"
        messages = {
            "2026": f"{limit}. However, you requested {cap} output tokens and your prompt contains at least "
            f"{context - cap + 1} input tokens, for a total of at least {context + 1} tokens.",
            "2025": f"'max_tokens' is too large: {cap}. {limit} and your request has {size} input tokens.",
            "2024": f"{limit}. However, you requested {size + cap} tokens "
            f"({size} in the messages, {cap} in the completion).",
            "sglang": f"Requested token count exceeds the model's maximum context length of {context} "
            f"tokens. You requested a total of {size + cap} tokens: {size} tokens from the input messages "
            f"and {cap} tokens for the completion.",
        }
        return _invalid(messages[self.wording])

    def reply(self, answer, asked):
        if self.tool_parser or not answer.calls:
            return answer
        calls = [{"name": call.name, "arguments": json.loads(call.arguments)} for call in answer.calls]
        text = "".join(f"<tool_call>\n{json.dumps(call)}\n</tool_call>" for call in calls)
        return replace(answer, text=answer.text + text, calls=())


@dataclass
class LlamaCpp(Lenient):
    context: int = 4096

    def pages(self):
        return {"/props": {"default_generation_settings": {"n_ctx": self.context}}}

    def rejection(self, asked):
        if _tokens(asked) < self.context:
            return None
        message = (
            f"request ({_tokens(asked)} tokens) exceeds the available context size ({self.context} tokens)"
        )
        return Failure(400, message, "exceed_context_size_error")

    def reply(self, answer, asked):
        room = self.context - answer.input_tokens
        return replace(answer, output_tokens=room, finish="length") if answer.output_tokens > room else answer


@dataclass
class Ollama(Lenient):
    """Drops the oldest messages that do not fit, and says nothing."""

    context: int = 4096
    dropped: list = field(default_factory=list)  # How many messages, for each reply.

    def pages(self):
        return {"/api/ps": {"models": [{"name": "scripted:latest", "context_length": self.context}]}}

    def reply(self, answer, asked):
        sizes = [len(json.dumps(message)) // 4 for message in asked.body["messages"]]
        while len(sizes) > 1 and sum(sizes) > self.context:
            del sizes[0]
        self.dropped.append(len(asked.body["messages"]) - len(sizes))
        return replace(answer, input_tokens=min(sum(sizes), self.context))


@dataclass
class Groq(Lenient):
    tokens_per_minute: int = 8000

    def rejection(self, asked):
        requested = _tokens(asked) + asked.cap
        if requested <= self.tokens_per_minute:
            return None
        limit = f"tokens per minute (TPM): Limit {self.tokens_per_minute}, Requested {requested}"
        return Failure(413, f"Request too large for model `m` on {limit}.", "rate_limit_exceeded")


@dataclass
class OpenRouter(Lenient):
    hosts: dict = field(default_factory=lambda: {"Small": 4096, "Large": 200_000})  # Cheapest first.

    def _host(self, asked):
        allowed = asked.body.get("provider", {}).get("only", self.hosts)
        return next((host for host, cap in self.hosts.items() if host in allowed and asked.cap <= cap), None)

    def rejection(self, asked):
        required = asked.body.get("provider", {}).get("require_parameters")
        if (required and "max_completion_tokens" in asked.body) or not self._host(asked):
            return Failure(404, "No endpoints found that can handle the requested parameters.")
        return None

    def reply(self, answer, asked):
        return replace(answer, upstream=self._host(asked))


class DeepSeek(Lenient):
    def rejection(self, asked):
        if any(
            "tool_calls" in each and "reasoning_content" not in each for each in _assistant_messages(asked)
        ):
            return _invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
        return None

    def reply(self, answer, asked):
        return _chat_stream(answer, asked, [{"reasoning_content": ""}])


class Mistral(Lenient):
    def rejection(self, asked):
        known = {"role", "content", "tool_calls", "prefix"}
        if any(set(message) - known for message in _assistant_messages(asked)):
            return _invalid("Extra inputs are not permitted", 422)
        return None

    def reply(self, answer, asked):
        parts = [{"type": "thinking", "thinking": [{"type": "text", "text": c}]} for c in answer.reasoning]
        return _chat_stream(replace(answer, reasoning=""), asked, [{"content": [part]} for part in parts])


class Gemini(Lenient):
    def rejection(self, asked):
        for tool in asked.body.get("tools", ()):
            for name, schema in tool["function"]["parameters"]["properties"].items():
                if schema.get("type") == "object" and not schema.get("properties"):
                    return _invalid(f"properties[{name}].properties: should be non-empty for OBJECT type")
        calls = [call for each in _assistant_messages(asked) for call in each.get("tool_calls", ())[:1]]
        if any("extra_content" not in call for call in calls):
            return _invalid("Function call is missing a thought_signature in functionCall parts.")
        return None

    def reply(self, answer, asked):
        words = {"refusal": "content_filter: PROHIBITED_CONTENT"}
        content, ending = _CHAT.events(
            replace(answer, finish=words.get(answer.finish, answer.finish)), asked.body
        )
        for event in content:
            for call in event["choices"][0]["delta"].get("tool_calls", ()):
                call["extra_content"] = {"google": {"thought_signature": "c2ln"}}
        return Raw(content + ending)


class Anthropic(Lenient):
    def rejection(self, asked):
        thinking = asked.body.get("thinking")
        if not thinking:
            return None
        accepted = {
            "claude-haiku-4-5": ("enabled", "disabled"),
            "claude-opus-4-5": ("enabled", "disabled"),
            "claude-sonnet-5": ("adaptive", "disabled"),
            "claude-sonnet-5-5": ("adaptive", "between_tools"),
            "claude-opus-5-5": ("adaptive",),
        }[re.sub(r"-\d{8}$", "", asked.body["model"])]
        if thinking["type"] not in accepted:
            return _invalid(f'"thinking.type.{thinking["type"]}" is not supported for this model.')
        if thinking["type"] == "enabled" and not 1024 <= thinking["budget_tokens"] < asked.cap:
            return _invalid("`max_tokens` must be greater than `thinking.budget_tokens`.")
        return None


class Azure(Lenient):
    def serves(self, path):
        return bool(re.fullmatch("/openai/(v1|deployments/[^/]+)/chat/completions", path))

    def rejection(self, asked):
        if "/deployments/" in asked.path and "api-version" not in asked.query:
            return Failure(404, "Resource not found")
        if not {"api-key", "authorization"} & set(asked.headers):
            return Failure(401, "Access denied due to missing subscription key.")
        if "max_tokens" in asked.body:
            return _invalid("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return None
