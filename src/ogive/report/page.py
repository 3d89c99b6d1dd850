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
from ogive.report.terms import TERMS, Term, definitions, explained

_CODE = re.compile(r"(`[^`]+`|(?<!\S)--[a-z][a-z-]+(?: \d+\b(?![.,]\d)| sweep\b)?|(?<!\S)-f \S*[^\s.,;:)])")
_TAG = re.compile(r"<[^>]*>")
_SCRIPTS = ("view.js", "terms.js", "figures.js")
_PHONE_CHARS = 46  # About what a line of a table holds on a phone.
_OVERHANG = 90  # How far a column of figures may run past the wide one beside it.


@cache
def asset(name: str) -> Markup:
    return Markup((Path(__file__).parent / "assets" / name).read_text(encoding="utf-8"))


def document(title: str, *body: Content, scripts: Sequence[str] = ()) -> str:
    return "".join(document_pieces(title, *body, scripts=scripts))


def document_pieces(
    title: str,
    *body: Content,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    connects: bool = False,
) -> list[str]:
    """A whole page, unjoined. Its policy lets nothing load, and nothing run but the assets named here.

    One that `connects` may ask the server that it came from for data.
    """
    script = Markup("\n").join(map(asset, [*_SCRIPTS, *scripts]))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; script-src 'sha256-{digest}'"
    )
    if connects:
        policy += "; connect-src 'self'"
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
    *content, end = tag_pieces("body", body)
    page = tag_pieces("html", head, content, definitions(content), tag("script", script), end, lang="en")
    return ["<!doctype html>\n", *page, "\n"]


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
        tag(
            "button",
            form.upper(),
            class_="plain",
            data_format=form,
            aria_label=f"Save as {form.upper()}: {figure.title}",
        )
        for form in ("svg", "png")
    ]
    saves = tag("span", buttons, class_="saves", hidden=True, data_needs_script=True)
    return tag(
        "figure",
        charts,
        _caption(figure.title, figure.caption, topic, saves),
        class_=wide_class if figure.wide else None,
        data_name=slug(f"{topic} {figure.title}"),
        data_title=figure.about(topic).title,
    )


def table_html(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Content]],
    *,
    numeric: Collection[int] = (),
    caption: str = "",
    folded: bool = False,
    topic: str = "",
) -> Markup:
    """A table with its caption. The columns at the `numeric` positions align to the right."""
    table = bare_table(title, columns, rows, numeric, topic)
    if folded:
        table = folded_html("Show the table", f"{topic} {title}", table)
    return tag("figure", _caption(title, caption, topic), table, class_="table")


def folded_html(summary: str, name: str, content: Content) -> Markup:
    """Content that starts folded. The address records under `name` that it was unfolded."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return tag("details", tag("summary", summary), content, id=f"fold-{digest}")


def bare_table(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Content]],
    numeric: Collection[int] = (),
    topic: str = "",
) -> Markup:
    """On a phone, a table that is too wide shows each row as a block, with a label on each cell."""
    rows = list(rows)
    lengths = [[_length(content) for content in row] for row in rows]
    headings = [max(map(len, column.split()), default=0) for column in columns]
    stacked = sum(max(column) + 2 for column in zip(headings, *lengths, strict=False)) > _PHONE_CHARS

    def cell(index: int, content: Content, length: int) -> Markup:
        kind = "number" if index in numeric else "words"
        if kind == "words" and length > 30:
            kind += " long"
        return tag("td", content, class_=kind, data_label=columns[index] if stacked else None)

    seen: set[Term] = set()
    head = [
        tag("th", explained(column, topic, seen), scope="col", class_="number" if index in numeric else None)
        for index, column in enumerate(columns)
    ]
    body = (
        tag("tr", map(cell, range(len(columns)), row, sizes))
        for row, sizes in zip(rows, lengths, strict=True)
    )
    table = tag(
        "table", tag("thead", tag("tr", head)), tag("tbody", body), class_="stacked" if stacked else None
    )
    return tag("div", table, class_="scroll", role="group", aria_label=title, tabindex=0)


def facts_html(facts: Iterable[tuple[str, Content]]) -> Markup:
    return tag("dl", ([tag("dt", explained(name)), tag("dd", fact)] for name, fact in facts))


def notes_html(notes: Sequence[str], topic: str = "") -> Markup | None:
    return tag("ul", (tag("li", prose(note, topic)) for note in notes), class_="notes") if notes else None


def finding_html(words: str, topic: str = "") -> Markup:
    """What a section opens with."""
    return tag("p", prose(words, topic), class_="finding")


def prose(words: str, topic: str = "", seen: set[Term] | None = None) -> Content:
    """A sentence of ours, with its terms explained, and its flags and whatever is in backticks set as code.

    `topic` is the family that it is about, if any. Terms in `seen` are left plain.
    """
    seen = set() if seen is None else seen
    return [
        tag("code", part.strip("`")) if index % 2 else list(explained(part, topic, seen))
        for index, part in enumerate(_CODE.split(words))
    ]


def code_html(words: str) -> Content:
    """As `prose`, with no term marked."""
    return prose(words, seen=set(TERMS))


def _caption(title: str, caption: str, topic: str, extra: Content = None) -> Markup:
    seen: set[Term] = set()
    name = tag("b", explained(sentence(title), topic, seen))
    return tag(
        "figcaption", name, " ", tag("span", prose(caption, topic, seen), class_="caption"), " ", extra
    )


def _length(content: Content) -> int:
    """The characters that a cell shows."""
    if isinstance(content, str):
        return len(_TAG.sub("", content) if isinstance(content, Markup) else content)
    return sum(map(_length, content or ()))
