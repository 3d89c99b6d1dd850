"""`ogive reply`: give an outside player's answer."""

import math
import sys
from json import loads
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError
from ogive.core.moves import Move, ToolCall, Usage
from ogive.core.text import clip, counted

if TYPE_CHECKING:
    from ogive.players.outside.mailbox import Message

_MAX_TOKENS = 10**12


def reply(
    folder: options.Folder,
    trial: Annotated[
        int, typer.Argument(metavar="TRIAL", min=1, max=options.MAX_TRIAL, help="From `ogive next`.")
    ],
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The reply. By default it is standard input.")
    ] = None,
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Call this tool; repeatable.")
    ] = None,
    args: Annotated[
        list[str] | None,
        typer.Option(metavar="JSON", help="The arguments of each --tool, or - for standard input."),
    ] = None,
    turn: Annotated[
        int | None, typer.Option(metavar="N", help="Refuse the reply unless it answers this turn.")
    ] = None,
    unchecked: Annotated[
        bool, typer.Option("--unchecked", help="Pass on a model's unknown tool or broken JSON as it is.")
    ] = False,
    stop: Annotated[
        str | None,
        typer.Option(
            metavar="WORD", help="Why the reply ended: truncated, refused, or an API's word for it."
        ),
    ] = None,
    input_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=_MAX_TOKENS, help="What the model read.")
    ] = None,
    output_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=_MAX_TOKENS, help="What it wrote, with reasoning.")
    ] = None,
    cost: Annotated[float | None, typer.Option(metavar="USD", min=0, help="What this reply cost.")] = None,
    json: JsonFlag = False,
) -> None:
    """Answer a message from `ogive next`, with text or with tool calls."""
    from ogive.engine.outside_replies import awaited_message, send_reply
    from ogive.players.function_reply import finish_of
    from ogive.players.outside.mailbox import OutsideReply

    finish = finish_of(stop)
    if cost is not None and not math.isfinite(cost):
        raise UsageError(f"--cost is {cost}. Give it in dollars, or leave it out.")
    message = awaited_message(folder, trial)
    if turn not in (None, message.turn):
        raise UsageError(f"Trial {trial} is at turn {message.turn}, not {turn}. This reply was not used.")
    calls = _calls(tool or [], args or [])
    if not unchecked:
        for call in calls:
            _check_call(call, message)
    if text is None and not calls:
        text = _standard_input()
    move = Move(text or "", calls, finish=finish, usage=Usage(input_tokens, output_tokens))
    send_reply(folder, message, OutsideReply(move, cost))
    if json:
        print_json({"trial": trial, "turn": message.turn})
    else:
        tell(f"Sent to trial {trial}.")


def _calls(tools: list[str], arguments: list[str]) -> tuple[ToolCall, ...]:
    if not arguments:
        arguments = ["{}"] * len(tools)
    if len(arguments) != len(tools):
        raise UsageError(
            f"There are {counted(len(tools), 'tool')} and {counted(len(arguments), 'set')} of arguments. "
            "Give each --tool its own --args, which is {} for a tool that takes none."
        )
    given = [_standard_input() if each == "-" else each for each in arguments]
    return tuple(ToolCall("", name, each) for name, each in zip(tools, given, strict=True))


def _check_call(call: ToolCall, message: "Message") -> None:
    """A slip in typing the command must not cost the player an action."""
    if not message.tools:
        raise UsageError(f"Trial {message.trial} offers no tools. Reply with text.")
    names = [tool["name"] for tool in message.tools]
    if call.name not in names:
        raise UsageError.unknown("tool", call.name, names)
    try:
        is_object = isinstance(loads(call.arguments), dict)
    except (ValueError, RecursionError):
        is_object = False
    if not is_object:
        raise UsageError(
            f"--args {clip(call.arguments, 80)!r} is not a JSON object. "
            """Write it as in --args '{"name": "value"}'."""
        )


def _standard_input() -> str:
    if sys.stdin.isatty():
        tell("Type the reply, and end it with Ctrl-D.")
    text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    if not text:
        raise UsageError('Standard input is empty. Give the reply there or as TEXT, which is "" if blank.')
    return text
