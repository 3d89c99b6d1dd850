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
from ogive.providers.endpoint import Endpoint
from ogive.providers.faults import causes_of, classify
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


def endpoint_of(model: Model) -> Endpoint:
    """For prices, messages and redaction. Inspect does the sending."""
    provider = str(model).partition("/")[0]
    keys = {name: value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    secrets = [model.api.api_key or "", *keys.values()]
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
        endpoint = Endpoint(preset, "", f"{provider}'s default address", None, None, {}, Redactor(secrets))
    variable = next((name for name, key in keys.items() if key == model.api.api_key), "the environment")
    hosted = replace(preset, key_required=provider in _PRICED_AS)
    return replace(endpoint, preset=hosted, key_variable=variable)


def tool_of(tool: Tool) -> ToolInfo:
    parameters = ToolParams.model_validate(tool.parameters)
    return ToolInfo(name=tool.name, description=tool.description, parameters=parameters)


def messages_of(talk: Conversation) -> list[ChatMessage]:
    past = (message for exchange in talk.history for message in exchange_messages(exchange))
    return [ChatMessageUser(content=talk.prompt), *past]


def exchange_messages(exchange: Exchange) -> Iterator[ChatMessage]:
    """A past move, with its reasoning as Inspect gave it, and what it was told."""
    said = ChatMessageAssistant.model_validate(exchange.echo.get("inspect", {"content": exchange.text}))
    calls = [ToolCall(call.id, call.name, json.loads(call.arguments)) for call in exchange.calls]
    yield said.model_copy(update={"tool_calls": calls or None})
    for call, result in exchange.answered():
        yield ChatMessageTool(content=result, tool_call_id=call.id, function=call.name)
    if exchange.told:
        yield ChatMessageUser(content=exchange.told)


def reply_of(output: ModelOutput, endpoint: Endpoint, talk: Conversation) -> Reply:
    """Recast as a chat completion, so that one reader judges every ending and count. Raises Fault."""
    _refuse_error(output, endpoint)
    reader = ResponseReader(endpoint, talk.cap)
    reader.feed(json.dumps(_completion(output)).encode())
    reply = reader.reply()
    said = output.message.model_dump(exclude={"tool_calls"}, exclude_none=True)
    echo = {"inspect": json.loads(endpoint.redactor.reply(json.dumps(said, default=str)))}
    return replace(reply, move=replace(reply.move, echo=echo if talk.multi_turn else None))


def fault_of(error: BaseException, model: Model, endpoint: Endpoint) -> Fault:
    """Inspect wraps the error of whichever library it sent the request with."""
    causes = list(causes_of(error))
    for cause in reversed(causes):
        if answer := _http_answer(cause):
            return classify(endpoint, *answer)
    words = " ".join(endpoint.redactor.error(f"{type(causes[-1]).__name__}: {causes[-1]}").split())
    passing = any(model.should_retry(cause) for cause in causes)
    return Fault(clip(printable(words), 600), FaultKind.TRANSIENT if passing else FaultKind.REJECTED)


def _refuse_error(output: ModelOutput, endpoint: Endpoint) -> None:
    """Inspect presents some refused requests as replies, with the server's error for their text."""
    if output.empty:
        raise Fault("The server answered with no reply in its body.", FaultKind.TRANSIENT)
    unanswered = output.usage is None and output.response_id is None
    if output.error or (unanswered and output.stop_reason in (*_CUT_BY_LENGTH, "content_filter")):
        words = endpoint.redactor.error(output.error or output.completion)
        kind = FaultKind.OVERFLOW if output.stop_reason in _CUT_BY_LENGTH else FaultKind.REJECTED
        raise Fault(f"The server reported an error: {clip(printable(words), 600)}", kind, raw=words)


def _completion(output: ModelOutput) -> Json:
    said, details = output.message, output.choices[0].stop_details
    parts = said.content_list
    thoughts = (p.summary if p.redacted else p.reasoning for p in parts if isinstance(p, ContentReasoning))
    refused = (details and details.type == "refusal") or any(
        isinstance(part, ContentText) and part.refusal for part in parts
    )
    ending = "length" if output.stop_reason in _CUT_BY_LENGTH else output.stop_reason
    message = {
        "content": said.text,
        "reasoning_content": "\n".join(filter(None, thoughts)),
        "tool_calls": [_call(call) for call in said.tool_calls or ()],
    }
    return {
        "model": output.model,
        "choices": [{"message": message, "finish_reason": "content_filter" if refused else ending}],
        "usage": output.usage and _usage(output.usage),
    }


def _call(call: ToolCall) -> Json:
    """Inspect empties arguments that are not JSON. The family must see that they were broken."""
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


def _http_answer(error: Any) -> tuple[int, Mapping[str, str], str] | None:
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
