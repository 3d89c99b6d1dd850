"""Horizontal bars, which leave room for long names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from ogive.core.findings import Bars
from ogive.core.number_format import number_text
from ogive.report.charts.canvas import Axis, Canvas
from ogive.report.charts.scales import Scale, percent
from ogive.report.charts.series_style import SeriesStyle, segment
from ogive.report.charts.text_width import LINE, text_width
from ogive.report.markup import tag

_MAX_NUMBERED = 36  # With more bars than this they are thin, and carry no numbers.


@dataclass(frozen=True)
class Piece:
    kind: str  # Its name in the legend, and its class in the stylesheet.
    count: int
    link: str


@dataclass(frozen=True)
class Stack:
    label: str
    pieces: Sequence[Piece]
    text: str


def grouped_bars(canvas: Canvas, bars: Bars, series_styles: Mapping[str, SeriesStyle]) -> None:
    """Under each category, a bar for each series, tipped with its marker. Empty categories are only named."""
    values = [value for series in bars.series.values() for value in series]
    share, numbered = bars.unit == "share", len(values) <= _MAX_NUMBERED
    whole = all(float(value).is_integer() for value in values)
    if share:
        scale = Scale.around(bars.unit, [0, max(values, default=0) or 1], text=percent)
    else:
        scale = Scale.around(bars.unit, [0, *values], whole=whole)
    right, pitch, radius = canvas.width, 7, 2.6
    if numbered:
        right -= max((text_width(number_text(value, share=share)) for value in values), default=0) + 10
        pitch, radius = LINE - 1, 3.8
    axis = Axis(canvas, scale, 0, right)
    empty = []
    for index, category in enumerate(bars.categories):
        if not any(series[index] for series in bars.series.values()):
            empty.append(category)
            continue
        canvas.paragraph(category)
        for name, series in bars.series.items():
            style, x, y = series_styles[name], axis(series[index]), canvas.bottom + pitch / 2 + 1
            text = number_text(series[index], share=share)
            tip = style.marker(x, y, radius, tip=f"{name}, {category}: {text}")
            canvas.add(style.group(segment(axis(0), y, x, y, "stem"), tip))
            if numbered:
                canvas.write(text, max(x, axis(0)) + 9, y, kind="soft")
            canvas.bottom += pitch
        canvas.bottom += 7
    axis.draw()
    canvas.legend({name: series_styles[name] for name in bars.series})
    if empty:
        canvas.bottom += 4
        canvas.paragraph(f"None at all: {'; '.join(empty)}.", kind="soft")


def stacked_bars(
    canvas: Canvas, stacks: Sequence[Stack], headings: tuple[str, str], kinds: Sequence[str]
) -> None:
    """A bar of counts for each stack, between its label and its text."""
    left = max(text_width(stack.label) for stack in stacks) + 8
    right = canvas.width - max(text_width(stack.text) for stack in stacks) - 10
    unit = (right - left) / max(sum(piece.count for piece in stack.pieces) for stack in stacks)
    top = canvas.bottom
    canvas.paragraph(headings[0], kind="soft")
    if text_width(headings[0]) + text_width(headings[1]) + 10 > canvas.width:
        top, canvas.bottom = canvas.bottom, canvas.bottom + LINE
    canvas.write(headings[1], canvas.width - 1, top + LINE / 2, "end", "soft")
    canvas.bottom += 3
    for stack in stacks:
        x, y = left, canvas.bottom + LINE / 2
        canvas.write(stack.label, left - 8, y, "end")
        canvas.write(stack.text, canvas.width - 1, y, "end")
        for piece in stack.pieces:
            block = _block(piece.kind, piece.count * unit, x, y, f"{piece.count:,} {piece.kind}")
            canvas.add(tag("g", block, data_href=piece.link))
            x += piece.count * unit
        canvas.bottom += LINE + 2
    canvas.key([(kind, partial(_block, kind, 12)) for kind in kinds], 16)


def _block(kind: str, width: float, x: float, y: float, tip: str = "") -> Markup:
    title = tag("title", tip) if tip else None
    return tag(
        "rect", title, x=x + 0.6, y=y - 5.5, width=max(width - 1.6, 1.0), height=11, class_=f"piece {kind}"
    )
