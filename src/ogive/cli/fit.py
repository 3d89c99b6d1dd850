"""`ogive fit`: a curve through anyone's trials."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json
from ogive.core.text import printable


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
    from ogive.analysis.table_curves import FitOptions
    from ogive.analysis.table_fits import fit_sources
    from ogive.report.comparison.fits import fit_lines, fits_json

    guess_rate = None if guess is None else options.parse_amount(guess, "--guess")
    fit_options = FitOptions(log, guess_rate, options.pass_rate(at), level, passed, player, item, cluster)
    fits = fit_sources(files, options.import_options(where, decimal, pass_words, json=json), fit_options)
    if json:
        print_json(fits_json(fits))
    else:
        print(printable("\n".join(fit_lines(fits))))
