"""`ogive compare`: whether players really differ."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json, tell


def compare(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE",
            help="Studies; CSV, TSV, JSON Lines, Parquet or workbooks; results of Inspect, "
            "lm-evaluation-harness, HELM, Terminal-Bench, Harbor, promptfoo or py-irt. "
            "At most 256 MiB a file.",
        ),
    ],
    score: options.Score = None,
    cluster: options.Cluster = None,
    by: Annotated[list[str] | None, options.column("Also compare within each group. Repeatable.")] = None,
    interval: options.Intervals = options.Interval.AUTO,
    player: options.Player = None,
    item: options.Item = None,
    players: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only these players.")] = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    lower_is_better: options.Direction = None,
    pass_words: options.PassWords = None,
    decimal: options.Decimal = None,
    cheap: Annotated[str | None, typer.Option(metavar="PLAYER", help="Route between this player...")] = None,
    strong: Annotated[str | None, typer.Option(metavar="PLAYER", help="...and this one, by --by.")] = None,
    cost: Annotated[str | None, options.column("What an item cost, for routing.")] = None,
    tolerance: Annotated[str, typer.Option(metavar="T", help="What routing may lose on a group.")] = "0.02",
    all_pairs: Annotated[bool, typer.Option("--all-pairs", help="List every pair, however many.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the pairs as CSV.")] = None,
    json: JsonFlag = False,
) -> None:
    """Say whether players really differ, and what the items can resolve."""
    from rich.console import Console

    from ogive._statistics.comparing import compare_results

    result = compare_results(
        options.on_read(json),
        *sources,
        score=score,
        cluster=cluster,
        by=by,
        interval=interval.value,
        player=player,
        item=item,
        # Given once, it is a list. Given for each player, a name may hold commas.
        players=players[0] if players and len(players) == 1 else players,
        where=where,
        pool=pool,
        out_of=out_of,
        lower_is_better=lower_is_better,
        pass_=pass_words,
        decimal=decimal,
        cheap=cheap,
        strong=strong,
        cost=cost,
        tolerance=tolerance,
        all_pairs=all_pairs,
        html=html,
        csv=csv,
    )
    for path in filter(None, (html, csv)):
        tell(f"Wrote {path}")
    if json:
        print_json(result.to_dict())
    else:
        result._print(Console())
