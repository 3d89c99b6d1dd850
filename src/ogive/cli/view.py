"""`ogive view`: serve a study's card, and keep it up to date."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, Status, print_json, tell
from ogive.core.errors import UsageError


def view(
    folder: options.Folder,
    port: Annotated[
        int | None, typer.Option(metavar="P", min=1, max=65535, help="By default, any free port.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Serve a study's card on this machine, and update it as trials land. It only reads."""
    import asyncio

    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name the folder that `ogive run` has as --out.")
    try:
        asyncio.run(_serve(folder, port or 0, json))
    except KeyboardInterrupt:
        raise typer.Exit(Status.INTERRUPTED) from None


async def _serve(folder: Path, port: int, json: bool) -> None:
    import asyncio

    from ogive.report.live.server import serving
    from ogive.store.folder import STORE_FILE

    async with serving(folder, port) as address:
        if json:
            print_json({"url": address}, indent=None)
        else:
            print(address)
        sys.stdout.flush()
        if not (folder / STORE_FILE).is_file():
            tell(f"There is no study in {folder} yet. The page will wait for one.")
        tell(
            "Open that address, and keep it private: the page holds the seed and the keys. Ctrl-C ends this."
        )
        await asyncio.Event().wait()
