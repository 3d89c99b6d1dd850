"""`ogive report`: print the card and write its page."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli.output import JsonFlag, print_json, tell


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="One study's folder, or several.")],
    json: JsonFlag = False,
) -> None:
    """Print a study's card and write DIR/card.html."""
    from rich.console import Console

    from ogive.analysis.card import build_card
    from ogive.analysis.study import load_studies
    from ogive.report.html import CARD_FILE, write_card
    from ogive.report.json import card_json
    from ogive.report.terminal import print_card

    card = build_card(load_studies(folders))
    if json:
        print_json(card_json(card))
    else:
        print_card(card, Console())
    write_card(card, folders[0] / CARD_FILE)
    tell(f"Wrote {folders[0] / CARD_FILE}")
