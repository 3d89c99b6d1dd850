"""Reads the files and folders that a user names as tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.cell_values import DecimalMark
from ogive.analysis.importers.delimited import read_delimited
from ogive.analysis.importers.footers import without_footers
from ogive.analysis.importers.inspect_logs import is_inspect_log, read_eval_file, read_inspect_log
from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.lm_eval_logs import SAMPLES_FILE, is_lm_eval_sample, read_lm_eval_log
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.errors import UsageError
from ogive.core.tables.json_records import looks_like_json, read_records
from ogive.core.tables.text import STANDARD_INPUT, read_text
from ogive.store.folder import STORE_FILE

_EXPORTED = {"player", "family", "trial", "case", "level", "outcome"}
_INSPECT_JSON = "????-??-??T*_*.json"


@dataclass(frozen=True)
class ImportOptions:
    """What the user said about how to read the sources."""

    where: Sequence[str] = ()  # Each is COLUMN=VALUE.
    decimal: DecimalMark | None = None
    pass_words: Sequence[str] = ()  # In the column of scores, these are passes and other words failures.
    on_read: Callable[[str], None] | None = None  # Is given the line that says how foreign files were read.


def read_sources(sources: Sequence[Path], options: ImportOptions) -> list[SourceTable]:
    found = (path for source in sources for path in _expand(source))
    paths = list({path.resolve(): path for path in found}.values())
    studies = {}
    folders = [path for path in paths if path.is_dir()]
    if folders:
        from ogive.analysis.importers.studies import read_studies

        studies = read_studies(folders)
    words = frozenset(cell_values.label(word).casefold() for word in options.pass_words)
    tables = [studies.get(path) or _read_file(path) for path in paths]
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
    if not source.is_dir() or (source / STORE_FILE).is_file():
        return [source]
    logs = [
        path
        for path in sorted(source.rglob("*"))
        if path.suffix == ".eval" or path.match(_INSPECT_JSON) or SAMPLES_FILE.fullmatch(path.name)
    ]
    if not logs:
        raise UsageError(
            f"{source} holds no study, Inspect logs or lm-evaluation-harness samples (which it writes with "
            "--log_samples). Name the study's own folder, or each table's file."
        )
    return logs


def _read_file(path: Path) -> SourceTable:
    if path.suffix.lower() == ".eval":
        return read_eval_file(path)
    text, caveats = read_text(path)
    if looks_like_json(text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        table = _read_json(path, text)
    else:
        table = read_delimited(path, text)
    table = table.with_caveats(*caveats)
    if table.origin is not Origin.USER:
        return table
    if set(table.keys) >= _EXPORTED:
        return replace(table, origin=Origin.OGIVE)
    return without_footers(table)


def _read_json(path: Path, text: str) -> SourceTable:
    records = read_records(path, text)
    first = next(records, None)
    if first is None:
        return table_of(path, ())
    _, record = first
    if is_inspect_log(record):
        return read_inspect_log(path, record, record.get("samples") or ())
    if "lm_eval_version" in record:
        raise UsageError(f"{path} holds only totals. Run lm_eval with --log_samples, and name its folder.")
    if is_lm_eval_sample(record):
        return read_lm_eval_log(path, chain([first], records))
    return table_of(path, chain([first], records))


def _selected(tables: list[SourceTable], where: Sequence[str]) -> list[SourceTable]:
    """The rows that have, in each column named, one of the values given for it."""
    wanted: dict[str, set[str]] = {}
    for condition in where:
        name, equals, value = condition.partition("=")
        if not equals:
            raise UsageError(f"Cannot read --where {condition!r}. Write it as COLUMN=VALUE.")
        wanted.setdefault(cell_values.key(name), set()).add(cell_values.label(value))
    for name, values in wanted.items():
        labels = [table.labels(table.require(name, "--where")) for table in tables]
        present = dict.fromkeys(chain(*labels))
        if not values <= present.keys():
            raise UsageError.unknown(name, min(values - present.keys()), list(present)[:60])
        rows = [[row for row, label in enumerate(column) if label in values] for column in labels]
        tables = [table.select_rows(kept) for table, kept in zip(tables, rows, strict=True) if kept]
    return tables
