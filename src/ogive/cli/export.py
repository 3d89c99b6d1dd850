"""`ogive export`: one row for each trial."""

import csv
import shlex
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError
from ogive.core.text import printable, spreadsheet_safe
from ogive.core.user_code import import_extra

if TYPE_CHECKING:
    from ogive.analysis.study import Study


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    EVAL = "eval"


def export(
    folder: options.Folder,
    format: Annotated[Format, typer.Option(help="JSON Lines, CSV, or Inspect's logs.")] = Format.JSONL,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where Inspect's logs go. By default the study's logs/."),
    ] = None,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Each trial's chat messages, in OpenAI's form.")
    ] = False,
    key: Annotated[bool, typer.Option("--key", help="With --transcripts: add each case's key.")] = False,
    json: JsonFlag = False,
) -> None:
    """Print one row for each trial, or write logs for `inspect view`."""
    from ogive.analysis.chat_transcripts import chat_transcripts
    from ogive.analysis.export import COLUMNS, trial_records
    from ogive.analysis.study import load_study

    if json and format is Format.CSV:
        raise UsageError(f"--json and --format {format} disagree. Give one of them.")
    if out and format is not Format.EVAL:
        raise UsageError(f"--out is for --format eval. To keep {format} in a file, add: > {out}")
    if transcripts and format is not Format.JSONL:
        raise UsageError(f"--transcripts writes JSON Lines. Leave out --format {format}.")
    if key and not transcripts:
        raise UsageError("--key is for --transcripts. Add that, or leave it out.")
    study = load_study(folder)
    if format is Format.EVAL:
        _write_logs(study, (out or folder / "logs").expanduser(), json)
    elif format is Format.CSV:
        columns = dict.fromkeys([*COLUMNS, *(name for record in trial_records(study) for name in record)])
        _print_csv(list(columns), trial_records(study))
    else:
        for record in chat_transcripts(study, key=key) if transcripts else trial_records(study):
            print_json(record, indent=None)


def _write_logs(study: "Study", out: Path, json: bool) -> None:
    import_extra("inspect_ai", "inspect")
    from ogive.adapters.inspect.logs import eval_files
    from ogive.report.files import write_whole

    if not any(row.trials for row in study.rows):
        raise UsageError(f"The study in {study.folder} has no finished trial to export. Run it first.")
    if out.is_file():
        raise UsageError(f"{out} is a file, and each row gets a log of its own. Give --out a folder.")
    paths = []
    for name, content in eval_files(study):
        write_whole(out / name, content)
        paths.append(str(out / name))
    if json:
        print_json({"logs": paths})
    else:
        print(printable("\n".join(paths)))
    tell(f"To read them: inspect view --log-dir {shlex.quote(str(out))}")


def _print_csv(columns: list[str], records: Iterable[dict[str, Any]]) -> None:
    writer = csv.DictWriter(sys.stdout, columns, lineterminator="\n")
    writer.writeheader()
    for record in records:
        writer.writerow(
            {k: spreadsheet_safe(printable(v)) if isinstance(v, str) else v for k, v in record.items()}
        )
