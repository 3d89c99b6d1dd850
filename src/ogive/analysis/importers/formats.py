"""The one way from records to a table, whether they come from JSON, from Parquet or from Python."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from ogive.analysis.importers import (
    harbor,
    helm,
    inspect_logs,
    lm_eval_logs,
    promptfoo,
    py_irt,
    terminal_bench,
)
from ogive.analysis.importers.footers import without_footers
from ogive.analysis.importers.harness_logs import reading
from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.errors import UsageError

Records: TypeAlias = Iterable[tuple[int, Mapping[str, Any]]]  # Each with its line, or its row.

_EXPORTED = {"player", "family", "trial", "case", "level", "outcome"}


@dataclass(frozen=True)
class _Format:
    tool: str
    recognises: Callable[[Mapping[str, Any]], bool]  # From the first record.
    read: Callable[[Path, Records], SourceTable]


_FORMATS = (
    _Format(inspect_logs.TOOL, inspect_logs.is_inspect_log, inspect_logs.read_json_log),
    _Format(lm_eval_logs.TOOL, lm_eval_logs.is_lm_eval_sample, lm_eval_logs.read_lm_eval_log),
    _Format(helm.TOOL, helm.is_instance, helm.read_instances),
    _Format(py_irt.TOOL, py_irt.is_subject, py_irt.read_subjects),
    _Format(terminal_bench.TOOL, terminal_bench.is_results, terminal_bench.read_results),
    _Format(harbor.TOOL, harbor.is_results, harbor.read_results),
    _Format(promptfoo.TOOL, promptfoo.is_results, promptfoo.read_results),
)


def table_from_records(path: Path, records: Records) -> SourceTable:
    """`path` names the records in messages, and need not exist."""
    remaining = iter(records)
    first = next(remaining, None)
    if first is None:
        return table_of(path, ())
    _, record = first
    if "lm_eval_version" in record:
        raise UsageError(f"{path} holds only totals. Run lm_eval with --log_samples, and name its folder.")
    for known in _FORMATS:
        if known.recognises(record):
            with reading(path, known.tool):
                return known.read(path, chain([first], remaining))
    return plain_table(table_of(path, chain([first], remaining)))


def plain_table(table: SourceTable) -> SourceTable:
    """A table that no harness wrote is one of ogive's exports, or else a user's own."""
    if set(table.keys) >= _EXPORTED:
        return replace(table, origin=Origin.OGIVE)
    if promptfoo.is_csv(table.headers):
        raise UsageError(f"{table.path} is promptfoo's CSV, which ogive does not read. Have it write JSON.")
    return without_footers(table)


def run_file(path: Path, record: Mapping[str, Any]) -> Path | None:
    """If this record is one trial of a run that has a file for each, the file of the whole run."""
    if harbor.is_trial(record):
        return harbor.run_file(path)
    if terminal_bench.is_trial(record):
        return terminal_bench.run_file(path)
    return None
