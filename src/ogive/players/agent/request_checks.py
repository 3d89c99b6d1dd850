"""Which of an agent's requests may be sent: those whose whole cost is in their own bytes and their cap.

Everything is allowed by name, since a provider's next feature may bill for something else.
"""

from collections.abc import Collection
from typing import Any

from ogive.providers.json_fields import JsonObject
from ogive.providers.presets import ProtocolName

CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")

_COMMON = "model stream temperature top_p tools tool_choice metadata"
_OPENAI = "parallel_tool_calls prompt_cache_key safety_identifier user top_logprobs stream_options"
_FIELDS = {
    "chat": f"""{_COMMON} {_OPENAI} messages stop seed top_k min_p presence_penalty frequency_penalty
        logit_bias logprobs response_format reasoning reasoning_effort thinking verbosity""",
    "responses": f"{_COMMON} {_OPENAI} input instructions include reasoning text client_metadata",
    "messages": f"""{_COMMON} messages system stop_sequences top_k thinking output_config output_format
        cache_control context_management""",
}
# These ask for nothing costlier when they hold these values, and then need not be sent.
_HARMLESS: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "store": (True, False),
    "background": (False,),
    "truncation": ("auto", "disabled"),
    "service_tier": ("auto", "default", "standard_only"),
}
_CLIENT_TOOLS = ("function", "custom", "namespace", "bash_", "text_editor_", "memory_")
_TEXTUAL = """
    message text input_text output_text refusal reasoning reasoning_text summary_text thinking
    redacted_thinking tool_use tool_result tool_reference function_call function_call_output custom_tool_call
    custom_tool_call_output tool_search_call tool_search_output additional_tools tool_addition tool_removal
    agent_message encrypted_content configuration_update
""".split()  # noqa: SIM905
_IMAGES = ("image", "image_url", "input_image")


class RequestRefused(Exception):
    """A request whose cost has no bound. The message completes "The request has ..."."""


def check_body(
    body: JsonObject, protocol: ProtocolName, allowed: Collection[str] = ()
) -> tuple[JsonObject, int]:
    """The fields to send on, without any cap, and how many images they hold. Raises RequestRefused."""
    known = {*_FIELDS[protocol].split(), *allowed}
    kept = {}
    for name, value in body.items():
        if value is None or name in CAP_FIELDS:
            continue
        if name in known:
            kept[name] = value
        elif value not in _HARMLESS.get(name, ()):
            raise RequestRefused(f"the field {name!r}")
    _check_tools(kept.get("tools"))
    for edit in kept.get("context_management", {}).get("edits", ()):
        if not edit["type"].startswith("clear_thinking"):
            raise RequestRefused(f"the context edit {edit['type']!r}")
    mode = kept.get("reasoning", {}).get("mode")
    if mode not in (None, "standard"):
        raise RequestRefused(f"the reasoning mode {mode!r}")
    _drop_cache_ttl(kept)
    history = kept["input" if protocol == "responses" else "messages"]
    return kept, _check_content(history) + _check_content(kept.get("system") or kept.get("instructions"))


def _check_tools(tools: Any) -> None:
    for tool in tools or ():
        kind = tool.get("type") or "custom"
        if not (kind.startswith(_CLIENT_TOOLS) or (kind, tool.get("execution")) == ("tool_search", "client")):
            raise RequestRefused(f"the server-side tool {kind!r}")
        _drop_cache_ttl(tool)
        _check_tools(tool.get("tools"))


def _check_content(content: Any) -> int:
    """Check messages and their parts, however deep. Returns the number of images."""
    if content is None or isinstance(content, str):
        return 0
    images = 0
    for part in content:
        kind = part.get("type") or ("message" if "role" in part else "item_reference")
        if kind in _IMAGES:
            if not _is_inline(part):
                raise RequestRefused("an image given by its address")
            images += 1
        if part.get("audio"):
            kind = "audio"
        if kind not in (*_TEXTUAL, *_IMAGES):
            raise RequestRefused(f"content of the type {kind!r}")
        _drop_cache_ttl(part)
        if kind == "tool_addition":
            _check_tools([part["tool"].get("definition", {})])
        else:
            _check_tools(part.get("tools"))
        images += _check_content(part.get("content")) + _check_content(part.get("output"))
    return images


def _is_inline(image: JsonObject) -> bool:
    if image["type"] == "image":
        return bool(image["source"]["type"] == "base64")
    address = image.get("image_url") or ""
    if not isinstance(address, str):
        address = address["url"]
    return address.startswith("data:image/") and not image.get("file_id")


def _drop_cache_ttl(holder: JsonObject) -> None:
    """Remove a request for longer caching, which has a price that ogive does not know."""
    if holder.get("cache_control"):
        holder["cache_control"].pop("ttl", None)
