"""`ogive serve`: offer a waiting run to an MCP client."""

import signal
import sys
from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, tell
from ogive.core.errors import UsageError


def serve(
    folder: options.Folder,
    player: Annotated[
        str | None, typer.Option(metavar="outside/NAME", help="Who the client is, in a study of several.")
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Give this client at most N trials; 1 keeps them independent."),
    ] = None,
    json: JsonFlag = False,  # The protocol is JSON either way.
) -> None:
    """Let an MCP client play as an outside player, over standard input and output."""
    import asyncio

    from ogive.core.user_code import import_extra
    from ogive.engine.outside_session import OutsideSession

    import_extra("mcp", "mcp")
    from ogive.adapters.mcp.server import serve_on_stdio

    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name the folder that `ogive run` has as --out.")
    session = OutsideSession(folder, player, trials)
    session.check_player()
    if not session.has_begun():
        tell(f"Waiting for a run. Start one with: ogive run outside/NAME --out {folder.absolute()}")
    if sys.stdin.isatty():
        tell("This command is for an MCP client to start. To play by hand, use `ogive next`.")
    # The SDK reads in a thread, which Ctrl-C would wait for. There is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(serve_on_stdio(session))
