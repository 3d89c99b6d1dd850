"""Every figure of a family: those that all families have, and those that it describes itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.level_bins import Bin
from ogive.core.findings import Bars, Difference, Point, Scatter
from ogive.core.number_format import estimate_text
from ogive.core.transcripts import Outcome
from ogive.report import phrases
from ogive.report.bank.figures import Measured, bank_figures
from ogive.report.card import curves, tradeoffs
from ogive.report.card.duels import evidence_figure
from ogive.report.card.row_styles import RowStyles
from ogive.report.charts.bars import Piece, Stack, grouped_bars, stacked_bars
from ogive.report.charts.canvas import Canvas, Figure
from ogive.report.charts.forest_plot import ForestRow, forest
from ogive.report.charts.plot import Plot
from ogive.report.charts.scales import Scale, spanned
from ogive.report.charts.series_style import segment

MAX_PAIRS = 10  # With more, a figure shows neighbours alone.
_MAX_NARROW = 5  # A forest plot of more players takes two columns.


def family_figures(family: FamilyCard, styles: RowStyles) -> list[Figure]:
    measured, fitted = family.rows_by_headline.values(), curves.pass_rates(family, styles)
    # Thresholds need no figure of their own, since they stand under their curves.
    headlines = [_headlines(rows, styles) for rows in measured if not rows[0].headline_is_threshold]
    if any(each.verdict and each.cut_short for each in family.decisions):
        headlines, fitted = list(map(_after_a_duel, headlines)), fitted and _after_a_duel(fitted)
    leading = [
        *(_differences(family, measure) for measure in family.differences_by_measure),
        *(_scatter(block, styles) for block in family.blocks if isinstance(block, Scatter)),
    ]
    figures = [*headlines, *leading, fitted] if headlines else [fitted, *leading]
    figures += [
        *(figure for rows in measured for figure in tradeoffs.against_meta(family, rows, styles)),
        *_banks(family, styles),
        curves.scores(family, styles),
        curves.tokens(family, styles),
        *(tradeoffs.token_caps(family, rows, styles) for rows in measured),
        *(tradeoffs.costs(family, rows, styles) for rows in measured),
        curves.narrowing(family, styles),
        *(_bars(block, styles) for block in family.blocks if isinstance(block, Bars)),
    ]
    return [figure for figure in (*map(evidence_figure, family.decisions), *figures) if figure]


def outcomes(family: FamilyCard, row: Row, styles: RowStyles) -> Figure | None:
    def stack(each: Bin) -> Stack:
        levels = {"low": each.low, "high": each.high} if family.has_levels else {}
        pieces = [
            Piece(kind, each.outcomes[kind], styles.address(row, outcome=kind, **levels))
            for kind in Outcome
            if each.outcomes.get(kind)
        ]
        label = phrases.bin_text(each) if family.has_levels else "all"
        return Stack(label, pieces, f"{each.passes:,}/{each.trials:,}")

    if not row.source.trials:
        return None
    stacks = [stack(each) for each in row.bins]
    kinds = [outcome for outcome in Outcome if row.outcomes.get(outcome)]
    heading, title = (family.dial.name, "Outcomes by level") if family.has_levels else ("trials", "Outcomes")
    draw = partial(stacked_bars, stacks=stacks, headings=(heading, "passed/scored"), kinds=kinds)
    return Figure(f"{title} for {row.source.label}", "", draw)


def _after_a_duel(figure: Figure) -> Figure:
    """A saved figure leaves behind the rows' notes, which say this too."""
    warning = "These intervals do not allow for a duel's stopping at its verdict."
    return replace(figure, caption=f"{figure.caption} {warning}")


def _banks(family: FamilyCard, styles: RowStyles) -> list[Figure]:
    banks, measured = {}, defaultdict(list)
    for row in family.ranked_rows:
        if row.source.bank and row.trials:
            label, result = row.source.label, row.source.bank
            banks[result.bank.digest] = result.bank
            measured[result.bank.digest].append(
                Measured(label, row.trials, result.score, styles.style(label))
            )
    return [figure for digest, bank in banks.items() for figure in bank_figures(bank, measured[digest])]


def _headlines(rows: Sequence[Row], styles: RowStyles) -> Figure:
    def entry(row: Row) -> ForestRow:
        text = phrases.quantity_text(row, row.headline)
        return ForestRow(row.source.label, row.headline.estimate, text, styles.style(row.source.label))

    entries = [entry(row) for row in rows]
    measure = rows[0].headline.label
    draw = partial(forest, entries=entries, label=measure, share=rows[0].headline.share)
    return Figure(f"By player: {measure}", "With 95% intervals.", draw, wide=len(rows) > _MAX_NARROW)


def _differences(family: FamilyCard, measure: str) -> Figure:
    differences = family.differences_by_measure[measure]
    quantity = differences[0].quantity
    caption = "With 95% intervals. A filled point is a resolved difference, and a hollow one is not."
    if any(each.lost_to_correction for each in differences):
        caption += " One that misses zero is hollow because of Holm's correction for the number of pairs."
    neighbours = family.neighbour_differences(measure)
    if len(differences) > MAX_PAIRS and neighbours:
        differences, caption = neighbours, f"Between neighbours in rank. {caption}"
    entries = [_difference(each) for each in differences]
    label = f"difference in {measure}, in percentage points" if quantity.share else f"difference in {measure}"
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


def _scatter(scatter: Scatter, styles: RowStyles) -> Figure | None:
    points = [point for point in scatter.points if point.x.value is not None and point.y.value is not None]
    if not points:
        return None
    xs, ys = spanned(point.x for point in points), spanned(point.y for point in points)
    if scatter.diagonal:
        x_scale = Scale.around(scatter.x_label, xs + ys)
        y_scale = replace(x_scale, label=scatter.y_label)
    else:
        x_scale, y_scale = Scale.around(scatter.x_label, xs), Scale.around(scatter.y_label, ys)
    draw = partial(
        _draw_points,
        points=points,
        x_scale=x_scale,
        y_scale=y_scale,
        styles=styles,
        diagonal=scatter.diagonal,
    )
    return Figure(scatter.title, scatter.caption, draw)


def _draw_points(
    canvas: Canvas,
    points: Sequence[Point],
    x_scale: Scale,
    y_scale: Scale,
    styles: RowStyles,
    diagonal: bool = False,
) -> None:
    plot = Plot(canvas, x_scale, y_scale)
    if diagonal:
        canvas.add(segment(*plot.at(y_scale.low, y_scale.low), *plot.at(y_scale.high, y_scale.high), "guide"))
    elif x_scale.low < 0 < x_scale.high:
        canvas.add(segment(*plot.at(0, y_scale.low), *plot.at(0, y_scale.high), "guide"))
    for point in points:
        tip = f"{point.player}: {estimate_text(point.x)}, {estimate_text(point.y)}"
        # A family gives a single run's figures with no ends at all.
        one_run = all(end is None for each in (point.x, point.y) for end in (each.low, each.high))
        canvas.add(plot.cross(styles.style(point.player), point.x, point.y, tip, exact=one_run))
    canvas.legend({point.player: styles.style(point.player) for point in points})


def _bars(bars: Bars, styles: RowStyles) -> Figure | None:
    if not bars.categories or not bars.series:
        return None
    series_styles = {name: styles.style(name) for name in bars.series}
    return Figure(bars.title, bars.caption, partial(grouped_bars, bars=bars, series_styles=series_styles))
