"""`ogive fit`: a curve through anyone's trials."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_result


def fit(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Columns level and passed, or level, passes and trials."),
    ],
    log: Annotated[
        bool | None, typer.Option("--log/--linear", help="The dial's scale.", show_default=False)
    ] = None,
    guess: Annotated[
        str | None, typer.Option(metavar="RATE", help="The pass rate that guessing earns.")
    ] = None,
    at: options.At = None,
    level: Annotated[str | None, options.column("The column of levels.")] = None,
    passed: Annotated[str | None, options.column("The column of results.")] = None,
    player: options.Player = None,
    item: Annotated[
        str | None, options.column("Rows with the same value here repeat one task; or `none`.")
    ] = None,
    cluster: options.Cluster = None,
    where: options.Where = None,
    pass_words: options.PassWords = None,
    decimal: options.Decimal = None,
    json: JsonFlag = False,
) -> None:
    """Find where the pass rate falls to one half, for each player in a table."""
    from ogive._statistics.fitting import fit_results

    result = fit_results(
        options.on_read(json),
        *files,
        log=log,
        guess=guess,
        at=at,
        level=level,
        passed=passed,
        player=player,
        item=item,
        cluster=cluster,
        where=where,
        pass_=pass_words,
        decimal=decimal,
    )
    print_result(result, json)
