"""`ogive show`: read one trial, or find trials."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError
from ogive.core.text import counted

if TYPE_CHECKING:
    from ogive.analysis.transcript_search import Match


class Part(StrEnum):
    PROMPT = "prompt"
    REASONING = "reasoning"
    REPLY = "reply"
    CALL = "call"
    RESULT = "result"


def show(
    folder: options.Folder,
    trial: Annotated[
        int | None, typer.Argument(metavar="TRIAL", help="A trial's number. Without one, trials are listed.")
    ] = None,
    key: Annotated[bool, typer.Option("--key", help="Add the case's key and what grading gathered.")] = False,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="List the trials that hold this, in any letter case.")
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Likewise, for a Python regular expression.")
    ] = None,
    parts: Annotated[
        list[Part] | None,
        typer.Option("--in", metavar="PART", help=f"Search only this: {', '.join(Part)}. Repeatable."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="List only these trials, by `export`'s columns. Repeatable."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Print a trial's transcript and its verdict, or search the transcripts."""
    if trial is not None:
        if search is not None or pattern is not None or parts or where:
            raise UsageError("--search, --pattern, --in and --where find trials. Leave out TRIAL, or them.")
        _show_trial(folder, trial, key=key, json=json)
        return
    from ogive.analysis.study import load_study
    from ogive.analysis.transcript_search import matching_trials, search_pattern

    wanted = search_pattern(search, pattern)
    if key:
        raise UsageError("--key is for one trial. Give its number, or leave the flag out.")
    if parts and wanted is None:
        raise UsageError("--in says where to search. Add --search or --pattern.")
    study = load_study(folder)
    matches = list(matching_trials(study, wanted, parts or (), where or ()))
    _list_matches(matches, sum(len(row.trials) for row in study.rows), json=json)


def _show_trial(folder: Path, trial: int, *, key: bool, json: bool) -> None:
    from ogive.analysis.trial_record import read_record
    from ogive.report.transcript import transcript_json, transcript_text
    from ogive.store.folder import reading

    with reading(folder) as store:
        record = read_record(store, trial)
    if json:
        print_json(transcript_json(record, key=key))
    else:
        print(transcript_text(record, key=key))


def _list_matches(matches: "Sequence[Match]", total: int, *, json: bool) -> None:
    from ogive.report.matches import match_lines

    if json:
        print_json({"matches": matches})
        return
    for line in match_lines(matches):
        print(line)
    tell(f"Found {len(matches):,} of {counted(total, 'trial')}.")
