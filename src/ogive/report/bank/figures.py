"""A bank's pictures: its items against its players, and the error against the items asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ogive.analysis.bank.summary import BankSummary
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_text
from ogive.core.text import counted
from ogive.report.charts.canvas import Canvas, Figure
from ogive.report.charts.plot import Plot
from ogive.report.charts.scales import Scale, percent
from ogive.report.charts.series_style import SeriesStyle, segment
from ogive.report.markup import tag

_MIN_ITEMS_DRAWN = 4
_MAX_SHARE_DRAWN = 0.7  # Beyond it every error falls to nothing, which flattens the rest.


@dataclass(frozen=True)
class Measured:
    """A player that was measured with the bank."""

    name: str
    trials: int
    score: Estimate
    style: SeriesStyle


def bank_figures(bank: BankSummary, measured: Sequence[Measured] = ()) -> list[Figure]:
    caption = (
        "An item stands at the score of a player who passes it half the time, and tells most about "
        "players near it. Beyond the bank's own players, its place is a guess."
    )
    unplaced = bank.items - sum(bank.difficulties)
    if unplaced:
        caption += f" This leaves out {counted(unplaced, 'item')} that stronger players fail more often."
    figures = [Figure("Items against players", caption, partial(_draw_items, bank=bank, measured=measured))]
    if len(_drawn(bank)) > 1:
        caption = "The root mean square error of the score, for players held out of the bank."
        if measured:
            caption += " An upright line marks the items asked here."
        draw = partial(_draw_errors, bank=bank, measured=measured)
        figures.append(Figure("Error against items asked", caption, draw))
    return figures


def _draw_items(canvas: Canvas, bank: BankSummary, measured: Sequence[Measured]) -> None:
    counts = Scale.around("items", [0, *bank.difficulties], whole=True)
    plot = Plot(canvas, Scale.of_shares("score on the whole set"), counts, height=120)
    step = 1 / len(bank.difficulties)
    for place, count in enumerate(bank.difficulties):
        (left, top), (right, bottom) = plot.at(place * step, count), plot.at((place + 1) * step, 0)
        tip = tag("title", f"{count:,} at {place * step:.0%} to {(place + 1) * step:.0%}")
        canvas.add(
            tag("rect", tip, x=left, y=top, width=right - left - 1, height=bottom - top, class_="speck")
        )
    canvas.bottom += 4
    canvas.paragraph(f"The bank's {len(bank.scores):,} players", kind="soft")
    canvas.add(
        [plot.x.rule(score, canvas.bottom + 1, canvas.bottom + 13, "whisker") for score in bank.scores]
    )
    canvas.bottom += 18
    for each in measured:
        text = estimate_text(each.score, share=True)
        canvas.paragraph(f"{each.name}: {text}")
        low, high = plot.x.scale.ends(each.score)
        y = canvas.bottom + 6
        marker = each.style.marker(plot.x(each.score.value or 0), y, tip=text)
        canvas.add(each.style.group(segment(plot.x(low), y, plot.x(high), y, "interval"), marker))
        canvas.bottom += 16


def _drawn(bank: BankSummary) -> list[tuple[int, float, float, float]]:
    rows = [(each.items, each.random_error, each.subset_error, each.error) for each in bank.validation]
    return [row for row in rows if _MIN_ITEMS_DRAWN <= row[0] <= _MAX_SHARE_DRAWN * bank.items]


def _draw_errors(canvas: Canvas, bank: BankSummary, measured: Sequence[Measured]) -> None:
    counts, *errors = zip(*_drawn(bank), strict=True)
    x_scale = Scale.around(
        "items asked", [*counts, *(each.trials for each in measured)], log=True, whole=True
    )
    y_scale = Scale.around("error", [error for line in errors for error in line], log=True, text=percent)
    plot = Plot(canvas, x_scale, y_scale)
    for each in measured:
        canvas.add(each.style.group(plot.x.rule(each.trials, plot.top, plot.top + plot.height, "drop")))
    # In the text's colour, since the series' colours stand for players.
    dashes = {"random items": "2 3", "a fixed subset": "7 3", "chosen by the bank": None}

    def line(places: Sequence[tuple[float, float]], name: str) -> str:
        return tag("g", SeriesStyle().line(places), stroke_dasharray=dashes[name])

    def sample(name: str, x: float, y: float) -> str:
        return line([(x, y), (x + 22, y)], name)

    for name, values in zip(dashes, errors, strict=True):
        canvas.add(line([plot.at(*point) for point in zip(counts, values, strict=True)], name))
    canvas.key(((name, partial(sample, name)) for name in dashes), 26)
