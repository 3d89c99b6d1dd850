"""What every HTML page shares: one file that needs no network, with its figures and tables."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from markupsafe import Markup

from ogive.report.charts.canvas import NARROW, Canvas, Figure
from ogive.report.markup import Content, tag, tag_pieces
from ogive.report.phrases import sentence

_CODE = re.compile(r"(`[^`]+`|(?<!\S)--[a-z][a-z-]+|(?<!\S)-f [a-z][a-z-]+)")
_OVERHANG = 90  # How far a column of figures may run past the wide one beside it.


@cache
def asset(name: str) -> Markup:
    return Markup((Path(__file__).parent / "assets" / name).read_text(encoding="utf-8"))


def document(title: str, *body: Content, styles: Sequence[str] = (), scripts: Sequence[str] = ()) -> str:
    """A whole page. Its policy lets nothing load, and nothing run but the assets named here."""
    script = Markup("\n").join(map(asset, ["page.js", *scripts]))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; script-src 'sha256-{digest}'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", asset("chart.css"), id="chart-style"),
        tag("style", map(asset, ["page.css", *styles])),
    )
    page = tag_pieces("html", head, tag_pieces("body", body, tag("script", script)), lang="en")
    return "".join(["<!doctype html>\n", *page, "\n"])


def slug(words: str) -> str:
    """A name that is safe in a file system and in a link."""
    return re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:100]


def figures_html(figures: Sequence[Figure], topic: str = "") -> Markup:
    """A grid of figures. Two short ones share the column beside a tall, wide one."""
    canvases = [figure.canvases() for figure in figures]
    parts = []
    for index, figure in enumerate(figures):
        beside = [each[0].bottom for each in canvases[index + 1 :] if len(each) == 1][:2]
        tall = figure.wide and len(beside) == 2 and sum(beside) < canvases[index][0].bottom + _OVERHANG
        parts.append(_figure(figure, canvases[index], topic, "wide tall" if tall else "wide"))
    return tag("div", parts, class_="figures")


def figure_html(figure: Figure, topic: str = "") -> Markup:
    return _figure(figure, figure.canvases(), topic, "wide")


def _figure(figure: Figure, canvases: Sequence[Canvas], topic: str, wide_class: str) -> Markup:
    charts = [each.svg(figure.title, kind="broad" if each.width > NARROW else "") for each in canvases]
    buttons = [
        tag("button", form.upper(), class_="plain", data_format=form, aria_label=f"Save the figure as {form}")
        for form in ("svg", "png")
    ]
    saves = tag("span", buttons, class_="saves", hidden=True, data_needs_script=True)
    return tag(
        "figure",
        charts,
        _caption(figure.title, figure.caption, saves),
        class_=wide_class if figure.wide else None,
        data_name=slug(f"{topic} {figure.title}"),
    )


def table_html(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Content]],
    *,
    numeric: Collection[int] = (),
    caption: str = "",
    folded: bool = False,
) -> Markup:
    """A table with its caption. The columns at the `numeric` positions align to the right."""
    table = bare_table(title, columns, rows, numeric)
    if folded:
        table = tag("details", tag("summary", "Show the table"), table)
    return tag("figure", _caption(title, caption), table, class_="table")


def bare_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Content]], numeric: Collection[int] = ()
) -> Markup:
    def cell(index: int, content: Content) -> Markup:
        if index in numeric:
            return tag("td", content, class_="number")
        long = isinstance(content, str) and not isinstance(content, Markup) and len(content) > 30
        return tag("td", content, class_="words long" if long else "words")

    head = [
        tag("th", column, scope="col", class_="number" if index in numeric else None)
        for index, column in enumerate(columns)
    ]
    body = (tag("tr", (cell(*pair) for pair in enumerate(row))) for row in rows)
    table = tag("table", tag("thead", tag("tr", head)), tag("tbody", body))
    return tag("div", table, class_="scroll", role="group", aria_label=title, tabindex=0)


def facts_html(facts: Iterable[tuple[str, Content]]) -> Markup:
    return tag("dl", ([tag("dt", name), tag("dd", fact)] for name, fact in facts))


def notes_html(notes: Sequence[str]) -> Markup | None:
    return tag("ul", (tag("li", prose(note)) for note in notes), class_="notes") if notes else None


def prose(words: str) -> Content:
    """A sentence of ours, with its flags and whatever it puts in backticks set as code."""
    parts = enumerate(_CODE.split(words))
    return [tag("code", part.strip("`")) if index % 2 else part for index, part in parts]


def _caption(title: str, caption: str, extra: Content = None) -> Markup:
    return tag("figcaption", tag("b", sentence(title)), " ", prose(caption), " ", extra)
