"""`ogive estimate`: scores on a whole bank, from results on some of its items."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json


def estimate(
    bank: Annotated[Path, typer.Argument(metavar="BANK", help="From `ogive calibrate`.")],
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE", help="Results on its items: whatever `compare` reads.")
    ],
    score: options.Score = None,
    pass_words: options.PassWords = None,
    player: options.Player = None,
    item: options.Item = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    decimal: options.Decimal = None,
    json: JsonFlag = False,
) -> None:
    """Estimate each player's score on all of a bank's items, from its results on some."""
    from rich.console import Console

    from ogive.analysis.bank_tables.subset_scores import subset_scores
    from ogive.analysis.importers.column_layout import Columns
    from ogive.core.bank_file import read_bank
    from ogive.report.bank.subset_scores import print_scores, scores_json

    record = read_bank(bank)
    request = options.compare_request(
        Columns(player, item, score), where, pool, out_of, pass_words, decimal, json
    )
    scores = subset_scores(record, sources, request)
    if json:
        print_json(scores_json(scores))
    else:
        print_scores(scores, Console())
