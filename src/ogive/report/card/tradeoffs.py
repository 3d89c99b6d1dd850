"""The figures of a threshold or a score against cost, token cap, and a number or date of the user's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.like_costs import common_level, trial_cost
from ogive.core.findings import Estimate, Quantity, Threshold, nearest_tried
from ogive.core.number_format import level_text, tokens_text
from ogive.report import phrases
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.canvas import NARROW, Canvas, Figure
from ogive.report.charts.plot import Plot
from ogive.report.charts.scales import DateScale, Scale, percent, spanned
from ogive.report.charts.series_style import SeriesStyle, points, segment
from ogive.report.markup import Content, tag

_MAX_BANDS = 4
_MAX_NARROW = 8  # With more rows, a figure takes two columns.
_LOG_RATIO = 10  # Values that span more than this get a log scale.


@dataclass(frozen=True)
class Mark:
    row: Row
    x: Estimate
    y: Quantity
    ringed: bool = False

    @property
    def height(self) -> float | None:
        """Its value, or else the bound or the last level tried that it lies beyond."""
        estimate = self.y.estimate
        if estimate.value is not None:
            return estimate.value
        if isinstance(estimate, Threshold) and estimate.beyond and self.row.fit:
            return nearest_tried(estimate, self.row.fit.tried)
        return estimate.high if estimate.low is None else None


def costs(family: FamilyCard, alike: Sequence[Row], styles: RowStyles) -> Figure | None:
    """For rows that have one kind of headline."""
    if not any(row.cost_per_trial for row in alike):
        return None
    level = common_level(alike)
    priced = [(row, trial_cost(row, level)) for row in alike if not row.is_baseline]
    marks = [Mark(row, cost.estimate, row.headline) for row, cost in priced if cost]
    if level is None:
        return against_cost(family, marks, styles, "cost of a scored trial", "", rows=len(alike))
    caption = "These players met different levels, so each cost is fitted at the same one."
    label = f"cost of a trial at level {level_text(level)}"
    return against_cost(family, marks, styles, label, caption, rows=len(alike))


def against_cost(
    family: FamilyCard,
    marks: Sequence[Mark],
    styles: RowStyles,
    label: str,
    caption: str,
    *,
    rows: int,
    bar: float | None = None,
    dollars: bool = True,
) -> Figure | None:
    """`rows` is how many there were to draw."""
    marks = [mark for mark in marks if mark.height is not None]
    if not marks:
        return None
    amounts = [mark.x.value or 0 for mark in marks]
    log = min(amounts) > 0 and max(amounts) > _LOG_RATIO * min(amounts)
    ends = spanned(mark.x for mark in marks if (mark.x.high or 0) < 3 * (mark.x.value or 0))
    values = [*amounts, *filter(None, ends)] if log else [0, *amounts, *ends]
    x_scale = Scale.around(label, values, log=log, text=_dollars if dollars else tokens_text)
    y_scale = _y_scale(family, marks, bar)

    def draw(canvas: Canvas) -> None:
        plot = _plot(canvas, x_scale, y_scale)
        if bar is not None:
            canvas.add(plot.rule(bar))
        _draw_marks(canvas, plot, marks, styles)

    caption = f"{caption} {_how_to_read(marks)}".strip()
    if len(marks) < rows:
        caption += " Players with no cost or no estimate are left out."
    wide = bar is not None or len(marks) > _MAX_NARROW
    return Figure(f"Cost and {marks[0].y.label}", caption, draw, wide)


def token_caps(family: FamilyCard, alike: Sequence[Row], styles: RowStyles) -> Figure | None:
    series = {}
    for row in alike:
        marks = [Mark(row, Estimate(cap, None, None), y) for cap, y in phrases.at_smaller_caps(row)]
        if sum(mark.height is not None for mark in marks) > 1:
            series[row.source.label] = [mark for mark in marks if mark.height is not None]
    if not series:
        return None
    every = [mark for marks in series.values() for mark in marks]
    x_scale = Scale.around("token cap", [mark.x.value for mark in every], log=True, text=tokens_text)
    y_scale = _y_scale(family, every)

    def draw(canvas: Canvas) -> None:
        plot = _plot(canvas, x_scale, y_scale)
        for label, marks in series.items():
            style = styles.style(label)
            placed = [(m.x.value or 0, m.y.estimate) for m in marks if m.y.estimate.value is not None]
            band = plot.band(placed, "band" if len(series) <= _MAX_BANDS else "haze")
            if len(placed) == 1:  # A band of one point has no width.
                band = plot.whisker(*placed[0])
            markers = [_marker(plot, style, mark, 3) for mark in marks]
            canvas.add(style.group(band, plot.line(style, placed), markers))
        canvas.legend({label: styles.style(label) for label in series}, lines=True)

    caption = f"{phrases.HARD_CUT} {_how_to_read(every)}"
    title = f"{every[0].y.label.capitalize()} at smaller token caps"
    return Figure(title, caption, draw, len(series) > _MAX_NARROW)


def against_meta(family: FamilyCard, alike: Sequence[Row], styles: RowStyles) -> Iterator[Figure]:
    """A figure for each name under which rows have different numbers, or different dates."""
    by_name = defaultdict(list)
    for row in alike:
        for name, value in row.source.meta.items():
            x = date.fromisoformat(value).toordinal() if isinstance(value, str) else value
            mark = Mark(row, Estimate(x, None, None), row.headline)
            if mark.height is not None:
                by_name[name, isinstance(value, str)].append(mark)
    for (name, dated), marks in by_name.items():
        if len({mark.x.value for mark in marks}) > 1:
            yield _against(family, name.replace("_", " "), marks, styles, dated=dated, rows=len(alike))


def _against(
    family: FamilyCard, name: str, marks: Sequence[Mark], styles: RowStyles, *, dated: bool, rows: int
) -> Figure:
    values = [mark.x.value or 0 for mark in marks]
    if dated:
        x_scale: Scale = DateScale.over(name, values)
    else:
        log = min(values) > 0 and max(values) > _LOG_RATIO * min(values)
        whole = all(float(value).is_integer() for value in values)
        x_scale = Scale.around(name, values, log=log, whole=whole, text=_short_number)
    y_scale = _y_scale(family, marks)

    def draw(canvas: Canvas) -> None:
        plot = _plot(canvas, x_scale, y_scale)
        for run in _runs(marks):
            places = [plot.at(mark.x.value or 0, mark.height or 0) for mark in run]
            canvas.add(tag("polyline", points=points(places), class_="guide"))
        _draw_marks(canvas, plot, marks, styles)

    caption = _how_to_read(marks)
    if len(marks) < rows:
        caption += f" Players with no {name} or no estimate are left out."
    return Figure(f"{marks[0].y.label.capitalize()} by {name}", caption, draw, len(marks) > _MAX_NARROW)


def _runs(marks: Sequence[Mark]) -> list[list[Mark]]:
    """The marks to join up: those whose names differ only in parts that go with their place on the axis."""

    def parts(mark: Mark) -> set[str]:
        return {mark.row.source.condition.player, *mark.row.source.qualifiers.values()}

    places = Counter(part for part, _ in {(part, mark.x.value) for mark in marks for part in parts(mark)})
    runs = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.x.value or 0):
        runs[frozenset(part for part in parts(mark) if places[part] > 1)].append(mark)
    return [run for run in runs.values() if len({mark.x.value for mark in run}) == len(run) > 1]


def _plot(canvas: Canvas, x: Scale, y: Scale) -> Plot:
    return Plot(canvas, x, y, 260 if canvas.width > NARROW else 180)


def _y_scale(family: FamilyCard, marks: Sequence[Mark], bar: float | None = None) -> Scale:
    quantity = marks[0].y
    values = [*spanned(mark.y.estimate for mark in marks), *(mark.height for mark in marks), bar]
    if isinstance(quantity.estimate, Threshold):
        return Scale.around(phrases.threshold_text(family), values, log=family.dial.log)
    return Scale.around(quantity.label, values, text=percent if quantity.share else level_text)


def _how_to_read(marks: Sequence[Mark]) -> str:
    text = "With 95% intervals."
    placed = [mark.y.estimate for mark in marks if mark.y.estimate.value is not None]
    if any(isinstance(each, Threshold) and None in (each.low, each.high) for each in placed):
        text += " One that meets the edge is open."
    if len(placed) < len(marks):
        text += " A hollow point is only a bound: the value lies on the side of its tail."
    return text


def _draw_marks(canvas: Canvas, plot: Plot, marks: Sequence[Mark], styles: RowStyles) -> None:
    for mark in marks:
        style = styles.style(mark.row.source.label)
        if mark.y.estimate.value is None:
            canvas.add(style.group(_marker(plot, style, mark, 4.4)))
        else:
            canvas.add(plot.cross(style, mark.x, mark.y.estimate, _tip(mark)))
        if mark.ringed:
            x, y = plot.at(mark.x.value or 0, mark.height or 0)
            canvas.add(tag("circle", cx=x, cy=y, r=9, class_="whisker"))
    canvas.legend({mark.row.source.label: styles.style(mark.row.source.label) for mark in marks})


def _marker(plot: Plot, style: SeriesStyle, mark: Mark, radius: float) -> Content:
    x, y = plot.at(mark.x.value or 0, mark.height or 0)
    estimate = mark.y.estimate
    if estimate.value is not None:
        return style.marker(x, y, radius, tip=_tip(mark))
    above = isinstance(estimate, Threshold) and estimate.beyond == "above"
    tail = segment(x, y, x, y - 14 if above else y + 14, "whisker")
    return [tail, style.marker(x, y, radius, kind="hollow", tip=_tip(mark))]


def _tip(mark: Mark) -> str:
    return f"{mark.row.source.label}: {phrases.quantity_text(mark.row, mark.y)}"


def _dollars(usd: float) -> str:
    return f"${usd:,.8f}".rstrip("0").rstrip(".")


def _short_number(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size <= abs(value) < 1e15:
            return f"{level_text(value / size)}{suffix}"
    return level_text(value)
