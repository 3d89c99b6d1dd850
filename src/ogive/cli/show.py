"""`ogive show`: read one trial."""

from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json


def show(
    folder: options.Folder,
    trial: options.TrialNumber,
    key: Annotated[bool, typer.Option("--key", help="Add the case's key and what grading gathered.")] = False,
    json: JsonFlag = False,
) -> None:
    """Print a trial's transcript and its verdict."""
    from ogive.analysis.trial_record import read_record
    from ogive.report.transcript import transcript_json, transcript_text
    from ogive.store.folder import reading

    with reading(folder) as store:
        record = read_record(store, trial)
    if json:
        print_json(transcript_json(record, key=key))
    else:
        print(transcript_text(record, key=key))
