"""Which of an agent's requests may be sent: those whose whole cost is in their own bytes and their cap.

Everything is allowed by name, since a provider's next feature may bill for something else.
"""

from collections.abc import Collection
from typing import Any

from ogive.providers.presets import ProtocolName
from ogive.providers.wire_format import Object

CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")

_COMMON = "model stream temperature top_p tools tool_choice metadata"
_OF_OPENAI = "parallel_tool_calls prompt_cache_key safety_identifier user top_logprobs stream_options"
_FIELDS = {
    "chat": f"""{_COMMON} {_OF_OPENAI} messages stop seed top_k min_p presence_penalty frequency_penalty
        logit_bias logprobs response_format reasoning reasoning_effort thinking verbosity""",
    "responses": f"{_COMMON} {_OF_OPENAI} input instructions include reasoning text client_metadata",
    "messages": f"""{_COMMON} messages system stop_sequences top_k thinking output_config output_format
        cache_control context_management""",
}
# These ask for nothing dearer when they hold these values, and then need not be sent.
_HARMLESS: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "store": (True, False),
    "background": (False,),
    "truncation": ("auto", "disabled"),
    "service_tier": ("auto", "default", "standard_only"),
}
_OWN_TOOLS = ("function", "custom", "namespace", "bash_", "text_editor_", "memory_")
_TEXTUAL = """
    message text input_text output_text refusal reasoning reasoning_text summary_text thinking
    redacted_thinking tool_use tool_result tool_reference function_call function_call_output custom_tool_call
    custom_tool_call_output tool_search_call tool_search_output additional_tools tool_addition tool_removal
    agent_message encrypted_content configuration_update
""".split()  # noqa: SIM905
_IMAGES = ("image", "image_url", "input_image")


class Refusal(Exception):
    """Its message completes "The request has ..."."""


def vetted(body: Object, protocol: ProtocolName, allowed: Collection[str] = ()) -> tuple[Object, int]:
    """The fields to send on, less any cap, and how many images they hold. Raises Refusal."""
    known = {*_FIELDS[protocol].split(), *allowed}
    kept = {}
    for name, value in body.items():
        if value is None or name in CAP_FIELDS:
            continue
        if name in known:
            kept[name] = value
        elif value not in _HARMLESS.get(name, ()):
            raise Refusal(f"the field {name!r}")
    _vet_tools(kept.get("tools"))
    for edit in kept.get("context_management", {}).get("edits", ()):
        if not edit["type"].startswith("clear_thinking"):
            raise Refusal(f"the context edit {edit['type']!r}")
    if (mode := kept.get("reasoning", {}).get("mode")) not in (None, "standard"):
        raise Refusal(f"the reasoning mode {mode!r}")
    _use_usual_cache(kept)
    history = kept["input" if protocol == "responses" else "messages"]
    return kept, _vet_content(history) + _vet_content(kept.get("system") or kept.get("instructions"))


def _vet_tools(tools: Any) -> None:
    for tool in tools or ():
        kind = tool.get("type") or "custom"
        if not (kind.startswith(_OWN_TOOLS) or (kind, tool.get("execution")) == ("tool_search", "client")):
            raise Refusal(f"the server-side tool {kind!r}")
        _use_usual_cache(tool)
        _vet_tools(tool.get("tools"))


def _vet_content(content: Any) -> int:
    """Messages, and the parts within them, however deep. It counts the images."""
    if content is None or isinstance(content, str):
        return 0
    images = 0
    for part in content:
        kind = part.get("type") or ("message" if "role" in part else "item_reference")
        if kind in _IMAGES and not _is_inline(part):
            raise Refusal("an image given by its address")
        if kind not in (*_TEXTUAL, *_IMAGES) or part.get("audio"):
            raise Refusal(f"content of the type {'audio' if part.get('audio') else kind!r}")
        _use_usual_cache(part)
        _vet_tools([part["tool"].get("definition", {})] if kind == "tool_addition" else part.get("tools"))
        images += (kind in _IMAGES) + _vet_content(part.get("content")) + _vet_content(part.get("output"))
    return images


def _is_inline(image: Object) -> bool:
    if image["type"] == "image":
        return bool(image["source"]["type"] == "base64")
    address = image.get("image_url") or ""
    address = address if isinstance(address, str) else address["url"]
    return address.startswith("data:image/") and not image.get("file_id")


def _use_usual_cache(holder: Object) -> None:
    """A longer life in the cache has a price of its own, which the tariff does not hold."""
    if control := holder.get("cache_control"):
        control.pop("ttl", None)
