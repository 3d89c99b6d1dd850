"""`ogive compare`: whether players really differ."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError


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

    from ogive.analysis.comparison.compare import compare_sources
    from ogive.analysis.comparison.loading import CompareRequest
    from ogive.analysis.comparison.routing import RoutingOptions
    from ogive.analysis.importers.column_layout import Columns
    from ogive.report.comparison.html import comparisons_html
    from ogive.report.comparison.json_and_csv import comparisons_json, pairs_csv
    from ogive.report.comparison.terminal import print_comparisons
    from ogive.report.files import write_whole

    if (cheap or strong) and not (cheap and strong and by):
        raise UsageError("Routing needs --cheap, --strong and a column to route by, as in --by tier.")
    options.check_outputs(sources, [path for path in (html, csv) if path])
    columns = Columns(player, item, score, cluster, list(dict.fromkeys(by or ())), cost, _names(players))
    request = CompareRequest(
        options.import_options(where, decimal, pass_words, json=json),
        columns,
        options.full_marks(out_of),
        pool,
        lower_is_better,
        wald=interval is options.Interval.WALD,
    )
    routes = RoutingOptions(cheap, strong, options.parse_amount(tolerance, "--tolerance"))
    comparisons = compare_sources(sources, request, routes)
    if html:
        write_whole(html, comparisons_html(comparisons, all_pairs=all_pairs))
        tell(f"Wrote {html}")
    if csv:
        write_whole(csv, pairs_csv(comparisons))
        tell(f"Wrote {csv}")
    if json:
        print_json(comparisons_json(comparisons))
    else:
        print_comparisons(comparisons, Console(), all_pairs=all_pairs)


def _names(given: list[str] | None) -> list[str]:
    """The names in --players. Given once, it is a list; given for each player, a name may hold commas."""
    names = given or []
    if len(names) == 1:
        names = names[0].split(",")
    return [name.strip() for name in names if name.strip()]
