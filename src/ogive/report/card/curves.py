"""The figures that have a family's dial for an axis."""

import math
from collections.abc import Iterable, Sequence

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

_MAX_UNCROWDED = 4  # With more players than this, bands fade and points wait to be picked out.
_MAX_DODGE = 12
_SPARK_WIDTH, _SPARK_HEIGHT = 84, 34


def pass_rates(family: FamilyCard, styles: RowStyles) -> Figure | None:
    fits = [(row, row.fit, _scored_bins(row)) for row in family.ranked_rows if row.fit]
    if not fits:
        return None
    sizes = [each.trials for _, _, bins in fits for each in bins]
    largest = max(sizes)
    crowded = len(fits) > _MAX_UNCROWDED
    if not any(fit.band for _, fit, _ in fits):
        return _observed_rates(family, styles)

    def draw(canvas: Canvas) -> None:
        height, radius = 300, min(5 * math.sqrt(largest / min(sizes)), 9)
        if canvas.width <= NARROW:
            height, radius = 190, radius * 0.8
        plot = Plot(canvas, _dial_scale(family), Scale.of_shares("pass rate"), height)
        canvas.add(plot.rule(family.threshold_rate))
        for row, fit, _ in fits:
            band = plot.band(fit.band, "haze" if crowded else "band")
            canvas.add(styles.style(row.source.label).group(band))
        for place, (row, fit, bins) in enumerate(fits):
            style = styles.style(row.source.label)
            dots = [_dot(plot, style, row, each, radius * math.sqrt(each.trials / largest)) for each in bins]
            observed = (
                tag("g", dots, class_="when-picked")
                if crowded and fit.band
                else _dodged(dots, place, len(fits))
            )
            drop = _drop_line(plot, fit, family.threshold_rate)
            canvas.add(style.group(observed, plot.line(style, fit.band), drop))
        canvas.bottom += 4
        entries = [entry for row, fit, _ in fits for entry in _thresholds(row, fit, styles)]
        labelled_intervals(plot.x, entries)

    whose = "Only a player that is picked out, or has no curve, has points. " if crowded else ""
    caption = (
        "Each line is a fitted pass rate, with its 95% band. "
        f"{whose}A point pools neighbouring levels, "
        f"with a bar for its interval and an area for its trials, up to {largest:,}. "
        "Below the axis are the thresholds, at which the lines cross "
        f"{number_text(family.threshold_rate, share=True)}, with 95% intervals."
    )
    if family.guess_rate:
        caption += f" Guessing earns {number_text(family.guess_rate, share=True)}."
    if any(None in (fit.threshold.low, fit.threshold.high) for _, fit, _ in fits):
        caption += " An arrow runs past the levels tried."
    return Figure("Where each player breaks", caption, draw, wide=True)


def _observed_rates(family: FamilyCard, styles: RowStyles) -> Figure | None:
    """What there is to show where no player has a curve."""
    rows = [row for row in family.rows if row.fit]
    every_row = {r.source.label: _with_intervals((b.centre, b.passing) for b in r.bins) for r in rows}
    series = {label: rates for label, rates in every_row.items() if rates}
    if len({level for rates in series.values() for level, _ in rates}) < 2:
        return None

    def draw(canvas: Canvas) -> None:
        _lines(canvas, Plot(canvas, _dial_scale(family), Scale.of_shares("pass rate")), series, styles)

    return Figure("Pass rate by level", "With 95% intervals. These trials support no curve.", draw)


def scores(family: FamilyCard, styles: RowStyles) -> Figure | None:
    """Score by level, for rows that are judged by their scores, or have no curve."""
    rows = [row for row in family.rows if (row.headline.share or not row.fit) and len(row.levels) > 1]
    every_row = {row.source.label: _scores(row) for row in rows}
    series = {label: means for label, means in every_row.items() if means}
    if not series:
        return None

    def draw(canvas: Canvas) -> None:
        _lines(canvas, Plot(canvas, _dial_scale(family), Scale.of_shares("mean score")), series, styles)

    return Figure("Score by level", "Means, with any partial credit, and 95% intervals.", draw)


def tokens(family: FamilyCard, styles: RowStyles) -> Figure | None:
    every_row = {
        row.source.label: _with_intervals((b.centre, b.tokens) for b in row.bins) for row in family.rows
    }
    series = {label: means for label, means in every_row.items() if means}
    if not series or not family.has_levels:
        return None
    highest = max(mean.value or 0 for means in series.values() for _, mean in means)
    # A cap holds for one reply, so it bounds a trial only where that is all that a trial has.
    limits = {r.source.condition.max_tokens for r in family.rows if not r.source.condition.design.multi_turn}
    caps = sorted(cap for cap in limits if cap and cap <= highest * 2)
    scale = Scale.around(
        "mean output tokens in a trial", [0, highest * 1.15, *caps], whole=True, text=tokens_text
    )

    def draw(canvas: Canvas) -> None:
        plot = Plot(canvas, _dial_scale(family), scale)
        canvas.add([plot.rule(cap) for cap in caps])
        _lines(canvas, plot, series, styles)

    marked = f" Dashed: the token cap of {' or '.join(f'{cap:,}' for cap in caps)}." if caps else ""
    caption = f"Means, with reasoning included, and 95% intervals.{marked}"
    if any(b.output_tokens is not None and b.tokens.low is None for row in family.rows for b in row.bins):
        caption += " Levels with too few trials for an interval are left out."
    return Figure("Tokens by level", caption, draw)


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


def sparkline(family: FamilyCard, row: Row, style: SeriesStyle) -> Markup | None:
    """A row's curve, or its score by level, with its band, on the scale that its family shares."""
    scale = _dial_scale(family)

    def at(level: float, rate: float) -> tuple[float, float]:
        return 3 + scale.position(level) * (_SPARK_WIDTH - 6), 3 + (1 - rate) * (_SPARK_HEIGHT - 7)

    fit = None if row.headline.share else row.fit
    curve = (fit and fit.band) or _scores(row)
    if len(curve) < 2:
        return _share_bar(row.headline.estimate, style) if row.headline.share else None
    edges = [(x, each.low) for x, each in curve] + [(x, each.high) for x, each in curve[::-1]]
    marks: list[Content] = [
        tag("polygon", points=points(at(x, y or 0) for x, y in edges), class_="band"),
        tag("polyline", points=points(at(level, each.value or 0) for level, each in curve), class_="line"),
    ]
    if fit and fit.threshold.value is not None:
        marks.append(style.marker(*at(fit.threshold.value, family.threshold_rate), 3.2))
    return _spark(segment(0, _SPARK_HEIGHT - 1, _SPARK_WIDTH, _SPARK_HEIGHT - 1, "grid"), style.group(marks))


def _share_bar(share: Estimate, style: SeriesStyle) -> Markup | None:
    """A score and its interval, on a track from nothing to full marks."""
    if share.value is None or share.low is None or share.high is None:
        return None
    start, low, value, high, end = (
        4 + each * (_SPARK_WIDTH - 8) for each in (0, share.low, share.value, share.high, 1)
    )
    y = _SPARK_HEIGHT / 2
    ends = [segment(x, y - 4, x, y + 4, "axis") for x in (start, end)]
    marks = style.group(segment(low, y, high, y, "interval"), style.marker(value, y, 3.2))
    return _spark(segment(start, y, end, y, "grid"), ends, marks)


def _spark(*marks: Content) -> Markup:
    return tag(
        "svg", marks, viewBox=f"0 0 {_SPARK_WIDTH} {_SPARK_HEIGHT}", class_="spark", aria_hidden="true"
    )


def _dial_scale(family: FamilyCard) -> Scale:
    dial = family.dial
    levels = [each.level for row in family.rows for each in row.levels]
    return Scale.around(dial.name, levels, log=dial.log, whole=float(dial.step).is_integer())


def _scored_bins(row: Row) -> list[Bin]:
    return [each for each in row.bins if each.trials]


def _scores(row: Row) -> Series:
    if row.source.bank:  # Within a level too, a bank's questions are no fair sample.
        return []
    return _with_intervals((each.centre, each.score) for each in row.bins)


def _with_intervals(means: Iterable[tuple[float, Estimate]]) -> Series:
    """Those that can be drawn: a mean with no interval would look exact."""
    return [(level, mean) for level, mean in means if mean.low is not None and mean.high is not None]


def _dot(plot: Plot, style: SeriesStyle, row: Row, each: Bin, radius: float) -> Content:
    passed = f"{estimate_text(each.passing, share=True)} of {counted(each.trials, 'trial')}"
    tip = f"{row.source.label} at {phrases.bin_text(each)}: {passed}"
    place = plot.at(each.centre, each.passing.value or 0)
    dot = style.marker(*place, max(radius, 1.6), kind="dot", tip=tip)
    return [plot.whisker(each.centre, each.passing, "spread"), dot]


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


def _dodged(marks: Content, place: int, count: int) -> Markup:
    """A series' marks, moved a little aside so that its intervals do not hide the others' at one level."""
    shift = (place - (count - 1) / 2) * min(3, _MAX_DODGE / count)
    return tag("g", marks, transform=f"translate({shift:.1f})" if shift else None)


def _lines(canvas: Canvas, plot: Plot, series: dict[str, Series], styles: RowStyles) -> None:
    for place, (label, means) in enumerate(series.items()):
        style = styles.style(label)
        markers = [style.marker(*plot.at(level, mean.value or 0), 3) for level, mean in means]
        whiskers = [plot.whisker(level, mean, "spread") for level, mean in means]
        canvas.add(style.group(_dodged([whiskers, plot.line(style, means), markers], place, len(series))))
    canvas.legend({label: styles.style(label) for label in series}, lines=True)
