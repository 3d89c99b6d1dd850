"""A forest plot: estimates with their intervals, one to a line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from ogive.core.findings import Estimate, Threshold
from ogive.core.number_format import level_text
from ogive.report.charts.canvas import Axis, Canvas
from ogive.report.charts.scales import Scale, percent, spanned
from ogive.report.charts.series_style import SeriesStyle, segment
from ogive.report.charts.text_width import LINE, text_width, wrapped
from ogive.report.markup import tag

_GAP = 14
_MIN_PLOT_SHARE = 0.3  # The share of the width that the intervals need, to stand between names and numbers.


@dataclass(frozen=True)
class ForestRow:
    label: str
    estimate: Estimate
    text: str  # The estimate in figures.
    style: SeriesStyle = field(default_factory=SeriesStyle)
    hollow: bool = False
    tried: tuple[float, float] | None = None  # Where a threshold's open ends stop.


def forest(
    canvas: Canvas,
    entries: Sequence[ForestRow],
    label: str,
    *,
    share: bool = False,
    log: bool = False,
    zero: bool = False,
) -> None:
    """A forest plot. With `zero`, it shows the line of no difference."""
    values = spanned(entry.estimate for entry in entries)
    if zero:
        reach = max((abs(value) for value in values if value), default=1) / 8
        values += [-reach, reach]
    scale = Scale.around(label, values, log=log, text=percent if share else level_text)
    names = min(max((text_width(entry.label) for entry in entries), default=0), canvas.width * 0.42) + _GAP
    numbers = max((text_width(entry.text) for entry in entries), default=0) + _GAP
    if canvas.width - names - numbers >= max(canvas.width * _MIN_PLOT_SHARE, 200):
        axis = Axis(canvas, scale, names, canvas.width - numbers)
        spans = [_beside(axis, entry, names - _GAP) for entry in entries]
    else:
        axis = Axis(canvas, scale, 0, canvas.width)
        spans = [_beneath(axis, entry, numbers) for entry in entries]
    if zero:
        canvas.add([axis.rule(0, top, bottom, "zero") for top, bottom in spans])
    canvas.bottom += 2
    axis.draw()


def labelled_intervals(axis: Axis, entries: Sequence[ForestRow]) -> None:
    """Intervals on another chart's axis, each under its own name and figures."""
    canvas = axis.canvas
    for entry in entries:
        low, high = _extent(axis, entry)
        centre = (low + high) / 2 if entry.estimate.value is None else axis(entry.estimate.value)
        canvas.bottom += 3
        canvas.paragraph(f"{entry.label}: {entry.text}", centre=centre)
        _track(axis, entry, canvas.bottom + 6)
        canvas.bottom += 12


def _interval(axis: Axis, entry: ForestRow, y: float) -> Markup:
    """A line between the ends, with an arrowhead where one is open, and a marker at the value."""
    estimate, style = entry.estimate, entry.style
    low, high = _extent(axis, entry)
    beyond = isinstance(estimate, Threshold) and estimate.beyond
    marks = []
    # A value with no ends gets an arrow each way, since a bare point would look exact.
    if beyond or (estimate.value, estimate.low, estimate.high) != (None, None, None):
        marks.append(segment(low, y, high, y, "interval"))
        if estimate.low is None:
            marks.append(tag("path", d=f"M{low + 5:.1f} {y - 4:.1f}l-5 4l5 4", class_="interval"))
        if estimate.high is None:
            marks.append(tag("path", d=f"M{high - 5:.1f} {y - 4:.1f}l5 4l-5 4", class_="interval"))
    if estimate.value is not None:
        marks.append(style.marker(axis(estimate.value), y, kind="hollow" if entry.hollow else "mark"))
    return style.group(marks)


def _extent(axis: Axis, entry: ForestRow) -> tuple[float, float]:
    """Where an interval starts and stops on the canvas. An open end goes a little past all that is known."""
    estimate = entry.estimate
    low, high = map(axis, axis.scale.ends(estimate))
    if entry.tried and estimate.low is None:
        low = axis(entry.tried[0])
    if entry.tried and estimate.high is None:
        high = axis(entry.tried[1])
    if estimate.low is None:
        low = max(min(low, high - 16), 1)
    if estimate.high is None:
        high = min(max(high, low + 16), axis.canvas.width - 1)
    return low, high


def _track(axis: Axis, entry: ForestRow, y: float) -> None:
    axis.canvas.add(segment(axis.left, y, axis.right, y, "grid"), _interval(axis, entry, y))


def _beside(axis: Axis, entry: ForestRow, room: float) -> tuple[float, float]:
    """Name, interval and figures on one line. It returns the heights that the interval has to itself."""
    canvas, top = axis.canvas, axis.canvas.bottom
    lines = wrapped(entry.label, room + 1)
    for number, line in enumerate(lines):
        canvas.write(line, 0, top + 3 + LINE * (number + 0.5))
    canvas.bottom += LINE * len(lines) + 6
    middle = (top + canvas.bottom) / 2
    canvas.write(entry.text, canvas.width - 1, middle, "end", "soft")
    _track(axis, entry, middle)
    return top, canvas.bottom


def _beneath(axis: Axis, entry: ForestRow, numbers: float) -> tuple[float, float]:
    """Name and figures, with the interval below them."""
    canvas = axis.canvas
    lines = wrapped(entry.label, canvas.width - 2)
    if text_width(lines[-1]) + numbers > canvas.width:
        lines.append("")
    for line in lines:
        canvas.write(line, 0, canvas.bottom + LINE / 2)
        canvas.bottom += LINE
    canvas.write(entry.text, canvas.width - 1, canvas.bottom - LINE / 2, "end", "soft")
    _track(axis, entry, canvas.bottom + 9)
    canvas.bottom += 20
    return canvas.bottom - 19, canvas.bottom - 3
