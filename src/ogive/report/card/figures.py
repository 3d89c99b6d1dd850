"""Every figure of a family: those that all families have, and those that it describes itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ogive.analysis.card_data import FamilyCard, Row
from ogive.analysis.level_bins import Bin, level_bins
from ogive.analysis.methods import cost_per_trial
from ogive.analysis.summary import by_measure, neighbours, ranked
from ogive.core.findings import Bars, Difference, Estimate, Point, Scatter, Threshold
from ogive.core.number_format import estimate_text, level_text
from ogive.core.transcripts import Outcome
from ogive.report import phrases
from ogive.report.card import curves
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.bars import Piece, Stack, grouped_bars, stacked_bars
from ogive.report.charts.canvas import Canvas, Figure
from ogive.report.charts.forest import ForestRow, forest
from ogive.report.charts.plot import Plot
from ogive.report.charts.scales import Scale, percent, spanned
from ogive.report.charts.series_style import segment

MAX_PAIRS = 10  # With more, a figure shows neighbours alone.
_MAX_NARROW = 5  # A forest plot of more players takes two columns.
_MAX_STACKS = 10


def family_figures(family: FamilyCard, styles: RowStyles) -> list[Figure]:
    measured, fitted = _by_headline(family), curves.curves(family, styles)
    # Thresholds need no figure of their own, since they stand under their curves.
    headlines = [_headlines(rows, styles) for rows in measured if not _is_threshold(rows[0])]
    leading = [
        *(_differences(family, each) for each in by_measure(family)),
        *(_scatter(block, styles) for block in family.blocks if isinstance(block, Scatter)),
    ]
    figures = [
        *([*headlines, *leading, fitted] if headlines else [fitted, *leading]),
        curves.scores(family, styles),
        curves.tokens(family, styles),
        *(_costs(family, rows, styles) for rows in measured),
        curves.narrowing(family, styles),
        *(_bars(block, styles) for block in family.blocks if isinstance(block, Bars)),
    ]
    return [figure for figure in figures if figure]


def outcomes(family: FamilyCard, row: Row, styles: RowStyles) -> Figure | None:
    def stack(each: Bin) -> Stack:
        pieces = [
            Piece(outcome, count, styles.address(row, outcome=outcome, low=each.low, high=each.high))
            for outcome in Outcome
            if (count := each.outcomes.get(outcome))
        ]
        return Stack(
            phrases.bin_text(each), pieces, f"{each.outcomes.get(Outcome.PASS, 0):,}/{each.trials:,}"
        )

    if not row.source.trials:
        return None
    stacks = [stack(each) for each in level_bins(row, _MAX_STACKS)]
    kinds = [outcome for outcome in Outcome if row.outcomes.get(outcome)]
    draw = partial(stacked_bars, stacks=stacks, headings=(family.dial.name, "passed/scored"), kinds=kinds)
    return Figure(f"Outcomes by level for {row.source.label}", "", draw)


def _by_headline(family: FamilyCard) -> list[list[Row]]:
    """Schedules can give one family's rows different headlines, which must not share an axis."""
    groups = defaultdict(list)
    for row in ranked(family.rows):
        if row.trials:
            groups[row.headline.label].append(row)
    return list(groups.values())


def _is_threshold(row: Row) -> bool:
    return isinstance(row.headline.estimate, Threshold)


def _headlines(rows: Sequence[Row], styles: RowStyles) -> Figure:
    entries = [curves.headline_entry(row, row.headline, styles.style(row.source.label)) for row in rows]
    measure = rows[0].headline.label
    draw = partial(forest, entries=entries, label=measure, share=rows[0].headline.share)
    return Figure(f"By player: {measure}", "With 95% intervals.", draw, wide=len(rows) > _MAX_NARROW)


def _differences(family: FamilyCard, differences: Sequence[Difference]) -> Figure:
    quantity = differences[0].quantity
    caption = "With 95% intervals. A filled point is a resolved difference, and a hollow one is not."
    if len(differences) > MAX_PAIRS and (near := neighbours(family, differences)):
        differences, caption = near, f"Between neighbours in rank. {caption}"
    entries = [_difference(each) for each in differences]
    label = f"difference in {quantity.label}{', in points' if quantity.share else ''}"
    draw = partial(forest, entries=entries, label=label, share=quantity.share, zero=True)
    return Figure(f"Differences in {quantity.label}", caption, draw)


def _difference(difference: Difference) -> ForestRow:
    estimate = difference.quantity.estimate
    text = estimate_text(estimate, share=difference.quantity.share)
    if estimate.value is None:  # There is no point to fill or leave hollow.
        text += ", resolved" if difference.resolved else ", not resolved"
    elif estimate.low is None and estimate.high is None:  # A bare point would look exact.
        text += ", with no bounds"
    return ForestRow(f"{difference.a} − {difference.b}", estimate, text, hollow=not difference.resolved)


def _costs(family: FamilyCard, alike: Sequence[Row], styles: RowStyles) -> Figure | None:
    priced = [(row, cost) for row in alike if (cost := cost_per_trial(row))]
    rows = [(row, cost) for row, cost in priced if row.headline.estimate.value is not None]
    if not rows:
        return None
    headline, costs = rows[0][0].headline, [cost for _, cost in rows]
    log = max(costs) > 10 * min(costs)
    across = Scale.around("cost of a scored trial", costs if log else [0, *costs], log=log, text=_dollars)
    up = Scale.around(
        phrases.threshold_text(family) if _is_threshold(alike[0]) else headline.label,
        spanned(row.headline.estimate for row, _ in rows),
        log=family.dial.log and _is_threshold(alike[0]),
        text=percent if headline.share else level_text,
    )
    points = [
        Point(row.source.label, Estimate(cost, None, None), row.headline.estimate) for row, cost in rows
    ]
    left_out = " Players with no cost or no estimate are left out." if len(rows) < len(alike) else ""
    unbounded = any(None in (point.y.low, point.y.high) for point in points)
    edge = " One that meets the edge is open." if unbounded and _is_threshold(alike[0]) else ""
    draw = partial(_draw_points, points=points, across=across, up=up, styles=styles)
    return Figure(f"Cost and {headline.label}", f"With 95% intervals.{edge}{left_out}", draw)


def _dollars(usd: float) -> str:
    return f"${usd:,.8f}".rstrip("0").rstrip(".")


def _scatter(scatter: Scatter, styles: RowStyles) -> Figure | None:
    points = [point for point in scatter.points if point.x.value is not None and point.y.value is not None]
    if not points:
        return None
    xs, ys = spanned(point.x for point in points), spanned(point.y for point in points)
    across = Scale.around(scatter.x_label, xs + ys if scatter.diagonal else xs)
    up = replace(across, label=scatter.y_label) if scatter.diagonal else Scale.around(scatter.y_label, ys)
    draw = partial(
        _draw_points, points=points, across=across, up=up, styles=styles, diagonal=scatter.diagonal
    )
    return Figure(scatter.title, scatter.caption, draw)


def _draw_points(
    canvas: Canvas,
    points: Sequence[Point],
    across: Scale,
    up: Scale,
    styles: RowStyles,
    diagonal: bool = False,
) -> None:
    plot = Plot(canvas, across, up)
    if diagonal:
        canvas.add(segment(*plot.at(up.low, up.low), *plot.at(up.high, up.high), "guide"))
    elif across.low < 0 < across.high:
        canvas.add(segment(*plot.at(0, up.low), *plot.at(0, up.high), "guide"))
    for point in points:
        tip = f"{point.player}: {estimate_text(point.x)}, {estimate_text(point.y)}"
        canvas.add(plot.cross(styles.style(point.player), point.x, point.y, tip))
    canvas.legend({point.player: styles.style(point.player) for point in points})


def _bars(bars: Bars, styles: RowStyles) -> Figure | None:
    if not bars.categories or not bars.series:
        return None
    series_styles = {name: styles.style(name) for name in bars.series}
    return Figure(bars.title, bars.caption, partial(grouped_bars, bars=bars, series_styles=series_styles))
