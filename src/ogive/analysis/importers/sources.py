"""Reads the files and folders that a user names as tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.cell_values import DecimalMark
from ogive.analysis.importers.delimited import read_delimited
from ogive.analysis.importers.formats import plain_table, run_file, table_from_records
from ogive.analysis.importers.inspect_logs import read_eval_file
from ogive.analysis.importers.log_folders import logs_for, logs_in
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.where import wanted_values
from ogive.analysis.importers.workbooks import read_workbook
from ogive.core.errors import UsageError
from ogive.core.tables.json_records import looks_like_json, read_records
from ogive.core.tables.parquet import PARQUET_SUFFIXES, read_parquet
from ogive.core.tables.spreadsheets import SPREADSHEET_SUFFIXES
from ogive.core.tables.text import STANDARD_INPUT, read_text
from ogive.store.folder import STORE_FILE

Source: TypeAlias = Path | SourceTable  # A table is one that a Python caller gave.


class _TrialFile(NamedTuple):
    """One trial of a run that has a file for each. Together they make one table."""

    run: Path
    record: Mapping[str, Any]


@dataclass(frozen=True)
class ImportOptions:
    """What the user said about how to read the sources."""

    where: Sequence[str] = ()  # Each is COLUMN=VALUE.
    decimal: DecimalMark | None = None
    pass_words: Sequence[str] = ()  # In the column of scores, these are passes and other words failures.
    on_read: Callable[[str], None] | None = None  # Is given the line that says how foreign files were read.


def read_sources(sources: Sequence[Source], options: ImportOptions) -> list[SourceTable]:
    found: dict[Source, Source] = {}  # Each file once, however it was named.
    for source in sources:
        if isinstance(source, Path):
            found |= {path.resolve(): path for path in _expand(source)}
        else:
            found[source] = source
    paths = [source for source in found.values() if isinstance(source, Path)]
    studies = {}
    folders = [path for path in paths if path.is_dir()]
    if folders:
        from ogive.analysis.importers.studies import read_studies

        studies = read_studies(folders)
    read: dict[Source, SourceTable | _TrialFile] = {}
    for source in found.values():
        if isinstance(source, Path):
            read[source] = studies.get(source) or _read_file(source)
        else:
            read[source] = source
    return with_options(_with_trials_joined(read), options)


def with_options(tables: list[SourceTable], options: ImportOptions) -> list[SourceTable]:
    """The tables as the user asked for them to be read, and only the rows asked for."""
    words = frozenset(cell_values.word_key(cell_values.label(word)) for word in options.pass_words)
    tables = [replace(table, decimal=options.decimal, pass_words=words) for table in tables]
    for table in tables:
        if not table.lines or not table.columns:
            raise UsageError(f"{table.path} holds no results. Give a source with at least one row.")
    return _selected(tables, options.where)


def _expand(source: Path) -> list[Path]:
    """The paths that a source stands for: itself, or the logs in a folder that is not a study."""
    if source != STANDARD_INPUT and not source.exists():
        raise UsageError(f"There is no file or folder {source}. Check the path.")
    if source.name == STORE_FILE:
        return [source.parent]
    if not source.is_dir():
        return logs_for(source)
    if (source / STORE_FILE).is_file():
        return [source]
    logs = logs_in(source)
    if not logs:
        raise UsageError(
            f"{source} holds no study, Inspect logs or lm-evaluation-harness samples (which it writes with "
            "--log_samples), and no run of HELM, Terminal-Bench or Harbor. Name the study's own folder, or "
            "each table's file."
        )
    return logs


def _read_file(path: Path) -> SourceTable | _TrialFile:
    suffix = path.suffix.lower()
    if suffix == ".eval":
        return read_eval_file(path)
    if suffix in SPREADSHEET_SUFFIXES:
        return plain_table(read_workbook(path))
    if suffix in PARQUET_SUFFIXES:
        columns = read_parquet(path)
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        table = table_from_records(path, enumerate(rows, 1))
        return replace(table, unit="row") if table.unit == "line" else table
    text, caveats = read_text(path)
    if not (looks_like_json(text) or suffix in (".json", ".jsonl", ".ndjson")):
        return plain_table(read_delimited(path, text).with_caveats(*caveats))
    records = read_records(path, text)
    first = list(islice(records, 2))
    run = run_file(path, first[0][1]) if len(first) == 1 else None
    if run:
        table_from_records(path, first)  # So that an error names this file, and not the run's.
        return _TrialFile(run, first[0][1])
    return table_from_records(path, chain(first, records)).with_caveats(*caveats)


def _with_trials_joined(files: Mapping[Source, SourceTable | _TrialFile]) -> list[SourceTable]:
    paths = (source for source in files if isinstance(source, Path))
    whole = {path.resolve() for path in paths if isinstance(files[path], SourceTable)}
    runs = defaultdict(list)
    for file in files.values():
        if isinstance(file, _TrialFile) and file.run not in whole:
            runs[file.run].append(file.record)
    tables = []
    for file in files.values():
        if isinstance(file, SourceTable):
            tables.append(file)
        elif file.run in runs:
            tables.append(table_from_records(file.run, enumerate(runs.pop(file.run), 1)))
    return tables


def _usual_rows(table: SourceTable, named: Collection[str]) -> SourceTable:
    for name, value in table.usual_rows.items():
        if name not in named:
            labels = table.labels(table.find(name))
            table = table.select_rows([row for row, label in enumerate(labels) if label == value])
    return table


def _selected(tables: list[SourceTable], where: Sequence[str]) -> list[SourceTable]:
    """The rows that have, in each column named, one of the values given for it."""
    wanted = wanted_values(where)
    tables = [_usual_rows(table, wanted) for table in tables]
    for name, values in wanted.items():
        labels = [table.labels(table.require(name, "--where")) for table in tables]
        present = dict.fromkeys(chain(*labels))
        if not values <= present.keys():
            raise UsageError.unknown(name, min(values - present.keys()), list(present)[:60])
        rows = [[row for row, label in enumerate(column) if label in values] for column in labels]
        tables = [table.select_rows(kept) for table, kept in zip(tables, rows, strict=True) if kept]
    return tables
