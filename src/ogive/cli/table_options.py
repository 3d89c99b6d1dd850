"""The options of the commands that read results."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli.output import tell
from ogive.core.arguments import full_marks
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.analysis.comparison.loading import CompareRequest
    from ogive.analysis.importers.column_layout import Columns


class MarkName(StrEnum):
    POINT = "point"
    COMMA = "comma"


class Interval(StrEnum):
    AUTO = "auto"
    WALD = "wald"


def column(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="COL", help=help, show_default=False)
    return option


Score = Annotated[str | None, column("The scores: any column of numbers or verdicts.")]
Player = Annotated[str | None, column("The column that names the players.")]
Item = Annotated[str | None, column("The column that names the items.")]
Cluster = Annotated[str | None, column("Items with the same value here are not independent; or `none`.")]
Where = Annotated[list[str] | None, typer.Option(metavar="COL=VALUE", help="Only these rows. Repeatable.")]
PassWords = Annotated[
    list[str] | None,
    typer.Option("--pass", metavar="WORD", help="The score that means a pass; others fail. Repeatable."),
]
Decimal = Annotated[
    MarkName | None, typer.Option(help="The decimal mark, where the file leaves it in doubt.")
]
At = Annotated[
    str | None, typer.Option(metavar="RATE", help="Find the level of this pass rate, such as 80%.")
]
OutOf = Annotated[float | None, typer.Option(metavar="N", help="Full marks, where they are not 1.")]
Pool = Annotated[bool, typer.Option("--pool", help="Treat several families or tasks as one set of items.")]
Intervals = Annotated[Interval, typer.Option(help="`wald` is the mean ± 1.96 standard errors.")]
Direction = Annotated[
    bool | None,
    typer.Option(
        "--lower-is-better/--higher-is-better",
        help="By default lower is better for cost, tokens, calls, time and errors.",
        show_default=False,
    ),
]


def compare_request(
    columns: "Columns",
    where: list[str] | None,
    pool: bool,
    out_of: float | None,
    pass_words: list[str] | None,
    decimal: MarkName | None,
    json: bool,
) -> "CompareRequest":
    from ogive._statistics.reading import import_options
    from ogive.analysis.comparison.loading import CompareRequest

    reading = import_options(on_read(json), where, decimal, pass_words)
    return CompareRequest(reading, columns, full_marks(out_of), pool)


def on_read(json: bool) -> Callable[[str], None]:
    """With `json`, the line that says what was read goes to standard error."""
    return tell if json else _show


def _show(line: str) -> None:
    print(printable(line))
