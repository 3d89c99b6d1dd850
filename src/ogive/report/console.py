"""Text and tables for a terminal."""

import textwrap
from collections.abc import Collection, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from ogive.core.text import printable

INDENT = "  "
_GUTTER = "  "


def words(text: str, style: str = "") -> Text:
    """Words that rich takes neither for markup nor for control codes, and never cuts short."""
    return Text.assemble((printable(text), style), overflow="fold")


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def wrapped(text: str, width: int, indent: str = INDENT, style: str = "") -> list[Text]:
    lines = textwrap.wrap(one_line(text), width - len(indent), break_on_hyphens=False)
    return [Text(indent) + words(line, style) for line in lines]


def aligned(rows: Sequence[Sequence[str]], right: Collection[int]) -> list[str]:
    """Cells in columns, of which those at the positions `right` align to the right."""
    columns = []
    for index, column in enumerate(zip(*rows, strict=False)):
        width = max(map(cell_len, column))
        pads = [(cell, " " * (width - cell_len(cell))) for cell in column]
        columns.append([pad + cell if index in right else cell + pad for cell, pad in pads])
    return [_GUTTER.join(column[line] for column in columns).rstrip() for line in range(len(rows))]


def titled_table(
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    numeric: Collection[int] = (),
    caption: str = "",
    width: int = 80,
    keys: int = 1,
) -> Iterator[Text]:
    """No name or number is broken: a table too wide goes on below, repeating its first `keys` columns."""
    cells = [[one_line(cell) for cell in row] for row in (columns, *rows)]

    def lines(part: Sequence[int]) -> list[str]:
        right = [place for place, column in enumerate(part) if column in numeric]
        return [INDENT + line for line in aligned([[row[column] for column in part] for row in cells], right)]

    parts = [list(range(keys))]
    for column in range(keys, len(columns)):
        if len(parts[-1]) > keys and max(map(cell_len, lines([*parts[-1], column]))) > width:
            parts.append(list(range(keys)))
        parts[-1].append(column)
    yield Text()
    yield words(INDENT + title, "bold")
    for head, *body in map(lines, parts):
        yield words(head, "dim")
        yield from map(words, body)
    yield from wrapped(caption, width, style="dim")
