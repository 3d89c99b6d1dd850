"""The options of the commands that read results."""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ogive.cli.output import tell
from ogive.core.errors import UsageError
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.analysis.importers.sources import ImportOptions


class MarkName(StrEnum):
    POINT = "point"
    COMMA = "comma"


_DECIMAL_MARKS: dict[MarkName | None, Literal[".", ","]] = {MarkName.POINT: ".", MarkName.COMMA: ","}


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


def import_options(
    where: list[str] | None,
    decimal: MarkName | None,
    pass_words: list[str] | None = None,
    *,
    json: bool = True,
) -> "ImportOptions":
    """With `json`, the line that says what was read goes to standard error."""
    from ogive.analysis.importers.sources import ImportOptions

    if not all(word.strip() for word in pass_words or ()):
        raise UsageError("--pass is empty. Give the word that means a pass, as in --pass resolved.")
    return ImportOptions(where or (), _DECIMAL_MARKS.get(decimal), pass_words or (), tell if json else _show)


def _show(line: str) -> None:
    print(printable(line))


def full_marks(out_of: float | None) -> float | None:
    if out_of is not None and not 0 < out_of < math.inf:
        raise UsageError(f"--out-of is {out_of:g}. Give the full marks: a number above 0.")
    return out_of


def pass_rate(at: str | None) -> float | None:
    if at is None:
        return None
    rate = parse_amount(at, "--at")
    if not 0 < rate < 1:
        raise UsageError(f"Cannot use {at!r} for --at. Give a pass rate between 0 and 1, as in 0.8 or 80%.")
    return rate


def parse_amount(text: str, option: str) -> float:
    """A number from 0 up, as in 0.05 or 5%."""
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise UsageError(f"Cannot use {text!r} for {option}. Give a number from 0 up, as in 0.05 or 5%.")
    return number / 100 if "%" in text else number


def check_outputs(sources: list[Path], outputs: list[Path]) -> None:
    taken = {source.resolve() for source in sources}
    for output in outputs:
        if output.resolve() in taken or (output.exists() and output.suffix in (".sqlite", ".eval", ".jsonl")):
            raise UsageError(f"Writing {output} would replace results. Choose another name.")
        taken.add(output.resolve())
