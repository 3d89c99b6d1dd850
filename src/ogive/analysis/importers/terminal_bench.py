"""Terminal-Bench's `results.json`, of a run or of one trial, with the run's `run_metadata.json`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.agent_trials import agent_name, seconds_between
from ogive.analysis.importers.harness_logs import (
    Result,
    by_run,
    counted_errors,
    differing_total,
    harness_table,
    read_beside,
)
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.unanswered import column_for

TOOL = "Terminal-Bench"
RESULTS_FILE = "results.json"

_SCORE = "is_resolved"
_TRIAL_NAME = re.compile(r".*?\.\d+-of-\d+\.(?P<run>.+)")
_ERRORS = ("unknown", "unknown_agent_error", "agent_installation_failed", "parse_error", "test_timeout")
_NO_MODE = ("unset", "none", None)
_NO_ANSWER = ("fatal_llm_parse_error", "context_length_exceeded", "output_length_exceeded")


def is_results(record: Mapping[str, Any]) -> bool:
    trials = record.get("results")
    if isinstance(trials, list) and trials and isinstance(trials[0], dict):
        return is_trial(trials[0])
    return is_trial(record)


def is_trial(record: Mapping[str, Any]) -> bool:
    """A record that names its player is a user's own, since Terminal-Bench's do not."""
    names_player = any(cell_values.key(field) in column_names.PLAYER for field in record)
    if names_player or not record.keys() & {_SCORE, "trial_name"}:
        return False
    return {"task_id", "failure_mode", "instruction"} <= record.keys()


def run_file(trial_file: Path) -> Path:
    """Where a run keeps the results of all its trials: two folders above those of one."""
    return trial_file.resolve().parent.parent.parent / RESULTS_FILE


def read_results(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    metadata = next(iter(read_beside(path, "run_metadata.json")), {})
    rows: list[Result] = []
    reported = []
    for _, record in records:
        reported.append(record.get("accuracy"))
        trials = record.get("results", [record])
        run = _run_fields(path, trials[0], metadata)
        rows += [{**run, **_row(trial)} for trial in trials]
    caveats = counted_errors(TOOL, rows)
    if len(reported) == len(by_run(rows)) == 1:
        why = "It averages trials, and here every task has the same weight."
        caveats += differing_total(TOOL, rows, _SCORE, reported[0], why)
    table = harness_table(path, TOOL, enumerate(rows, 1), [_SCORE], _SCORE)
    return replace(table, unit="trial").with_caveats(*caveats)


def _row(trial: Mapping[str, Any]) -> Result:
    mode, resolved = trial["failure_mode"], trial.get(_SCORE)
    errored = not resolved and (mode in _ERRORS or (resolved is None and mode in _NO_MODE))
    return {
        "item": trial["task_id"],
        _SCORE: False if resolved is None else resolved,
        column_for(_SCORE): mode in _NO_ANSWER,
        "failure_mode": mode,
        "errored": errored,
        "error": mode if errored else None,
        "input_tokens": trial.get("total_input_tokens"),
        "output_tokens": trial.get("total_output_tokens"),
        "seconds": seconds_between(trial.get("agent_started_at"), trial.get("agent_ended_at")),
    }


def _run_fields(path: Path, trial: Mapping[str, Any], metadata: Mapping[str, Any]) -> Result:
    named = _TRIAL_NAME.fullmatch(trial.get("trial_name") or "")
    run = named["run"] if named else path.resolve().parent.name
    if not metadata or (path.name != RESULTS_FILE and metadata["run_id"] != run):
        return {"player": run if path.name == RESULTS_FILE else path.stem, "condition": run}
    return {
        "player": agent_name(metadata["agent_name"], metadata.get("model_name")),
        "family": metadata.get("dataset_name") or PurePath(metadata.get("dataset_path") or "").name,
        "condition": metadata["run_id"],
        "item_version": metadata.get("dataset_version"),
    }
