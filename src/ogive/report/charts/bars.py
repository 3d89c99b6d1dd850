"""Horizontal bars, which leave room for long names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from ogive.core.findings import Bars
from ogive.core.numbers import number_text
from ogive.report.charts.lettering import LINE, text_width
from ogive.report.charts.pens import Pen, segment
from ogive.report.charts.scales import Scale, percent
from ogive.report.charts.sheet import Axis, Sheet
from ogive.report.markup import tag

_MOST_NUMBERED = 36  # With more bars than this they are thin, and carry no numbers.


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


def grouped_bars(sheet: Sheet, bars: Bars, pens: Mapping[str, Pen]) -> None:
    """Under each category, a bar for each series, tipped with its marker."""
    values = [value for series in bars.series.values() for value in series]
    share, numbered = bars.unit == "share", len(values) <= _MOST_NUMBERED
    whole = all(float(value).is_integer() for value in values)
    if share:
        scale = Scale.around(bars.unit, [0, max(values, default=0) or 1], text=percent)
    else:
        scale = Scale.around(bars.unit, [0, *values], whole=whole)
    numbers = max((text_width(number_text(value, share=share)) for value in values), default=0) + 10
    axis = Axis(sheet, scale, 0, sheet.width - numbers * numbered)
    pitch = LINE - 1 if numbered else 7
    for index, category in enumerate(bars.categories):
        sheet.paragraph(category)
        for name, series in bars.series.items():
            pen, x, y = pens[name], axis(series[index]), sheet.bottom + pitch / 2 + 1
            text = number_text(series[index], share=share)
            tip = pen.marker(x, y, 3.8 if numbered else 2.6, tip=f"{name}, {category}: {text}")
            sheet.add(pen.group(segment(axis(0), y, x, y, "stem"), tip))
            if numbered:
                sheet.write(text, max(x, axis(0)) + 9, y, kind="soft")
            sheet.bottom += pitch
        sheet.bottom += 7
    axis.draw()
    sheet.legend({name: pens[name] for name in bars.series})


def stacked_bars(
    sheet: Sheet, stacks: Sequence[Stack], headings: tuple[str, str], kinds: Sequence[str]
) -> None:
    """A bar of counts for each stack, between its label and its text."""
    left = max(text_width(stack.label) for stack in stacks) + 8
    right = sheet.width - max(text_width(stack.text) for stack in stacks) - 10
    unit = (right - left) / max(sum(piece.count for piece in stack.pieces) for stack in stacks)
    top = sheet.bottom
    sheet.paragraph(headings[0], kind="soft")
    if text_width(headings[0]) + text_width(headings[1]) + 10 > sheet.width:
        top, sheet.bottom = sheet.bottom, sheet.bottom + LINE
    sheet.write(headings[1], sheet.width - 1, top + LINE / 2, "end", "soft")
    sheet.bottom += 3
    for stack in stacks:
        x, y = left, sheet.bottom + LINE / 2
        sheet.write(stack.label, left - 8, y, "end")
        sheet.write(stack.text, sheet.width - 1, y, "end")
        for piece in stack.pieces:
            block = _block(piece.kind, piece.count * unit, x, y, f"{piece.count:,} {piece.kind}")
            sheet.add(tag("a", block, href=piece.link, tabindex=-1))
            x += piece.count * unit
        sheet.bottom += LINE + 2
    sheet.key([(kind, partial(_block, kind, 12)) for kind in kinds], 16)


def _block(kind: str, width: float, x: float, y: float, tip: str = "") -> Markup:
    title = tag("title", tip) if tip else None
    return tag(
        "rect", title, x=x + 0.6, y=y - 5.5, width=max(width - 1.6, 1.0), height=11, class_=f"piece {kind}"
    )
