"""Figures as SVG and PNG files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ogive.analysis.card_data import CardData
from ogive.report.card.cast import Cast
from ogive.report.card.figures import family_figures, outcomes
from ogive.report.charts.sheet import Figure
from ogive.report.files import write_whole
from ogive.report.markup import tag
from ogive.report.page import asset, slug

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
        named[name] = figure
    return named


def save_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    """Write NAME.svg and NAME.png for each, dark on white."""
    from resvg_py import svg_to_bytes

    style = [tag("style", asset("chart.css")), tag("rect", width="100%", height="100%", fill="#ffffff")]
    for name, figure in figures.items():
        svg = str(figure.sheets()[0].svg(figure.title, style=style))
        write_whole(folder / f"{name}.svg", svg)
        write_whole(folder / f"{name}.png", svg_to_bytes(svg, zoom=_ZOOM, sans_serif_family="DejaVu Sans"))


def _figures(card: CardData) -> Iterator[tuple[str, Figure]]:
    cast = Cast(card)
    for family in card.families:
        figures = [*family_figures(family, cast), *(outcomes(family, row, cast) for row in family.rows)]
        yield from ((family.family, figure) for figure in figures if figure)
