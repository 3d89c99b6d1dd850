"""`ogive doctor`: check the machine and an endpoint."""

from typing import Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, Status, print_json
from ogive.core.errors import UsageError
from ogive.core.text import printable


@options.with_sampling_flags
def doctor(
    player: Annotated[
        str | None, typer.Argument(metavar="PLAYER", help="A player to check with a few tiny calls.")
    ] = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    json: JsonFlag = False,
    **sampling: Any,
) -> None:
    """Check that this machine can sandbox commands, and that a player's endpoint can be measured."""
    import asyncio

    from ogive.core.settings import Settings, validated
    from ogive.engine.doctor import check_player
    from ogive.players.registry import build_player
    from ogive.sandbox import check_machine

    given = {"model": model, "base_url": base_url, **sampling}
    flags = [name for name, value in given.items() if value is not None]
    if player is None and flags:
        flag = flags[0].replace("_", "-")
        raise UsageError(f"--{flag} describes a player. Name one too, as in: ogive doctor compatible/MODEL")
    chosen = None if player is None else build_player(player, validated(Settings, given, "setting"))
    machine = asyncio.run(check_machine())
    endpoint = asyncio.run(check_player(chosen)) if chosen else []
    # Most families need no sandbox, so a named player is judged on its own checks.
    ok = all(check.status != "failed" for check in (endpoint if chosen else machine))
    if json:
        checks = [{"name": c.name, "status": c.status, "detail": c.detail} for c in (*machine, *endpoint)]
        print_json({"ok": ok, "checks": checks})
    else:
        for check in (*machine, *endpoint):
            print(printable(f"{check.status:<8} {check.name}: {check.detail}".removesuffix(": ")))
    raise typer.Exit(Status.DONE if ok else Status.CHECK_FAILED)
