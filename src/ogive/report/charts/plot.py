"""A chart with two axes."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup

from ogive.core.findings import Estimate
from ogive.report.charts.canvas import Axis, Canvas
from ogive.report.charts.scales import Scale
from ogive.report.charts.series_style import SeriesStyle, points, segment
from ogive.report.charts.text_width import LINE, text_width
from ogive.report.markup import Content, tag

Series = Sequence[tuple[float, Estimate]]

_CLEARANCE = 9.0  # Above and below the plot, for a marker at either end of the scale.


class Plot:
    """Two axes, drawn on the canvas when it is made. Its methods return marks to add to that canvas."""

    def __init__(self, canvas: Canvas, x: Scale, y: Scale, height: float = 180) -> None:
        canvas.paragraph(y.title)
        self.y_scale, self.height = y, height
        self.top = canvas.bottom + _CLEARANCE + 1
        ticks = y.ticks(height, lambda _: LINE * 2)
        margin = max((text_width(y.text(tick)) for tick in ticks), default=0) + 8
        self.x = Axis(canvas, x, margin, canvas.width)
        for tick in ticks:
            canvas.add(self.rule(tick, "grid"))
            canvas.write(y.text(tick), self.x.left - 7, self.y(tick), "end", "soft")
        canvas.bottom = self.top + height + _CLEARANCE
        self.x.draw()

    def y(self, value: float) -> float:
        return self.top + (1 - self.y_scale.position(value)) * self.height

    def at(self, x: float, y: float) -> tuple[float, float]:
        return self.x(x), self.y(y)

    def rule(self, y: float, kind: str = "guide") -> Markup:
        return segment(self.x.left, self.y(y), self.x.right, self.y(y), kind)

    def line(self, style: SeriesStyle, series: Series) -> Content:
        """The values joined up, with a gap where one is unknown."""
        runs = groupby(series, lambda point: point[1].value is not None)
        return [style.line(self.at(x, y.value or 0) for x, y in run) for known, run in runs if known]

    def band(self, series: Series, kind: str = "band") -> Markup:
        ends = [(x, self.y_scale.ends(each)) for x, each in series]
        lower = [self.at(x, low) for x, (low, _) in ends]
        upper = [self.at(x, high) for x, (_, high) in reversed(ends)]
        return tag("polygon", points=points(lower + upper), class_=kind)

    def whisker(self, x: float, y: Estimate, kind: str = "whisker") -> Markup:
        low, high = self.y_scale.ends(y)
        return segment(*self.at(x, low), *self.at(x, high), kind)

    def cross(
        self, style: SeriesStyle, x: Estimate, y: Estimate, tip: str, *, exact: bool = False
    ) -> Content:
        """A point, with a bar each way in which it has an interval.

        A height with no ends gets a bar from edge to edge, unless it is `exact`: observed, and not estimated.
        """
        if x.value is None or y.value is None:
            return None
        bars = []
        if x.low is not None or x.high is not None:
            low, high = self.x.scale.ends(x)
            bars.append(segment(*self.at(low, y.value), *self.at(high, y.value), "whisker"))
        if y.low is not None or y.high is not None or not exact:
            bars.append(self.whisker(x.value, y))
        return style.group(bars, style.marker(*self.at(x.value, y.value), 4.4, tip=tip))
