"""HTML and SVG elements. Whatever is not itself an element goes in as text."""

from collections.abc import Iterable
from typing import TypeAlias

from markupsafe import Markup, escape

from ogive.core.text import printable

Content: TypeAlias = str | Iterable["Content"] | None

_VOID = {"br", "input", "link", "meta"}


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """The attribute `class_` is `class`, and `data_row` is `data-row`. None and False are left out."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{name}{pairs}>" if name in _VOID else f"<{name}{pairs}>{_text(content)}</{name}>")


def _attribute(value: str | float) -> str:
    if isinstance(value, bool):
        return ""
    return f"{value:.1f}" if isinstance(value, float) else _text(str(value))


def _text(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        # XML has no way to write the last two code points of the plane.
        return escape(printable(content).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"))
    return "".join(map(_text, content or ()))
