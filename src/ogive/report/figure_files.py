"""Figures as SVG and PNG files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ogive.analysis.card import CardData
from ogive.core.errors import UsageError
from ogive.report.card.figures import family_figures, outcomes
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.canvas import NARROW, WIDE, Canvas, Figure
from ogive.report.charts.text_width import wrapped
from ogive.report.files import write_whole
from ogive.report.markup import tag
from ogive.report.page import asset, slug

_MARGIN = 10
_TITLE_SCALE = 1.18  # How much wider a title's letters are.
_ZOOM = 3  # About 300 dots to the inch.


def card_figures(card: CardData) -> dict[str, Figure]:
    """Every figure on the card, under a file name of its own."""
    named: dict[str, Figure] = {}
    for topic, figure in _figures(card):
        name = stem = slug(f"{topic} {figure.title}")
        copy = 1
        while name in named:
            copy += 1
            name = f"{stem}-{copy}"
        named[name] = figure.about(topic)
    return named


def save_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    """Write NAME.svg and NAME.png for each, dark on white."""
    drawings = {name: _standalone(_titled(figure), figure.title) for name, figure in figures.items()}
    for name, svg in drawings.items():
        write_whole(folder / f"{name}.svg", svg)
    if drawings and not _has_font():
        raise UsageError(
            "The SVG files are saved, but this machine has no font for the text of a PNG. "
            "Install Liberation Sans or Arial (on Debian: apt-get install fonts-liberation)."
        )
    for name, svg in drawings.items():
        write_whole(folder / f"{name}.png", _png(svg))


def _titled(figure: Figure) -> Canvas:
    """The chart with its title above and its caption below, so that it can stand alone."""
    canvas = Canvas(WIDE if figure.wide else NARROW)
    for line in wrapped(figure.title, canvas.width / _TITLE_SCALE):
        canvas.paragraph(line, kind="title")
    canvas.bottom += 8
    figure.draw(canvas)
    canvas.bottom += 8
    canvas.paragraph(figure.caption.replace("`", ""), kind="soft")
    return canvas


def _standalone(canvas: Canvas, title: str) -> str:
    background = tag("rect", x=-_MARGIN, y=-_MARGIN, width="100%", height="100%", fill="#ffffff")
    return str(canvas.svg(title, beneath=[tag("style", asset("chart.css")), background], margin=_MARGIN))


def _png(svg: str) -> bytes:
    from resvg_py import svg_to_bytes

    return svg_to_bytes(svg, zoom=_ZOOM, sans_serif_family="DejaVu Sans")


def _has_font() -> bool:
    """Whether a PNG would show text. Without a font, resvg leaves text out and says nothing."""
    blank, with_text = Canvas(20), Canvas(20)
    with_text.write("x", 0, 0)
    return _png(_standalone(blank, "")) != _png(_standalone(with_text, ""))


def _figures(card: CardData) -> Iterator[tuple[str, Figure]]:
    styles = RowStyles(card)
    for family in card.families:
        figures = [*family_figures(family, styles), *(outcomes(family, row, styles) for row in family.rows)]
        yield from ((family.family, figure) for figure in figures if figure)
