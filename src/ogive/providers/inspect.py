"""Conversations, replies and errors as Inspect's model layer has them. This needs the extra `inspect`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentReasoning,
    ContentText,
    Model,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams

from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Json, Tool
from ogive.core.player import Reply
from ogive.core.text import clip, printable
from ogive.providers.conversation import Conversation, Exchange
from ogive.providers.endpoint import Endpoint, header_secrets
from ogive.providers.faults import causes_of, classify
from ogive.providers.model_failures import ModelFailure, Reason
from ogive.providers.presets import PRESETS
from ogive.providers.redaction import Redactor
from ogive.providers.response_reader import ResponseReader

# Inspect's providers that have a list price, each with its name in genai-prices.
_PRICED_AS = {
    **{name: name for name in ("anthropic", "deepseek", "fireworks", "google", "groq", "mistral")},
    **{name: name for name in ("openai", "openrouter", "perplexity", "together")},
    "azureai": "azure",
    "bedrock": "aws",
    "grok": "x-ai",
    "moonshot": "moonshotai",
}
_SECRET_VARIABLE = re.compile("(_API_KEY|_TOKEN|_SECRET_ACCESS_KEY)$")
_CUT_BY_LENGTH = ("max_tokens", "model_length")
_BROKEN_ARGUMENTS = re.compile(r"arguments:\n\n(.*)\n\nError details", re.DOTALL)


def endpoint_of(model: Model, headers: Mapping[str, str]) -> Endpoint:
    """An endpoint for prices, messages and redaction alone. Inspect does the sending."""
    provider = str(model).partition("/")[0]
    keys = {name: value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    secrets = [model.api.api_key or "", *keys.values(), *header_secrets(headers, public=str(model))]
    preset = replace(
        PRESETS["compatible"],
        name=_PRICED_AS.get(provider, provider),
        cap_field="max_completion_tokens",
        cache_read_share=PRESETS.get(provider, PRESETS["compatible"]).cache_read_share,
        cache_write_share=PRESETS["anthropic"].cache_write_share,
    )
    if model.api.base_url:
        endpoint = Endpoint.of(preset, model.api.base_url, secrets)
    else:
        endpoint = Endpoint(preset, "", f"{provider}'s default address", None, {}, {}, Redactor(secrets))
    variable = next((name for name, key in keys.items() if key == model.api.api_key), "the environment")
    hosted = replace(preset, key_required=provider in _PRICED_AS)
    return replace(endpoint, preset=hosted, key_variable=variable)


def tool_of(tool: Tool) -> ToolInfo:
    parameters = ToolParams.model_validate(tool.parameters)
    return ToolInfo(name=tool.name, description=tool.description, parameters=parameters)


def messages_of(conversation: Conversation, system: str | None) -> list[ChatMessage]:
    past = (message for exchange in conversation.history for message in exchange_messages(exchange))
    opening = [ChatMessageSystem(content=system)] if system else []
    return [*opening, ChatMessageUser(content=conversation.prompt), *past]


def exchange_messages(exchange: Exchange) -> Iterator[ChatMessage]:
    """The messages for a past move, with its reasoning as Inspect gave it, and for its results."""
    assistant = ChatMessageAssistant.model_validate(exchange.echo.get("inspect", {"content": exchange.text}))
    calls = [ToolCall(call.id, call.name, json.loads(call.arguments)) for call in exchange.calls]
    yield assistant.model_copy(update={"tool_calls": calls or None})
    for call, result in exchange.calls_with_results():
        yield ChatMessageTool(content=result, tool_call_id=call.id, function=call.name)
    if exchange.user_text:
        yield ChatMessageUser(content=exchange.user_text)


def reply_of(output: ModelOutput, endpoint: Endpoint, conversation: Conversation) -> Reply:
    """Inspect's output, read as a chat completion so that one reader checks every ending. Raises Fault."""
    _raise_if_error(output, endpoint)
    reader = ResponseReader(endpoint, conversation.cap)
    reader.feed(json.dumps(_completion(output)).encode())
    reply = reader.reply()
    echo = None
    if conversation.multi_turn:
        message = output.message.model_dump(exclude={"tool_calls"}, exclude_none=True)
        echo = {"inspect": json.loads(endpoint.redactor.reply(json.dumps(message, default=str)))}
    return replace(reply, move=replace(reply.move, echo=echo))


def fault_of(error: BaseException, model: Model, endpoint: Endpoint) -> Fault:
    """The fault for an error of Inspect's, which wraps that of the library that sent the request."""
    causes = list(causes_of(error))
    for cause in reversed(causes):
        http_error = _http_error(cause)
        if http_error:
            return classify(endpoint, *http_error)
    text = " ".join(endpoint.redactor.error(f"{type(causes[-1]).__name__}: {causes[-1]}").split())
    retryable = any(model.should_retry(cause) for cause in causes)
    return Fault(clip(printable(text), 600), FaultKind.TRANSIENT if retryable else FaultKind.REJECTED)


def _raise_if_error(output: ModelOutput, endpoint: Endpoint) -> None:
    """Raise a Fault for a refused request that Inspect presents as a reply, with the error as its text."""
    if output.empty:
        raise Fault("The server answered with no reply in its body.", FaultKind.TRANSIENT)
    unanswered = output.usage is None and output.response_id is None
    if output.error or (unanswered and output.stop_reason in (*_CUT_BY_LENGTH, "content_filter")):
        text = endpoint.redactor.error(output.error or output.completion)
        if output.stop_reason == "content_filter":
            raise ModelFailure(Reason.REFUSAL, Fault(text, raw=text))
        kind = FaultKind.OVERFLOW if output.stop_reason in _CUT_BY_LENGTH else FaultKind.REJECTED
        raise Fault(f"The server reported an error: {clip(printable(text), 600)}", kind, raw=text)


def _completion(output: ModelOutput) -> Json:
    assistant, details = output.message, output.choices[0].stop_details
    thoughts = []
    ending = "length" if output.stop_reason in _CUT_BY_LENGTH else output.stop_reason
    if details and details.type == "refusal":
        ending = "content_filter"
    for part in assistant.content_list:
        if isinstance(part, ContentReasoning):
            thoughts.append(part.summary if part.redacted else part.reasoning)
        elif isinstance(part, ContentText) and part.refusal:
            ending = "content_filter"
    message = {
        "content": assistant.text,
        "reasoning_content": "\n".join(thought for thought in thoughts if thought),
        "tool_calls": [_call(call) for call in assistant.tool_calls or ()],
    }
    return {
        "model": output.model,
        "choices": [{"message": message, "finish_reason": ending}],
        "usage": output.usage and _usage(output.usage),
    }


def _call(call: ToolCall) -> Json:
    """A call with any broken arguments restored. Inspect empties them, and the family must see them."""
    arguments = json.dumps(call.arguments, ensure_ascii=False, default=str)
    if call.parse_error:
        found = _BROKEN_ARGUMENTS.search(call.parse_error)
        arguments = found[1] if found else call.parse_error
    return {"id": call.id, "function": {"name": call.function, "arguments": arguments}}


def _usage(usage: ModelUsage) -> Json:
    cached, written = usage.input_tokens_cache_read, usage.input_tokens_cache_write
    return {
        "prompt_tokens": usage.input_tokens + (cached or 0) + (written or 0),
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total_tokens,
        "prompt_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
    }


def _http_error(error: Any) -> tuple[int, Mapping[str, str], str] | None:
    """The status, headers and body, from wherever each library keeps them."""
    response = getattr(error, "response", None)
    amazon = response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
    statuses = getattr(error, "status_code", None), getattr(error, "code", None), amazon.get("HTTPStatusCode")
    status = next((each for each in statuses if isinstance(each, int) and 200 <= each < 600), None)
    if status is None:
        return None
    body = getattr(error, "body", None)
    text = json.dumps(body, default=str) if isinstance(body, dict) else str(error)
    return status, getattr(response, "headers", {}), text
