"""A chart's surface, which grows downwards as parts are added so that none can overlap."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from ogive.report.charts.scales import Scale
from ogive.report.charts.series_style import SeriesStyle, segment
from ogive.report.charts.text_width import LINE, SIZE, text_width, wrapped
from ogive.report.markup import Content, tag

NARROW, WIDE = 360, 744  # One column of a page or a phone's width, and two columns.
_KEY = 26  # The room for a legend's sample.


class Canvas:
    def __init__(self, width: float) -> None:
        self.width = width
        self.bottom = 2.0
        self._parts: list[Content] = []

    def add(self, *parts: Content) -> None:
        self._parts += parts

    def write(self, words: str, x: float, middle: float, anchor: str = "", kind: str = "") -> None:
        """One line of text, centred on the height `middle`."""
        y = middle + SIZE * 0.35
        self.add(tag("text", words, x=float(x), y=y, text_anchor=anchor or None, class_=kind or None))

    def paragraph(self, words: str, *, centre: float | None = None, kind: str = "") -> None:
        """Text below all that is there, from the left edge or as near to `centre` as fits."""
        if not words:
            return
        for line in wrapped(words, self.width - 2):
            y, half = self.bottom + LINE / 2, text_width(line) / 2
            if centre is None:
                self.write(line, 0, y, kind=kind)
            else:
                self.write(line, min(max(centre, half), self.width - half), y, "middle", kind)
            self.bottom += LINE

    def legend(self, series_styles: Mapping[str, SeriesStyle], *, lines: bool = False) -> None:
        def sample(style: SeriesStyle, x: float, y: float) -> Markup:
            return style.group(style.line([(x, y), (x + 22, y)]) if lines else None, style.marker(x + 11, y))

        self.key(((name, partial(sample, style)) for name, style in series_styles.items()), _KEY)

    def key(self, entries: Iterable[tuple[str, Callable[[float, float], Content]]], room: float) -> None:
        """Names, each after a sample that its function draws in `room`, flowing from left to right."""
        x = 1.0
        self.bottom += 6
        for name, sample in entries:
            lines = wrapped(name, self.width - room - 2)
            width = self.width if len(lines) > 1 else room + text_width(lines[0])
            if x > 1 and x + width > self.width:
                x, self.bottom = 1.0, self.bottom + LINE + 1
            self.add(sample(x, self.bottom + LINE / 2))
            for number, line in enumerate(lines):
                if number:
                    self.bottom += LINE
                self.write(line, x + room, self.bottom + LINE / 2)
            x += width + 12
        self.bottom += LINE

    def svg(self, title: str, *, kind: str = "", beneath: Content = None, margin: int = 0) -> Markup:
        width, height = round(self.width) + 2 * margin, round(self.bottom + 3) + 2 * margin
        return tag(
            "svg",
            beneath,
            self._parts,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"{-margin} {-margin} {width} {height}",
            width=width,
            height=height,
            class_=f"chart {kind}".strip(),
            role="img",
            aria_label=title,
        )


class Axis:
    """A scale laid across a canvas, from `left` to as near `right` as its labels allow."""

    def __init__(self, canvas: Canvas, scale: Scale, left: float, right: float) -> None:
        self.canvas, self.scale = canvas, scale
        self.ticks = scale.ticks(right - left - 30, lambda label: text_width(label) + 14)
        overhang = max((text_width(scale.text(tick)) / 2 + 1 for tick in self.ticks), default=0)
        self.left, self.right = max(left, overhang, 7), min(right, canvas.width - max(overhang, 7))

    def __call__(self, value: float) -> float:
        return self.left + self.scale.position(value) * (self.right - self.left)

    def rule(self, value: float, top: float, bottom: float, kind: str) -> Markup:
        return segment(self(value), top, self(value), bottom, kind)

    def draw(self) -> None:
        """The line, its ticks and its label, below all that is on the canvas."""
        canvas, y = self.canvas, self.canvas.bottom
        canvas.add(segment(self.left, y, self.right, y, "axis"))
        for tick in self.ticks:
            canvas.add(self.rule(tick, y, y + 4, "axis"))
            canvas.write(self.scale.text(tick), self(tick), y + 13, "middle", "soft")
        canvas.bottom += 22
        canvas.paragraph(self.scale.title, centre=(self.left + self.right) / 2)


@dataclass(frozen=True)
class Figure:
    """A chart that can be drawn at any width."""

    title: str
    caption: str
    draw: Callable[[Canvas], None]
    wide: bool = False  # Whether it takes two columns where a page has them.

    def about(self, topic: str) -> "Figure":
        """The figure with a title that names its family, for use away from the page."""
        return replace(self, title=f"{topic}: {self.title}") if topic else self

    def canvases(self) -> list[Canvas]:
        """The chart at its best width, and a wide one again for phones, so that its text keeps its size."""
        canvases = [Canvas(WIDE), Canvas(NARROW)] if self.wide else [Canvas(NARROW)]
        for canvas in canvases:
            self.draw(canvas)
        return canvases
