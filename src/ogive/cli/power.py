"""`ogive power`: the items needed for an effect, and the reverse."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_result


def power(
    pilot: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PILOT", help="Results to take the disagreement or sharpness from."),
    ] = None,
    effect: Annotated[
        str | None, typer.Option(metavar="D", help="The difference, or a threshold's loss, as in 0.05 or 5%.")
    ] = None,
    items: Annotated[
        int | None, typer.Option("--items", "-n", metavar="N", min=1, max=10**9, help="Shared items.")
    ] = None,
    discordance: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Items on which the players disagree. [default: 0.2]")
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help="For thresholds: the trials on each side."),
    ] = None,
    sharpness: Annotated[
        float | None, typer.Option(metavar="S", help="For thresholds: the players' sharpness, as on a card.")
    ] = None,
    log: Annotated[
        bool, typer.Option("--log", help="--sharpness is on a logarithmic dial. An --effect in % implies it.")
    ] = False,
    threshold: Annotated[
        bool, typer.Option("--threshold", help="Answer for thresholds, though the pilot is a sweep.")
    ] = False,
    power: Annotated[str, typer.Option(metavar="P", help="The chance of finding the difference.")] = "0.8",
    alpha: Annotated[str, typer.Option(metavar="A", help="The chance of a false alarm.")] = "0.05",
    pairs: Annotated[
        int, typer.Option(metavar="K", min=1, max=10**6, help="How many pairs will be tested.")
    ] = 1,
    score: options.Score = None,
    cluster: options.Cluster = None,
    player: options.Player = None,
    item: options.Item = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    pass_words: options.PassWords = None,
    decimal: options.Decimal = None,
    json: JsonFlag = False,
) -> None:
    """The items needed to find an --effect, or the effect that so many --items can find.

    With --sharpness, or an adaptive study as the pilot, it answers for thresholds and --trials.
    """
    from ogive._statistics.planning import power_results

    result = power_results(
        options.on_read(json),
        *pilot or (),
        effect=effect,
        items=items,
        discordance=discordance,
        trials=trials,
        sharpness=sharpness,
        log=log,
        threshold=threshold,
        power=power,
        alpha=alpha,
        pairs=pairs,
        score=score,
        cluster=cluster,
        player=player,
        item=item,
        where=where,
        pool=pool,
        out_of=out_of,
        decimal=decimal,
        pass_=pass_words,
    )
    print_result(result, json)
