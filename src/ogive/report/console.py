"""Text and tables for a terminal."""

from collections.abc import Collection, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from ogive.core.text import printable


def words(text: str, style: str = "") -> Text:
    """Words that rich takes neither for markup nor for control codes, and never cuts short."""
    return Text(printable(text), style, overflow="fold")


def indented(part: RenderableType, depth: int = 2) -> Padding:
    return Padding(part, (0, 0, 0, depth), expand=False)


def titled_table(
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    numeric: Collection[int] = (),
    caption: str = "",
) -> Iterator[RenderableType]:
    """The columns at the `numeric` positions align to the right."""
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, column in enumerate(columns):
        grid.add_column(words(column), overflow="fold", justify="right" if place in numeric else "left")
    for cells in rows:
        grid.add_row(*map(words, cells))
    yield ""
    yield indented(words(title, "bold"))
    yield indented(grid)
    if caption:
        yield indented(words(caption, "dim"))
