"""`ogive import`: grade replies that were made elsewhere."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.text import counted, printable

if TYPE_CHECKING:
    from ogive.engine.imported.storing import Tally


def import_(
    cases: Annotated[Path, typer.Argument(metavar="CASES", help="What `ogive sample` printed.")],
    replies: Annotated[
        list[Path],
        typer.Argument(
            metavar="REPLIES", help="Lines with id and reply, or an OpenAI or Anthropic batch's results."
        ),
    ],
    player: Annotated[str, typer.Option(metavar="NAME", help="The row will be imported/NAME.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new study, or one to add to. [default: runs/FAMILY]")
    ] = None,
    seeds: Annotated[
        list[str] | None,
        typer.Option("--seed", metavar="S", help="The seed that `ogive sample` used. Repeatable."),
    ] = None,
    families: Annotated[
        list[str] | None,
        typer.Option("--family", "-f", metavar="FAMILY", help="As given to `ogive sample`, if it is a file."),
    ] = None,
    system: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The system prompt that was sent. Or @FILE.")
    ] = None,
    template: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What was sent around each {prompt}. Or @FILE.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="The cap that was sent.")] = None,
    price: Annotated[
        str | None, typer.Option(metavar="IN,OUT", help="What you paid, in dollars per million tokens.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Grade replies that were made elsewhere to `ogive sample`'s cases, and store them as a study."""
    import asyncio

    from ogive.analysis.card import build_card
    from ogive.analysis.study import load_studies
    from ogive.engine.imported.importing import ImportRequest, import_replies
    from ogive.report.card_files import refresh_cards

    settings = {
        "out": out,
        "system": system,
        "template": template,
        "max_tokens": max_tokens,
        "price": options.numbers("--price", price, "1.5,7.5"),
    }
    request = ImportRequest(cases, replies, player, families or (), seeds or (), settings)
    folder, tally = asyncio.run(import_replies(request, tell))
    if json:
        print_json({"study": str(folder), **vars(tally)})
    else:
        print(printable("\n".join(_lines(tally))))
    for note in refresh_cards(folder, build_card(load_studies([folder]))):
        tell(note.text)
    tell(f"For the results: ogive report {shlex.quote(str(folder))}")


def _lines(tally: "Tally") -> Iterator[str]:
    yield f"Graded and stored {counted(tally.scored, 'reply', 'replies')}."
    if tally.faults:
        yield f"Stored as faults, with no score: {counted(tally.faults, 'error')}."
    if tally.missing:
        yield f"Stored as faults, until a later import: {counted(tally.missing, 'case')} with no reply."
    if tally.already:
        yield f"Already in the study: {counted(tally.already, 'case')}."
    if tally.conflicting:
        yield (
            f"Left out: {counted(tally.conflicting, 'reply', 'replies')} to cases that have another already. "
            "To keep them, import them under another --player."
        )
