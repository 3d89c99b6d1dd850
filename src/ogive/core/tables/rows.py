"""A row of cells, and which of a table's first rows is its header."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

ROWS_SEARCHED = 40

KnownNames: TypeAlias = Callable[[Sequence[str]], int]
"""How many of a row's cells are names that the caller expects in a header."""


class Row(NamedTuple):
    line: int
    cells: list[Any]  # Without the blank ones at its end. Those of a text file are all text.


def ranked_headers(rows: Sequence[Row], known: KnownNames) -> Iterator[tuple[Row, tuple[int, int, int]]]:
    """Each row that could be the header, with a rank that is highest for the likeliest."""
    for place, row in enumerate(rows):
        if len(row.cells) > 1:
            # Under a title the rows are wider, and under the wrong delimiter they are ragged.
            fitting = sum(1 < len(other.cells) <= len(row.cells) for other in rows[place + 1 :])
            yield row, (known([str(cell) for cell in row.cells]), fitting, len(row.cells))
