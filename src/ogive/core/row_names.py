"""What tells a row from the others of its player and family, in messages and on the card."""

import json
from collections.abc import Mapping, Sequence

from ogive.core.json_encoding import fingerprint
from ogive.core.sampling import PRIVATE_SETTINGS
from ogive.core.study_records import Condition
from ogive.core.text import clip


class Placeholder(str):
    """What a public card has in place of a private value."""


def own_settings(condition: Condition, namesakes: Sequence[Condition]) -> dict[str, str]:
    """The condition's settings that not all of its namesakes share, as a name shows them."""
    others = [other.distinctions() for other in namesakes]
    return {
        name: qualifier(name, value)
        for name, value in condition.distinctions().items()
        if any(other.get(name) != value for other in others)
    }


def with_own_settings(grid_names: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """Both, even for one setting, as when a named prompt has been edited."""
    qualifiers = dict(grid_names)
    for name, text in settings.items():
        qualifiers[f"own {name}" if name in grid_names else name] = text
    return qualifiers


def qualifier(name: str, value: object) -> str:
    # Long prompts often begin alike.
    by_mark = name in PRIVATE_SETTINGS and not isinstance(value, Placeholder)
    text = text_mark(value) if by_mark else clip(setting_text(value), 40)
    return f"{name.replace('_', '-')}={text}"


def text_mark(value: object) -> str:
    """What stands for a system prompt, a template or an extra body in a row's name."""
    return f"#{fingerprint(value)[:6]}"


def setting_text(value: object) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list | tuple):
        return ",".join(map(setting_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)
