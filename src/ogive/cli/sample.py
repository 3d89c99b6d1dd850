"""`ogive sample`: print cases."""

from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell


def sample(
    family: options.FamilySpec,
    level: options.Level = None,
    seed: options.Seed = None,
    count: Annotated[int, typer.Option("-n", "--count", metavar="N", min=1, max=10**6, help="How many.")] = 1,
    key: Annotated[bool, typer.Option("--key", help="Add each case's key and tags.")] = False,
    sandbox: options.Sandbox = None,
    json: JsonFlag = False,
) -> None:
    """Print cases as JSON Lines. A study with the same seed plays the same cases."""
    import asyncio

    from ogive.core.family import Host
    from ogive.engine.case_sampling import random_seed, sample_records
    from ogive.families.registry import load_family

    chosen = load_family(family)
    asyncio.run(chosen.prepare(Host(sandbox)))
    drawn = None if seed or key else random_seed()
    for record in sample_records(chosen, seed or drawn, level, count, key=key):
        print_json(record, indent=None)
    if drawn and not chosen.design.multi_turn:
        tell(f"To grade replies to these cases, `ogive import` will need: --seed {drawn}")
