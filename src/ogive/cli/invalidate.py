"""`ogive invalidate`: label a trial so that it no longer counts."""

from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError


def invalidate(
    folder: options.Folder,
    trial: options.TrialNumber,
    why: Annotated[str, typer.Option(metavar="TEXT", help="The reason, which the card shows.")],
    json: JsonFlag = False,
) -> None:
    """Label a trial invalid. It is kept and shown, has no score, and the next run plays its case again."""
    from ogive.report.card_files import refresh_cards
    from ogive.store.folder import amending

    if not why.strip():
        raise UsageError("The reason is blank. Say with --why what was wrong with the trial.")
    with amending(folder) as store:
        _, found = store.trial(trial)
        store.add_label(trial, why)
    if json:
        print_json({"trial": trial, "outcome": "invalid", "was": found.outcome, "why": why})
    else:
        print(f"Trial {trial} ({found.outcome}) is labelled invalid. The next run plays its case again.")
    for note in refresh_cards(folder):
        tell(note.text)
