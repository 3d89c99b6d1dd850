"""Estimates with their intervals, one to a line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from ogive.core.findings import Estimate, Threshold
from ogive.report.charts.lettering import LINE, text_width, wrapped
from ogive.report.charts.pens import Pen, segment
from ogive.report.charts.scales import Scale, percent, spanned
from ogive.report.charts.sheet import Axis, Sheet
from ogive.report.markup import tag

_GAP = 14
_LEAST_PLOT = 0.3  # The share of the width that the intervals need, to stand between names and numbers.


@dataclass(frozen=True)
class Entry:
    label: str
    estimate: Estimate
    text: str  # The estimate in figures.
    pen: Pen = field(default_factory=Pen)
    hollow: bool = False
    tried: tuple[float, float] | None = None  # Where a threshold's open ends stop.


def forest(
    sheet: Sheet,
    entries: Sequence[Entry],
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
    scale = (
        Scale.around(label, values, log=log, text=percent) if share else Scale.around(label, values, log=log)
    )
    names = min(max((text_width(entry.label) for entry in entries), default=0), sheet.width * 0.42) + _GAP
    numbers = max((text_width(entry.text) for entry in entries), default=0) + _GAP
    if sheet.width - names - numbers >= max(sheet.width * _LEAST_PLOT, 200):
        axis = Axis(sheet, scale, names, sheet.width - numbers)
        spans = [_beside(axis, entry, names - _GAP) for entry in entries]
    else:
        axis = Axis(sheet, scale, 0, sheet.width)
        spans = [_beneath(axis, entry, numbers) for entry in entries]
    if zero:
        sheet.add([axis.rule(0, top, bottom, "zero") for top, bottom in spans])
    sheet.bottom += 2
    axis.draw()


def labelled_intervals(axis: Axis, entries: Sequence[Entry]) -> None:
    """Intervals on another chart's axis, each under its own name and figures."""
    sheet = axis.sheet
    for entry in entries:
        low, high = _reach(axis, entry)
        value = entry.estimate.value
        sheet.bottom += 3
        sheet.paragraph(
            f"{entry.label}: {entry.text}", centre=(low + high) / 2 if value is None else axis(value)
        )
        _track(axis, entry, sheet.bottom + 6)
        sheet.bottom += 12


def _interval(axis: Axis, entry: Entry, y: float) -> Markup:
    """A line between the ends, with an arrowhead where one is open, and a marker at the value."""
    estimate, pen = entry.estimate, entry.pen
    low, high = _reach(axis, entry)
    side = estimate.beyond if isinstance(estimate, Threshold) else None
    unbounded = entry.tried and estimate.value is not None
    marks = []
    if side or unbounded or estimate.low is not None or estimate.high is not None:
        marks.append(segment(low, y, high, y, "interval"))
        if estimate.low is None:
            marks.append(tag("path", d=f"M{low + 5:.1f} {y - 4:.1f}l-5 4l5 4", class_="interval"))
        if estimate.high is None:
            marks.append(tag("path", d=f"M{high - 5:.1f} {y - 4:.1f}l5 4l-5 4", class_="interval"))
    if estimate.value is not None:
        marks.append(pen.marker(axis(estimate.value), y, kind="hollow" if entry.hollow else "mark"))
    return pen.group(marks)


def _reach(axis: Axis, entry: Entry) -> tuple[float, float]:
    """Where an interval starts and stops on the sheet. An open end goes a little past all that is known."""
    estimate = entry.estimate
    low, high = map(axis, axis.scale.ends(estimate))
    if entry.tried:
        low = axis(entry.tried[0]) if estimate.low is None else low
        high = axis(entry.tried[1]) if estimate.high is None else high
    if estimate.low is None:
        low = max(min(low, high - 16), 1)
    if estimate.high is None:
        high = min(max(high, low + 16), axis.sheet.width - 1)
    return low, high


def _track(axis: Axis, entry: Entry, y: float) -> None:
    axis.sheet.add(segment(axis.left, y, axis.right, y, "grid"), _interval(axis, entry, y))


def _beside(axis: Axis, entry: Entry, room: float) -> tuple[float, float]:
    """Name, interval and figures on one line. It returns the heights that the interval has to itself."""
    sheet, top = axis.sheet, axis.sheet.bottom
    lines = wrapped(entry.label, room + 1)
    for number, line in enumerate(lines):
        sheet.write(line, 0, top + 3 + LINE * (number + 0.5))
    sheet.bottom += LINE * len(lines) + 6
    middle = (top + sheet.bottom) / 2
    sheet.write(entry.text, sheet.width - 1, middle, "end", "soft")
    _track(axis, entry, middle)
    return top, sheet.bottom


def _beneath(axis: Axis, entry: Entry, numbers: float) -> tuple[float, float]:
    """Name and figures, with the interval below them."""
    sheet = axis.sheet
    lines = wrapped(entry.label, sheet.width - 2)
    if text_width(lines[-1]) + numbers > sheet.width:
        lines.append("")
    for line in lines:
        sheet.write(line, 0, sheet.bottom + LINE / 2)
        sheet.bottom += LINE
    sheet.write(entry.text, sheet.width - 1, sheet.bottom - LINE / 2, "end", "soft")
    _track(axis, entry, sheet.bottom + 9)
    sheet.bottom += 20
    return sheet.bottom - 19, sheet.bottom - 3
