"""Two grids with a row for each player: against the items, and against the other players."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from markupsafe import Markup

from ogive.analysis.comparison.item_map import MISSING, SHADES, item_map
from ogive.analysis.comparison.results import Comparison
from ogive.core.number_format import number_text
from ogive.core.text import first_few
from ogive.report.charts.canvas import Canvas
from ogive.report.charts.text_width import LINE, text_width, wrapped
from ogive.report.comparison.amounts import difference_text, p_text
from ogive.report.comparison.pair_lookup import pair_address
from ogive.report.markup import tag

_OPACITIES = (0.14, 0.32, 0.5, 0.68, 1.0)
_MIN_COLUMN_WIDTH = 2.5
_MIN_SPACED_WIDTH = 5  # Narrower columns run together, and are too hard to point at.
_SWATCH = 12


def draw_items(comparison: Comparison, canvas: Canvas) -> None:
    left, rows = _names(canvas, [each.player for each in comparison.ranked])
    found = item_map(comparison, int((canvas.width - left) / _MIN_COLUMN_WIDTH))
    width = (canvas.width - left) / len(found.columns)
    spaced = width >= _MIN_SPACED_WIDTH
    for (top, height), shades in zip(rows, found.shades.tolist(), strict=True):
        if spaced:
            for place, shade in enumerate(shades):
                canvas.add(_cell(shade, left + place * width, top, width - 1, height - 1))
        else:
            for shade, start, count in _stretches(shades):
                canvas.add(_cell(shade, left + start * width, top, count * width, height - 1))
    if spaced:
        top = rows[0][0]
        for place, items in enumerate(found.columns):
            box = _box(left + place * width, top, width, canvas.bottom - top)
            canvas.add(tag("path", tag("title", first_few(items)), d=box, fill_opacity="0"))
    canvas.bottom += 4
    each = len(found.columns[0])
    pooled = f", up to {each:,} averaged in a column" if each > 1 else ""
    label = f"Items, from the highest scores to the lowest{pooled}"
    canvas.paragraph(label, centre=(left + canvas.width) / 2)
    share = comparison.scores.bounded
    key = {number_text(found.max_score, share=share): SHADES - 1, "between": SHADES // 2}
    key |= {number_text(found.min_score, share=share): 0, "missing": MISSING}
    drawn = set(found.shades.ravel().tolist())
    if any(0 < shade < SHADES - 1 for shade in drawn):
        drawn.add(SHADES // 2)  # It stands for every shade between the ends.
    _legend(canvas, {name: shade for name, shade in key.items() if shade in drawn})


def draw_pairs(comparison: Comparison, number: int, canvas: Canvas) -> None:
    """Draws which pairs are resolved, above the diagonal only: the rest would say the same."""
    names = [f"{place + 1}. {each.player}" for place, each in enumerate(comparison.ranked)]
    left, rows = _names(canvas, names)
    width = min((canvas.width - left) / len(names), 2 * LINE)
    for a, b, pair in comparison.ranked_pairs:
        shade = SHADES - 1 if pair.resolved else 0
        if pair.p is None:
            shade = MISSING
        holm = p_text(pair.p_holm, significant=pair.resolved)
        tip = f"{pair.a} minus {pair.b}: {difference_text(pair)}, Holm's p {holm}"
        top, height = rows[a]
        cell = _cell(shade, left + b * width, top, width * 0.9, height - 1)
        canvas.add(tag("g", tag("title", tip), cell, data_href=pair_address(number, pair.a, pair.b)))
    step = 5 if len(names) <= 60 and width > 4 else 25
    for place in range(step, len(names), step):
        x = min(left + (place - 0.5) * width, canvas.width - text_width(str(place)) / 2)
        canvas.write(str(place), x, canvas.bottom + LINE / 2, "middle", "soft")
    canvas.bottom += LINE
    canvas.paragraph("The other player's place in the ranking", centre=(left + canvas.width) / 2)
    key = {"resolved": SHADES - 1, "not resolved": 0}
    if any(pair.p is None for pair in comparison.pairs):
        key["not tested"] = MISSING
    _legend(canvas, key)


def _names(canvas: Canvas, names: Sequence[str]) -> tuple[float, list[tuple[float, float]]]:
    """Writes the names down the left. It returns where the grid starts, and each row's top and height."""
    room = min(max(map(text_width, names)) + 1, canvas.width * 0.45)
    rows = []
    for name in names:
        lines, top = wrapped(name, room), canvas.bottom
        padding = 8 if len(names) <= 12 else 0
        for number, line in enumerate(lines):
            canvas.write(line, 0, top + padding / 2 + LINE * (number + 0.5))
        canvas.bottom += LINE * len(lines) + padding
        rows.append((top, canvas.bottom - top))
    return room + 8, rows


def _stretches(shades: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Each stretch of one shade, with where it starts and its length."""
    start = 0
    for shade, stretch in groupby(shades):
        count = len(list(stretch))
        yield shade, start, count
        start += count


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:.2f} {y:.1f}h{width:.2f}v{height:.1f}h{-width:.2f}z"


def _cell(shade: int, x: float, y: float, width: float, height: float) -> Markup:
    if shade == MISSING:
        return tag("path", d=_box(x, y + height / 2 - 1, width, 2), class_="piece truncated")
    return tag("path", d=_box(x, y, width, height), class_="piece pass", fill_opacity=str(_OPACITIES[shade]))


def _legend(canvas: Canvas, shades: dict[str, int]) -> None:
    def sample(shade: int, x: float, middle: float) -> Markup:
        return _cell(shade, x, middle - _SWATCH / 2, _SWATCH, _SWATCH)

    canvas.key(((name, partial(sample, shade)) for name, shade in shades.items()), _SWATCH + 5)
