"""A duel's picture: the evidence for each verdict, pair by pair, under the line at which it stops."""

from functools import partial

from markupsafe import Markup

from ogive.analysis.decisions import Decision
from ogive.core.number_format import level_text
from ogive.report.charts.canvas import Canvas, Figure
from ogive.report.charts.plot import Plot
from ogive.report.charts.scales import Scale
from ogive.report.charts.series_style import SeriesStyle
from ogive.report.markup import tag

_LEAST_SHOWN = 0.05
_HEADROOM = 3.0
# Each verdict's name in the key, its colour and its dashes.
_LINES = {
    "better": ("better", "c0", None),
    "worse": ("worse", "c1", "7 3"),
    "equivalent": ("within the margin", "c2", "2 3"),
}


def evidence_figure(decision: Decision) -> Figure | None:
    if not decision.pairs:
        return None
    caption = (
        f"The duel stops when a line reaches {level_text(decision.bar)}. Wherever that happens, "
        "the chance of a wrong verdict is at most 5%. Evidence of 1 is none."
    )
    if decision.order == "bank":
        caption = (
            f"The duel stops once a line has reached {level_text(decision.bar)} and the pairs drawn at "
            "random agree. Evidence of 1 is none."
        )
    caption += f" Below {_LEAST_SHOWN:g}, a line runs along the bottom."
    return Figure(f"Evidence on {decision.new} against {decision.old}", caption, partial(_draw, decision))


def _draw(decision: Decision, canvas: Canvas) -> None:
    highest = max(max(each.better, each.worse, each.equivalent or 0) for _, each in decision.path)
    top = max(decision.bar * _HEADROOM, min(highest, decision.bar * 1000))
    x = Scale.around("pairs", [0, decision.pairs], whole=True)
    plot = Plot(canvas, x, Scale("evidence", _LEAST_SHOWN, top, log=True))
    canvas.add(plot.rule(1, "zero"), plot.rule(decision.bar))
    canvas.write(
        f"stop at {level_text(decision.bar)}", plot.x.left + 4, plot.y(decision.bar) - 9, kind="soft"
    )
    key = []
    for verdict, (name, colour, dashes) in _LINES.items():
        values = [(pairs, getattr(evidence, verdict)) for pairs, evidence in decision.path]
        places = [plot.at(pairs, value) for pairs, value in values if value is not None]
        if places:
            canvas.add(_line(colour, dashes, places, reached=decision.verdict == verdict))
            key.append((name, partial(_sample, colour, dashes)))
    canvas.key(key, 28)


def _line(colour: str, dashes: str | None, places: list[tuple[float, float]], reached: bool) -> Markup:
    plain = SeriesStyle()
    end = plain.marker(*places[-1], 4.4) if reached else None
    return tag("g", tag("g", plain.line(places), stroke_dasharray=dashes), end, class_=colour)


def _sample(colour: str, dashes: str | None, x: float, y: float) -> Markup:
    return _line(colour, dashes, [(x, y), (x + 22, y)], reached=False)
