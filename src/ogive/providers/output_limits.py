"""The default token cap of each model: its own output limit, where that is known."""

import re

from ogive.core.settings import DEFAULT_MAX_TOKENS

# The first match counts.
_MAX_OUTPUT = (
    (r"gpt-3\.5|gpt-4($|-)|gpt-4o-2024-05-13", 4_096),
    (r"(chat)?gpt-4o|gpt-4\.5|gpt-\d(\.\d)?-chat|gpt-audio", 16_384),
    (r"gpt-4\.1|o1-preview", 32_768),
    (r"o1-mini", 65_536),
    (r"o[134]($|-)", 100_000),
    (r"gpt-[56]($|[-.])", 128_000),
    (r"claude-3-(haiku|sonnet|opus)", 4_096),
    (r"claude-3[-.]5-|gemini-(1\.5|2\.0)-", 8_192),
    (r"claude-3[-.]7-|claude-(opus|sonnet|haiku)-4[-.]5|claude-sonnet-4($|-0|-2025)", 64_000),
    (r"claude-(opus|sonnet)-4[-.][678]|claude-(opus|sonnet|haiku|fable|mythos)-5", 128_000),
    (r"gemini-.*-image", 32_768),
    (r"gemini-(2\.5|3|4)", 65_536),
    # Open reasoning models have no limit but their host's, and need more than the default near a threshold.
    (r"gpt-oss|qwq|qwen3|deepseek-(r1|v4|flash)|glm-(4\.[5-9]|5)|kimi-k2|minimax-m|magistral", 65_536),
)
_DEEPSEEK_API_MAX_OUTPUT = 393_216


def default_cap(provider: str, model: str) -> int:
    name = model.lower().rpartition("/")[2].removeprefix("ft:")
    if provider == "deepseek" and name.startswith(("deepseek-v4", "deepseek-flash")):
        return _DEEPSEEK_API_MAX_OUTPUT
    return next((limit for pattern, limit in _MAX_OUTPUT if re.match(pattern, name)), DEFAULT_MAX_TOKENS)
