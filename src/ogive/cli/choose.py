"""`ogive choose`: the cheapest row that meets a bar."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options
from ogive.cli.output import JsonFlag, Status, print_json, tell
from ogive.core.arguments import parse_amount, pass_rate
from ogive.core.errors import UsageError


def choose(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="One study's folder, or several.")],
    need: Annotated[
        list[str],
        typer.Option(
            metavar="EXPR", help="In quotes, as in 'threshold>=40' or 'sat:score>=0.8'; repeatable."
        ),
    ],
    family: Annotated[
        str | None, typer.Option("--family", "-f", metavar="FAMILY", help="For needs that name none.")
    ] = None,
    chance: Annotated[
        str, typer.Option(metavar="P", help="How sure it must be that a row meets every need.")
    ] = "0.8",
    at: table_options.At = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure here, as SVG and PNG.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Name the cheapest row that meets every need, and write DIR/choice.html. Exit status 1 if none does."""
    from rich.console import Console

    from ogive.analysis.card import build_card
    from ogive.analysis.choosing import choice as choosing
    from ogive.analysis.choosing.needs import read_needs
    from ogive.analysis.study import load_studies
    from ogive.report.card_files import CHOICE_FILE
    from ogive.report.choice import choice_figures, choice_html, choice_json, print_choice
    from ogive.report.figure_files import save_figures
    from ogive.report.files import write_whole

    min_chance = parse_amount(chance, "--chance")
    if not 0 < min_chance <= 0.99:
        raise UsageError(f"--chance is {chance}. Give a chance above 0 and at most 0.99, as in 0.95 or 95%.")
    if figures and figures.exists() and not figures.is_dir():
        raise UsageError(f"{figures} is a file. Give --figures a folder.")
    card = build_card(load_studies(folders), pass_rate(at), caps=())
    choice = choosing.choose(read_needs(need, card.families, family), min_chance)
    if figures:
        save_figures(choice_figures(choice, card), figures)
    page = folders[0] / CHOICE_FILE
    try:
        write_whole(page, choice_html(choice, card))
        written = f"Wrote {page}"
    except OSError as error:
        written = f"Could not write {page} ({error.strerror}). For the figures, give --figures a folder."
    if json:
        print_json(choice_json(choice))
    else:
        print_choice(choice, Console())
    tell(written)
    if choice.chosen is None:
        raise typer.Exit(Status.CHECK_FAILED)
