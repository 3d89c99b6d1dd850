"""`ogive export`: one row for each trial."""

import csv
import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json
from ogive.core.errors import UsageError
from ogive.core.text import printable, spreadsheet_safe


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def export(
    folder: options.Folder,
    format: Annotated[Format, typer.Option(help="JSON Lines or CSV.")] = Format.JSONL,
    json: JsonFlag = False,
) -> None:
    """Print one row for each trial."""
    from ogive.analysis.export import COLUMNS, trial_records
    from ogive.analysis.study import load_study

    if json and format is not Format.JSONL:
        raise UsageError(f"--json and --format {format} disagree. Give one of them.")
    study = load_study(folder)
    if format is Format.CSV:
        columns = dict.fromkeys([*COLUMNS, *(name for record in trial_records(study) for name in record)])
        _print_csv(list(columns), trial_records(study))
    else:
        for record in trial_records(study):
            print_json(record, indent=None)


def _print_csv(columns: list[str], records: Iterable[dict[str, Any]]) -> None:
    writer = csv.DictWriter(sys.stdout, columns, lineterminator="\n")
    writer.writeheader()
    for record in records:
        writer.writerow(
            {k: spreadsheet_safe(printable(v)) if isinstance(v, str) else v for k, v in record.items()}
        )
