"""`ogive next`: print the message that awaits an outside player's reply."""

import math
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json
from ogive.core.errors import UsageError
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.engine.outside_replies import Next


def next(
    folder: options.Folder,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="Wait this long for a message to come.")
    ] = 0,
    trial: Annotated[
        int | None, typer.Option(metavar="T", min=1, max=options.MAX_TRIAL, help="Only this trial's.")
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="outside/NAME", help="Only this player's, or this row's.")
    ] = None,
    whole: Annotated[
        bool, typer.Option("--all", help="Print the whole conversation, and not only what is new.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Print the oldest message that awaits an outside player's reply, with the tools on offer."""
    from ogive.engine.outside_replies import next_message
    from ogive.report.outside_message import message_text

    if math.isnan(wait):
        raise UsageError("--wait is not a number. Give it in seconds.")
    found = next_message(folder, wait, trial, player)
    if json:
        print_json(_as_json(found))
    elif found.message:
        print(printable(message_text(found.message, whole=whole)))
    elif found.run_ended:
        print("The run has ended.")
    elif found.trial_ended:
        print(f"Trial {trial} has ended.")
    else:
        print("No message awaits a reply yet. Try --wait 60, and check that `ogive run` is still going.")


def _as_json(found: "Next") -> dict[str, Any]:
    state = {"done": found.run_ended, "trial_done": found.trial_ended}
    if found.message:
        return {**vars(found.message), **state}
    return {"trial": None, "turn": None, "player": None, "messages": [], "tools": [], **state}
