"""`ogive subset`: the items of a bank to run in another harness."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError


def subset(
    bank: Annotated[Path, typer.Argument(metavar="BANK", help="From `ogive calibrate`.")],
    count: Annotated[int, typer.Option("-n", "--count", metavar="N", help="How many items.")] = 50,
    json: JsonFlag = False,
) -> None:
    """List the ids of the items that tell most, one a line. A longer list begins with a shorter one."""
    from ogive.core.bank_file import read_bank
    from ogive.stats.bank.adaptive import subset as best_items

    record = read_bank(bank)
    if not 1 <= count <= len(record.items):
        raise UsageError(
            f"-n is {count}. Give a number from 1 to {len(record.items)}, the items in the bank."
        )
    if not record.helps:
        tell(f"{bank} does not help, so these are a random sample.")
    items = best_items(record, count)
    if json:
        print_json({"items": items})
    elif any("\n" in item or "\r" in item for item in items):
        raise UsageError(
            "Some of these ids hold line breaks, so they cannot be listed one a line. Add --json."
        )
    else:
        print("\n".join(items))
