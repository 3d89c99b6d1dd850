"""`ogive run`: measure players on families."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.interpreter import without_garbage_collection
from ogive.cli.old_side import old_side
from ogive.cli.output import JsonFlag
from ogive.core.arguments import parse_amount


@options.with_sampling_flags
def run(
    players: Annotated[
        list[str], typer.Argument(metavar="PLAYER", help="Such as anthropic/MODEL; or one study.toml.")
    ],
    family: Annotated[
        list[str] | None,
        typer.Option(
            "--family",
            "-f",
            metavar="FAMILY",
            help="Or a file of questions. With any options; repeatable. By default digits and sat-size.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The study's folder. By default runs/FAMILY.")
    ] = None,
    seed: options.Seed = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Scored trials for each player and family.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="W", help="Stop once the interval is this wide.")
    ] = None,
    schedule: Annotated[
        str | None, typer.Option(metavar="adaptive|sweep|staircase", help="How levels are chosen.")
    ] = None,
    levels: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,C", help="Play only these; a sweep unless --schedule says. Repeats are weights."
        ),
    ] = None,
    bank: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Ask only the questions that tell, and estimate the score on all."),
    ] = None,
    repeats: Annotated[int | None, typer.Option(metavar="K", help="Play each case this many times.")] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="OLD", help="The old side of a duel: a player, or a study as DIR or DIR:ROW."),
    ] = None,
    until_decided: Annotated[
        bool,
        typer.Option(
            "--until-decided", help="Stop the duel at its verdict. Exit status 1 is worse, and 3 undecided."
        ),
    ] = False,
    margin: Annotated[
        str | None,
        typer.Option(metavar="M", help="Also stop once the scores differ by less, as in 0.05 or 5%."),
    ] = None,
    old_setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A flag's value for the old side alone; repeatable."),
    ] = None,
    model: options.Model = None,
    minutes: options.Minutes = None,
    episode_tokens: Annotated[
        int | None,
        typer.Option(metavar="N", help="The tokens, in and out, that one multi-turn episode may use."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that the study may ever spend.")
    ] = None,
    price: Annotated[str | None, typer.Option(metavar="IN,OUT", help="Dollars per million tokens.")] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", help="The most trials in flight for each player. By default 8.")
    ] = None,
    retries: Annotated[
        int | None, typer.Option(metavar="N", help="How often a failed call is tried again. By default 5.")
    ] = None,
    base_url: options.BaseUrl = None,
    header: options.Headers = None,
    api_key_env: options.ApiKeyEnv = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name of the player's rows, in place of its own.")
    ] = None,
    meta: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A number or a date to draw the rows against; repeatable."),
    ] = None,
    unchanged: Annotated[
        bool,
        typer.Option(
            "--unchanged", help="Resume on your word that your functions and families are as they were."
        ),
    ] = False,
    sandbox: options.Sandbox = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before spending.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan and its worst-case cost, and call no model.")
    ] = False,
    debug: options.Debug = False,
    json: JsonFlag = False,
    **sampling: Any,
) -> None:
    """Measure players on families. The same command again resumes the study, or extends it."""
    with without_garbage_collection():
        from ogive.cli.running import measure
        from ogive.engine.duel.sides import with_opponent
        from ogive.engine.study_spec import make_spec

    given = {
        "out": out,
        "seed": seed,
        "trials": trials,
        "precision": precision,
        "schedule": schedule,
        "levels": options.numbers("--levels", levels, "2,3,4"),
        "bank": bank,
        "repeats": repeats,
        "against": old_side(against, old_setting or []),
        "until_decided": until_decided or None,
        "margin": None if margin is None else parse_amount(margin, "--margin"),
        "model": model,
        "minutes": minutes,
        "episode_tokens": episode_tokens,
        "budget": budget,
        "price": options.numbers("--price", price, "3,15"),
        "concurrency": concurrency,
        "retries": retries,
        "base_url": base_url,
        "headers": header or None,
        "api_key_env": api_key_env,
        "label": label,
        "meta": meta or None,
        "unchanged": unchanged or None,
        "debug": debug or None,
        **sampling,
        "sandbox": sandbox,
        "scheduler": scheduler,
    }
    spec = with_opponent(make_spec(players, family or [], given))
    measure(spec, json=json, ask=not yes, dry_run=dry_run)
