"""The figures that have a family's dial for an axis."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from ogive.analysis.card_parts import FamilyCard, Fit, Row
from ogive.analysis.level_bins import Bin
from ogive.core.findings import Estimate, Threshold
from ogive.core.number_format import estimate_text, number_text, tokens_text
from ogive.core.text import counted
from ogive.report import phrases
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.canvas import NARROW, Canvas, Figure
from ogive.report.charts.forest_plot import ForestRow, labelled_intervals
from ogive.report.charts.plot import Plot, Series
from ogive.report.charts.scales import Scale, spanned
from ogive.report.charts.series_style import SeriesStyle, points, segment
from ogive.report.markup import Content, tag

_MAX_UNCROWDED = 4  # With more players than this, bands and points fade so that the lines can be followed.
_SPARK_WIDTH, _SPARK_HEIGHT = 84, 34


def pass_rates(family: FamilyCard, styles: RowStyles) -> Figure | None:
    fits = [(row, row.fit, _scored_bins(row)) for row in family.ranked_rows if row.fit]
    if not fits:
        return None
    sizes = [each.trials for _, _, bins in fits for each in bins]
    largest = max(sizes)
    crowded = len(fits) > _MAX_UNCROWDED

    def draw(canvas: Canvas) -> None:
        height, radius = 300, min(5 * math.sqrt(largest / min(sizes)), 9)
        if canvas.width <= NARROW:
            height, radius = 190, radius * 0.8
        if crowded:
            radius *= 0.6
        plot = Plot(canvas, _dial_scale(family), Scale.of_shares("pass rate"), height)
        canvas.add(plot.rule(family.threshold_rate))
        for row, fit, _ in fits:
            band = plot.band(fit.band, "haze" if crowded else "band")
            canvas.add(styles.style(row.source.label).group(band))
        for row, fit, bins in fits:
            style = styles.style(row.source.label)
            dots = [
                _dot(plot, style, row, each, radius * math.sqrt(each.trials / largest), crowded)
                for each in bins
            ]
            canvas.add(
                style.group(dots, plot.line(style, fit.band), _drop_line(plot, fit, family.threshold_rate))
            )
        canvas.bottom += 4
        entries = [entry for row, fit, _ in fits for entry in _thresholds(row, fit, styles)]
        labelled_intervals(plot.x, entries)

    caption = (
        "Each line is a fitted pass rate, with its 95% band. A point pools neighbouring levels, and its area "
        f"shows its trials, up to {largest:,}. Below the axis are the thresholds, at which the lines cross "
        f"{number_text(family.threshold_rate, share=True)}, with 95% intervals."
    )
    if family.guess_rate:
        caption += f" Guessing earns {number_text(family.guess_rate, share=True)}."
    if any(None in (fit.threshold.low, fit.threshold.high) for _, fit, _ in fits):
        caption += " An arrow runs past the levels tried."
    return Figure("Where each player breaks", caption, draw, wide=True)


def scores(family: FamilyCard, styles: RowStyles) -> Figure | None:
    """Score by level, for rows that are judged by their scores, or have no curve."""
    rows = [row for row in family.rows if (row.headline.share or not row.fit) and len(row.levels) > 1]
    series = {row.source.label: _means(row, "score") for row in rows if row.trials and not row.source.bank}
    if not series:
        return None

    def draw(canvas: Canvas) -> None:
        _lines(canvas, Plot(canvas, _dial_scale(family), Scale.of_shares("mean score")), series, styles)

    return Figure("Score by level", "Means, with any partial credit.", draw)


def tokens(family: FamilyCard, styles: RowStyles) -> Figure | None:
    every_row = {row.source.label: _means(row, "output_tokens") for row in family.rows}
    series = {label: means for label, means in every_row.items() if means}
    if not series:
        return None
    highest = max(mean.value or 0 for means in series.values() for _, mean in means)
    # A cap holds for one reply, so it bounds a trial only where that is all that a trial has.
    limits = {r.source.condition.max_tokens for r in family.rows if not r.source.condition.design.multi_turn}
    caps = sorted(cap for cap in limits if cap and cap <= highest * 2)
    scale = Scale.around("mean output tokens in a trial", [0, highest, *caps], whole=True, text=tokens_text)

    def draw(canvas: Canvas) -> None:
        plot = Plot(canvas, _dial_scale(family), scale)
        canvas.add([plot.rule(cap) for cap in caps])
        _lines(canvas, plot, series, styles)

    marked = f" Dashed: the token cap of {' or '.join(f'{cap:,}' for cap in caps)}." if caps else ""
    return Figure("Tokens by level", f"Reasoning is included.{marked}", draw)


def narrowing(family: FamilyCard, styles: RowStyles) -> Figure | None:
    placed = {row.source.label: row.fit.narrowing for row in family.rows if row.fit}
    series = {label: steps for label, steps in placed.items() if len(steps) > 1}
    if not series:
        return None
    steps = [step for each in series.values() for step in each]
    x_scale = Scale("scored trials", 0, max(count for count, _ in steps), whole=True)
    thresholds = spanned(each for _, each in steps)
    y_scale = Scale.around(phrases.threshold_text(family), thresholds, log=family.dial.log)

    def draw(canvas: Canvas) -> None:
        plot = Plot(canvas, x_scale, y_scale)
        for label, each in series.items():
            style, (count, last) = styles.style(label), each[-1]
            band = plot.band(each, "haze" if len(series) > _MAX_UNCROWDED else "band")
            end = None if last.value is None else style.marker(*plot.at(count, last.value))
            canvas.add(style.group(band, plot.line(style, each), end))
        canvas.legend({label: styles.style(label) for label in series}, lines=True)

    caption = "Each threshold and its 95% interval as trials came in. A band that meets the edge was open."
    return Figure("How the interval narrowed", caption, draw)


def sparkline(family: FamilyCard, row: Row, style: SeriesStyle) -> Markup:
    """A row's curve, or its score by level, on the scale that its family shares."""
    scale = _dial_scale(family)

    def at(level: float, rate: float) -> tuple[float, float]:
        return 3 + scale.position(level) * (_SPARK_WIDTH - 6), 3 + (1 - rate) * (_SPARK_HEIGHT - 7)

    fit = None if row.headline.share else row.fit
    curve = fit.band if fit else []
    places = [at(level, each.value or 0) for level, each in curve or _means(row, "score")]
    edges = [(x, each.low) for x, each in curve] + [(x, each.high) for x, each in curve[::-1]]
    marks: list[Content] = [
        tag("polygon", points=points(at(x, y or 0) for x, y in edges), class_="band"),
        tag("polyline", points=points(places), class_="line"),
    ]
    if fit and fit.threshold.value is not None:
        marks.append(style.marker(*at(fit.threshold.value, family.threshold_rate), 3.2))
    elif len(curve) < 2:
        marks += [style.marker(*place, 2) for place in places]
    floor = segment(0, _SPARK_HEIGHT - 1, _SPARK_WIDTH, _SPARK_HEIGHT - 1, "grid")
    box = f"0 0 {_SPARK_WIDTH} {_SPARK_HEIGHT}"
    return tag("svg", floor, style.group(marks), viewBox=box, class_="spark", aria_hidden="true")


def _dial_scale(family: FamilyCard) -> Scale:
    dial = family.dial
    levels = [each.level for row in family.rows for each in row.levels]
    return Scale.around(dial.name, levels, log=dial.log, whole=float(dial.step).is_integer())


def _scored_bins(row: Row) -> list[Bin]:
    return [each for each in row.bins if each.trials]


def _means(row: Row, name: str) -> Series:
    if row.source.bank and name == "score":  # Within a level too, a bank's questions are no fair sample.
        return []
    means = [(each.centre, getattr(each, name)) for each in _scored_bins(row)]
    return [(level, Estimate(mean, None, None)) for level, mean in means if mean is not None]


def _dot(plot: Plot, style: SeriesStyle, row: Row, each: Bin, radius: float, crowded: bool) -> Markup:
    rate = each.pass_rate or 0
    passed = f"{number_text(rate, share=True)} of {counted(each.trials, 'trial')}"
    tip = f"{row.source.label} at {phrases.bin_text(each)}: {passed}"
    return style.marker(
        *plot.at(each.centre, rate), max(radius, 1.2), kind="speck" if crowded else "dot", tip=tip
    )


def _drop_line(plot: Plot, fit: Fit, rate: float) -> Markup | None:
    level = fit.threshold.value
    return None if level is None else segment(*plot.at(level, rate), *plot.at(level, 0), "drop")


def _thresholds(row: Row, fit: Fit, styles: RowStyles) -> Sequence[ForestRow]:
    """The row's threshold, and where its cap matters the one with truncations as successes."""
    label = row.source.label
    found = [(label, fit.threshold, False)]
    best = row.at_best and row.at_best.estimate
    if isinstance(best, Threshold) and "budget-limited" in row.flags:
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
