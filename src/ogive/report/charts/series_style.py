"""How a series is told from the others: by colour and shape, so that colour is never the only cue."""

from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from ogive.report.markup import Content, tag

_COLOURS = 7  # The classes c0 to c6 of the stylesheet.
_DASHES = (None, "7 3", "2 3")
# Corners around the centre, each shape with about the area of the unit circle.
_SHAPES: tuple[tuple[tuple[float, float], ...], ...] = (
    (),
    ((-0.88, -0.88), (0.88, -0.88), (0.88, 0.88), (-0.88, 0.88)),
    ((0, -1.35), (1.25, 0.9), (-1.25, 0.9)),
    ((0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)),
    ((0, 1.35), (1.25, -0.9), (-1.25, -0.9)),
    ((0, -0.5), (1.1, -1.1), (1.1, 1.1), (0, 0.5), (-1.1, 1.1), (-1.1, -1.1)),
)


@dataclass(frozen=True)
class SeriesStyle:
    """A series' look. Without a number it has the text's colour."""

    number: int | None = None

    def group(self, *content: Content) -> Markup:
        if self.number is None:
            return tag("g", content)
        return tag("g", content, class_=f"c{self.number % _COLOURS}", data_series=self.number)

    def marker(self, x: float, y: float, radius: float = 3.8, *, kind: str = "mark", tip: str = "") -> Markup:
        title = tag("title", tip) if tip else None
        corners = _SHAPES[(self.number or 0) % len(_SHAPES)]
        if corners:
            outline = points((x + across * radius, y + down * radius) for across, down in corners)
            return tag("polygon", title, points=outline, class_=kind)
        return tag("circle", title, cx=x, cy=y, r=radius, class_=kind)

    def line(self, places: Iterable[tuple[float, float]], kind: str = "line") -> Markup:
        dashes = _DASHES[(self.number or 0) // _COLOURS % len(_DASHES)]
        return tag("polyline", points=points(places), class_=kind, stroke_dasharray=dashes)

    def swatch(self) -> Markup:
        """The marker alone, to stand beside a name in HTML."""
        marker = self.group(self.marker(6, 6, 4.2))
        return tag("svg", marker, class_="swatch", viewBox="0 0 12 12", aria_hidden="true")


def points(places: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)


def segment(x1: float, y1: float, x2: float, y2: float, kind: str) -> Markup:
    return tag("path", d=f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}", class_=kind)
