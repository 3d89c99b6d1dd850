"""`ogive check`: a regression check for CI."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, Status, print_json
from ogive.core.arguments import parse_amount
from ogive.core.text import printable


def check(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The results to beat: a source as for compare.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The results to check.")],
    margin: Annotated[
        str, typer.Option(metavar="M", help="The loss to put up with, as in 0.02 or 2%.")
    ] = "0",
    strict: Annotated[bool, typer.Option("--strict", help="Fail on too little data as well.")] = False,
    score: options.Score = None,
    cluster: options.Cluster = None,
    player: options.Player = None,
    item: options.Item = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    lower_is_better: options.Direction = None,
    pass_words: options.PassWords = None,
    decimal: options.Decimal = None,
    json: JsonFlag = False,
) -> None:
    """Fail if NEW is worse than OLD by more than a margin.

    The result is a regression (exit status 1), no regression (0), or too little data to know (0, or 1
    with --strict).
    """
    from ogive.analysis.comparison.regression import CheckOutcome, Margin, check_sources
    from ogive.analysis.importers.column_layout import Columns
    from ogive.report.comparison.regression import check_json, check_lines

    columns = Columns(player, item, score, cluster)
    request = options.compare_request(columns, where, pool, out_of, pass_words, decimal, json)
    request = replace(request, lower_is_better=lower_is_better)
    result = check_sources(old, new, request, Margin(parse_amount(margin, "--margin"), "%" in margin))
    ok = result.finding is CheckOutcome.NO_REGRESSION or (
        result.finding is CheckOutcome.INCONCLUSIVE and not strict
    )
    if json:
        print_json(check_json(result, ok=ok))
    else:
        print(printable("\n".join(check_lines(result))))
    if not ok:
        raise typer.Exit(Status.CHECK_FAILED)
