"""HTML and SVG elements. Whatever is not itself an element goes in as text."""

import json
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from markupsafe import Markup, escape

from ogive.core.text import printable

Content: TypeAlias = str | Iterable["Content"] | None

_VOID = {"br", "input", "link", "meta"}
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """The attribute `class_` is `class`, and `data_row` is `data-row`. None and False are left out."""
    return Markup("".join(tag_pieces(name, *content, **attributes)))


def tag_pieces(name: str, /, *content: Content, **attributes: str | float | None) -> list[str]:
    """An element left unjoined, for one that holds megabytes: each join would copy them."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    opening = Markup(f"<{name}{pairs}>")
    return [opening] if name in _VOID else [opening, *_pieces(content), Markup(f"</{name}>")]


def embedded_json(value: object) -> Markup:
    """JSON that nothing in it can end or escape from, inside a script element."""
    return Markup(_ENCODER.encode(value).replace("<", "\\u003c"))


def _attribute(value: str | float) -> str:
    if isinstance(value, bool):
        return ""
    return f"{value:.1f}" if isinstance(value, float) else _text(str(value))


def _pieces(content: Content) -> Iterator[str]:
    if isinstance(content, str):
        yield content if isinstance(content, Markup) else _text(content)
    else:
        for part in content or ():
            yield from _pieces(part)


def _text(words: str) -> str:
    # XML has no way to write the last two code points of the plane.
    return escape(printable(words).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"))
