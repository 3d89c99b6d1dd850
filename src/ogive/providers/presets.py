"""The providers that a player can name, and how they differ."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ogive.core.settings import DEFAULT_MAX_TOKENS

ProtocolName: TypeAlias = Literal["chat", "responses", "messages"]


@dataclass(frozen=True)
class Preset:
    name: str
    protocol: ProtocolName
    base_url: str | None  # None where the user must give one.
    key_variables: tuple[str, ...]  # The first that is set is used.
    key_required: bool = True
    url_variable: str | None = None  # Where the maker's own SDK looks for another address.
    cap_field: str = "max_tokens"
    router: bool = False  # Whether it passes requests on to one of several hosts.
    # What cached tokens cost, as shares of an input price that the user gave.
    cache_read_share: float = 1.0
    cache_write_share: float = 1.0


PRESETS: Mapping[str, Preset] = {
    preset.name: preset
    for preset in (
        Preset(
            "openai",
            "responses",
            "https://api.openai.com/v1",
            ("OPENAI_API_KEY",),
            url_variable="OPENAI_BASE_URL",
            cap_field="max_output_tokens",
            cache_write_share=1.25,
        ),
        Preset(
            "anthropic",
            "messages",
            "https://api.anthropic.com",
            ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
            url_variable="ANTHROPIC_BASE_URL",
            cache_read_share=0.1,
            cache_write_share=1.25,
        ),
        Preset(
            "google",
            "chat",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ),
        Preset(
            "openrouter",
            "chat",
            "https://openrouter.ai/api/v1",
            ("OPENROUTER_API_KEY",),
            cap_field="max_completion_tokens",
            router=True,
            cache_write_share=1.25,
        ),
        Preset("deepseek", "chat", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",)),
        Preset("ollama", "chat", "http://localhost:11434/v1", ("OLLAMA_API_KEY",), key_required=False),
        Preset("compatible", "chat", None, ("COMPATIBLE_API_KEY",), key_required=False),
    )
}

# Models that cannot write as much as the default cap. The first match counts.
_MAX_OUTPUT = (
    (r"gpt-3\.5|gpt-4($|-)|gpt-4o-2024-05-13", 4_096),
    (r"(chat)?gpt-4o|gpt-4\.5|gpt-5(\.\d)?-chat|gpt-audio", 16_384),
    (r"claude-3-(haiku|sonnet|opus)", 4_096),
    (r"claude-3[-.]5-|gemini-(1\.5|2\.0)-", 8_192),
)


def default_cap(model: str) -> int:
    """The default token cap, or the model's maximum where that is known to be lower."""
    name = model.lower().rpartition("/")[2].removeprefix("ft:")
    return next((limit for pattern, limit in _MAX_OUTPUT if re.match(pattern, name)), DEFAULT_MAX_TOKENS)
