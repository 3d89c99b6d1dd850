"""`ogive doctor`: check the machine and an endpoint."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, Status, print_json
from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.core.player import Check


@options.with_sampling_flags
def doctor(
    player: Annotated[
        str | None, typer.Argument(metavar="PLAYER", help="A player to check with a few tiny calls.")
    ] = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    header: options.Headers = None,
    api_key_env: options.ApiKeyEnv = None,
    sandbox: options.Sandbox = None,
    debug: options.Debug = False,
    json: JsonFlag = False,
    **sampling: Any,
) -> None:
    """Check that this machine can sandbox commands, and that a player's endpoint can be measured."""
    import asyncio

    from ogive.sandbox import check_machine

    given = {
        "model": model,
        "base_url": base_url,
        "header": header or None,
        "api_key_env": api_key_env,
        **sampling,
    }
    flags = [name for name, value in given.items() if value is not None]
    if player is None and flags:
        flag = flags[0].replace("_", "-")
        raise UsageError(f"--{flag} describes a player. Name one too, as in: ogive doctor compatible/MODEL")
    endpoint = [] if player is None else _player_checks(player, {**given, "sandbox": sandbox, "debug": debug})
    machine = asyncio.run(check_machine(sandbox))
    # Most families need no sandbox, so a named player is judged on its own checks.
    ok = all(check.status != "failed" for check in (endpoint if player else machine))
    if json:
        checks = [{"name": c.name, "status": c.status, "detail": c.detail} for c in (*machine, *endpoint)]
        print_json({"ok": ok, "checks": checks})
    else:
        for check in (*machine, *endpoint):
            print(printable(f"{check.status:<8} {check.name}: {check.detail}".removesuffix(": ")))
    raise typer.Exit(Status.DONE if ok else Status.CHECK_FAILED)


def _player_checks(name: str, given: Json) -> Sequence["Check"]:
    import asyncio

    from ogive.engine.doctor import check_player
    from ogive.engine.run_log import run_log
    from ogive.engine.study_spec import make_spec
    from ogive.players.registry import build_player

    spec = make_spec([name], [], given, default_family="sat")
    with run_log(spec):  # Never opened, so it only prints, and hides secrets as it does in a run.
        return asyncio.run(check_player(build_player(name, spec.settings(spec.players[0]))))
