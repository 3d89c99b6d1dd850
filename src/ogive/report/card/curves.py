"""The figures that have a family's dial for an axis."""

import math
from collections.abc import Sequence
from itertools import dropwhile

from markupsafe import Markup

from ogive.analysis.card_data import FamilyCard, Fit, Row
from ogive.analysis.level_bins import Bin, level_bins
from ogive.analysis.summary import ranked
from ogive.core.findings import Estimate, Quantity, Threshold
from ogive.core.number_format import estimate_text, number_text, tokens_text
from ogive.core.text import counted
from ogive.report import phrases
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.canvas import NARROW, Canvas, Figure
from ogive.report.charts.forest import ForestRow, labelled_intervals
from ogive.report.charts.plot import Plot, Series
from ogive.report.charts.scales import Scale, spanned
from ogive.report.charts.series_style import SeriesStyle, points, segment
from ogive.report.markup import Content, tag

_MAX_POINTS = 10
_CROWD = 4  # With more players than this, bands and points fade so that the lines can be followed.
_SPARK_WIDTH, _SPARK_HEIGHT = 84, 34


def curves(family: FamilyCard, styles: RowStyles) -> Figure | None:
    fits = [(row, row.fit, _scored_bins(row)) for row in ranked(family.rows) if row.fit]
    if not fits:
        return None
    sizes = [each.trials for _, _, bins in fits for each in bins]
    most = max(sizes)
    crowded = len(fits) > _CROWD

    def draw(canvas: Canvas) -> None:
        roomy = canvas.width > NARROW
        plot = Plot(canvas, _dial_scale(family), Scale.of_shares("pass rate"), 300 if roomy else 190)
        canvas.add(plot.rule(_midway(family)))
        radius = min(5 * math.sqrt(most / min(sizes)), 9) * (1 if roomy else 0.8) * (0.6 if crowded else 1)
        for row, fit, _ in fits:
            canvas.add(
                styles.style(row.source.label).group(plot.band(_fitted(fit), "haze" if crowded else "band"))
            )
        for row, fit, bins in fits:
            style = styles.style(row.source.label)
            dots = [
                _dot(plot, style, row, each, radius * math.sqrt(each.trials / most), crowded) for each in bins
            ]
            canvas.add(style.group(dots, plot.line(style, _fitted(fit)), _drop(plot, fit, _midway(family))))
        canvas.bottom += 4
        entries = [entry for row, fit, _ in fits for entry in _thresholds(row, fit, styles)]
        labelled_intervals(plot.x, entries)

    caption = (
        "Each line is a fitted pass rate, with its 95% band. A point pools neighbouring levels, and its area "
        f"shows its trials, up to {most:,}. Below the axis are the thresholds, at which the lines cross "
        f"{number_text(_midway(family), share=True)}, with 95% intervals."
    )
    if guess := family.rows[0].source.condition.design.guess:
        caption += f" Guessing earns {number_text(guess, share=True)}."
    if any(None in (fit.threshold.low, fit.threshold.high) for _, fit, _ in fits):
        caption += " An arrow runs past the levels tried."
    return Figure("Where each player breaks", caption, draw, wide=True)


def scores(family: FamilyCard, styles: RowStyles) -> Figure | None:
    """For rows that are judged by their scores, or have no curve."""
    rows = [row for row in family.rows if (row.headline.share or not row.fit) and len(row.levels) > 1]
    series = {row.source.label: _means(row, "score") for row in rows if row.trials}
    if not series:
        return None

    def draw(canvas: Canvas) -> None:
        _lines(canvas, Plot(canvas, _dial_scale(family), Scale.of_shares("mean score")), series, styles)

    return Figure("Score by level", "Means, with any partial credit.", draw)


def tokens(family: FamilyCard, styles: RowStyles) -> Figure | None:
    series = {row.source.label: means for row in family.rows if (means := _means(row, "output_tokens"))}
    if not series:
        return None
    highest = max(mean.value or 0 for means in series.values() for _, mean in means)
    # A cap holds for one reply, so it bounds a trial only where that is all that a trial has.
    conditions = [row.source.condition for row in family.rows if not row.source.condition.design.multi_turn]
    caps = sorted({cap for each in conditions if (cap := each.max_tokens) and cap <= highest * 2})
    scale = Scale.around("mean output tokens in a trial", [0, highest, *caps], whole=True, text=tokens_text)

    def draw(canvas: Canvas) -> None:
        plot = Plot(canvas, _dial_scale(family), scale)
        canvas.add([plot.rule(cap) for cap in caps])
        _lines(canvas, plot, series, styles)

    marked = f" Dashed: the token cap of {' or '.join(f'{cap:,}' for cap in caps)}." if caps else ""
    return Figure("Tokens by level", f"Reasoning is included.{marked}", draw)


def narrowing(family: FamilyCard, styles: RowStyles) -> Figure | None:
    placed = {
        row.source.label: list(dropwhile(_unplaced, row.fit.narrowing())) for row in family.rows if row.fit
    }
    series = {label: steps for label, steps in placed.items() if len(steps) > 1}
    if not series:
        return None
    steps = [step for each in series.values() for step in each]
    across = Scale("scored trials", 0, max(count for count, _ in steps), whole=True)
    up = Scale.around(phrases.threshold_text(family), spanned(each for _, each in steps), log=family.dial.log)

    def draw(canvas: Canvas) -> None:
        plot = Plot(canvas, across, up)
        for label, each in series.items():
            style, (count, last) = styles.style(label), each[-1]
            band = plot.band(
                each,
                "haze" if len(series) > _CROWD else "band",
            )
            end = None if last.value is None else style.marker(*plot.at(count, last.value))
            canvas.add(style.group(band, plot.line(style, each), end))
        canvas.legend({label: styles.style(label) for label in series}, lines=True)

    return Figure(
        "How the interval narrowed",
        "Each threshold and its 95% interval as trials came in. A band that meets the edge was open.",
        draw,
    )


def sparkline(family: FamilyCard, row: Row, style: SeriesStyle) -> Markup:
    """A row's curve, or its score by level, on the scale that its family shares."""
    scale = _dial_scale(family)

    def at(level: float, rate: float) -> tuple[float, float]:
        return 3 + scale.position(level) * (_SPARK_WIDTH - 6), 3 + (1 - rate) * (_SPARK_HEIGHT - 7)

    fit = None if row.headline.share else row.fit
    curve = _fitted(fit) if fit else []
    places = [at(level, each.value or 0) for level, each in curve or _means(row, "score")]
    edges = [(x, each.low) for x, each in curve] + [(x, each.high) for x, each in curve[::-1]]
    marks: list[Content] = [
        tag("polygon", points=points(at(x, y or 0) for x, y in edges), class_="band"),
        tag("polyline", points=points(places), class_="line"),
    ]
    if fit and fit.threshold.value is not None:
        marks.append(style.marker(*at(fit.threshold.value, _midway(family)), 3.2))
    elif len(curve) < 2:
        marks += [style.marker(*place, 2) for place in places]
    floor = segment(0, _SPARK_HEIGHT - 1, _SPARK_WIDTH, _SPARK_HEIGHT - 1, "grid")
    box = f"0 0 {_SPARK_WIDTH} {_SPARK_HEIGHT}"
    return tag("svg", floor, style.group(marks), viewBox=box, class_="spark", aria_hidden="true")


def headline_entry(row: Row, quantity: Quantity, style: SeriesStyle) -> ForestRow:
    tried = row.fit.tried if row.fit and isinstance(quantity.estimate, Threshold) else None
    return ForestRow(
        row.source.label, quantity.estimate, phrases.quantity_text(row, quantity), style, tried=tried
    )


def _dial_scale(family: FamilyCard) -> Scale:
    dial = family.dial
    levels = [each.level for row in family.rows for each in row.levels]
    return Scale.around(dial.name, levels, log=dial.log, whole=float(dial.step).is_integer())


def _midway(family: FamilyCard) -> float:
    """The pass rate at a threshold: halfway from what guessing earns to 1."""
    return (1 + family.rows[0].source.condition.design.guess) / 2


def _fitted(fit: Fit) -> Series:
    """The curve, unless it has no threshold on any side: then it would only mislead."""
    placed = fit.threshold.value is not None or fit.threshold.beyond
    return [(level, rate) for level, rate in fit.band if placed and rate.value is not None]


def _unplaced(step: tuple[int, Threshold]) -> bool:
    _, threshold = step
    return threshold.value is None or (threshold.low is None and threshold.high is None)


def _scored_bins(row: Row) -> list[Bin]:
    return [each for each in level_bins(row, _MAX_POINTS) if each.trials]


def _means(row: Row, name: str) -> Series:
    means = [(each.centre, getattr(each, name)) for each in _scored_bins(row)]
    return [(level, Estimate(mean, None, None)) for level, mean in means if mean is not None]


def _dot(plot: Plot, style: SeriesStyle, row: Row, each: Bin, radius: float, crowded: bool) -> Markup:
    rate = each.pass_rate or 0
    passed = f"{number_text(rate, share=True)} of {counted(each.trials, 'trial')}"
    tip = f"{row.source.label} at {phrases.bin_text(each)}: {passed}"
    return style.marker(
        *plot.at(each.centre, rate), max(radius, 1.2), kind="speck" if crowded else "dot", tip=tip
    )


def _drop(plot: Plot, fit: Fit, rate: float) -> Markup | None:
    level = fit.threshold.value
    return None if level is None else segment(*plot.at(level, rate), *plot.at(level, 0), "drop")


def _thresholds(row: Row, fit: Fit, styles: RowStyles) -> Sequence[ForestRow]:
    """The row's threshold, and where its cap matters the one with truncations as successes."""
    label = row.source.label
    found = [(label, fit.threshold, False)]
    if (
        row.untruncated
        and isinstance(best := row.untruncated.estimate, Threshold)
        and "budget-limited" in row.flags
    ):
        found.append((f"{label}, with truncations as successes", best, True))
    return [
        ForestRow(name, each, estimate_text(each, tried=fit.tried), styles.style(label), hollow, fit.tried)
        for name, each, hollow in found
    ]


def _lines(canvas: Canvas, plot: Plot, series: dict[str, Series], styles: RowStyles) -> None:
    for label, means in series.items():
        style = styles.style(label)
        markers = [style.marker(*plot.at(level, mean.value or 0), 3) for level, mean in means]
        canvas.add(style.group(plot.line(style, means), markers))
    canvas.legend({label: styles.style(label) for label in series}, lines=True)
