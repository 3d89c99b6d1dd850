"""The providers that a player can name, and how they differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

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
            router=True,
            cache_write_share=1.25,
        ),
        Preset(
            "azure",
            "chat",
            None,
            ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
            url_variable="AZURE_OPENAI_ENDPOINT",
            cap_field="max_completion_tokens",
        ),
        Preset("deepseek", "chat", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",)),
        Preset("ollama", "chat", "http://localhost:11434/v1", ("OLLAMA_API_KEY",), key_required=False),
        Preset("compatible", "chat", None, ("COMPATIBLE_API_KEY",), key_required=False),
    )
}
