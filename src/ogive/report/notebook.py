"""A whole page inside a notebook's cell, where neither's styles or scripts reach the other."""

from collections.abc import Sequence
from html import escape

from ogive.core.text import printable

_FRAME = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:48em;border:0"'


def embedded_page(title: str, page: str, above: Sequence[str] = ()) -> str:
    lines = "".join(f"<p>{escape(printable(line))}</p>" for line in above)
    return f'{lines}<iframe title="{escape(title)}" {_FRAME} srcdoc="{escape(page)}"></iframe>'
