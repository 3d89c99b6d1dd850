"""Harbor's jobs: a `result.json` for each trial, and one above them with the totals."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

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
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError

TOOL = "Harbor"
RESULT_FILE = "result.json"

_USAGE = {"input_tokens": "n_input_tokens", "output_tokens": "n_output_tokens", "cost_usd": "cost_usd"}
_CUT = (
    *("ContextWindowExceededError", "ContextLengthExceededError"),
    *("OutputTokenExceededError", "OutputLengthExceededError"),
)
_PLAYERS_OWN = (*_CUT, "AgentTimeoutError", "AgentSafetyRefusalError", "ContentPolicyViolationError")


def is_results(record: Mapping[str, Any]) -> bool:
    return is_trial(record) or is_job(record)


def is_trial(record: Mapping[str, Any]) -> bool:
    return {"task_name", "trial_name"} <= record.keys() and isinstance(record.get("agent_info"), dict)


def is_job(record: Mapping[str, Any]) -> bool:
    return "n_total_trials" in record and isinstance(record.get("stats"), dict)


def run_file(trial_file: Path) -> Path:
    """Where a job keeps its totals: a folder above its trials' results."""
    return trial_file.resolve().parent.parent / RESULT_FILE


def read_results(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    trials = {}
    for _, record in records:
        for trial in record.get("trial_results", ()) if is_job(record) else [record]:
            trials[trial["trial_name"], trial.get("id")] = trial
    if not trials:
        raise UsageError(f"{path} holds only a job's totals. Name the job's folder, with its trials in it.")
    rewards = list(dict.fromkeys(name for trial in trials.values() for name in _rewards(trial))) or ["reward"]
    main = "reward" if "reward" in rewards else ""
    if len(rewards) == 1:
        main = rewards[0]
    rows = [_row(trial, rewards) for trial in trials.values()]
    _part_settings(rows)
    job = next(filter(is_job, read_beside(path, RESULT_FILE)), None) if path.name == RESULT_FILE else None
    caveats = [*counted_errors(TOOL, rows), *(_job_caveats(path, job, rows, main) if job else ())]
    table = harness_table(path, TOOL, enumerate(rows, 1), rewards, main)
    return replace(table, unit="trial").with_caveats(*caveats)


def _rewards(trial: Mapping[str, Any]) -> Mapping[str, Any]:
    return (trial.get("verifier_result") or {}).get("rewards") or {}


def _row(trial: Mapping[str, Any], names: Sequence[str]) -> Result:
    parts = [trial, *(trial.get("step_results") or ())]
    errors = [part["exception_info"] for part in parts if part.get("exception_info")]
    kinds = [error["exception_type"] for error in errors]
    rewards = _rewards(trial)
    valid = bool(rewards) and all(error.get("policy", {}).get("has_valid_reward", True) for error in errors)
    valid = trial.get("reward_valid", valid)
    # Before errors had policies, Harbor gave a trial with no reward 0. Now it leaves that trial out.
    has_policies = "reward_valid" in trial or any("policy" in error for error in errors)
    left_out = not valid and (has_policies or not errors)
    # The verifier still runs after an agent has crashed or lost its provider, and gives it 0.
    crashed = not any(rewards.values()) and any(kind not in _PLAYERS_OWN for kind in kinds)
    timing = trial.get("agent_execution") or {}
    return {
        **{name: rewards.get(name, 0) for name in names},
        **dict.fromkeys(map(column_for, names), any(kind in _CUT for kind in kinds)),
        **_run_fields(trial),
        "item": trial["task_name"],
        "item_version": trial.get("task_checksum"),
        "outcome": "fault" if left_out else None,
        "errored": crashed or not valid,
        "error": next(iter(kinds), None if valid else "no reward"),
        **_usage(trial, parts),
        "seconds": seconds_between(timing.get("started_at"), timing.get("finished_at")),
    }


def _run_fields(trial: Mapping[str, Any]) -> Result:
    config, agent = trial.get("config") or {}, trial["agent_info"]
    model = agent.get("model_info") or {}
    full_name = "/".join(filter(None, [model.get("provider"), model.get("name")]))
    settings = json.dumps((config.get("agent") or {}).get("kwargs") or {}, sort_keys=True)
    return {
        "player": agent_name(agent["name"], full_name),
        "family": trial.get("source"),
        "condition": PureWindowsPath(config.get("trials_dir") or "").name or config.get("job_id"),
        "settings": hashlib.sha256(settings.encode()).hexdigest()[:6],  # They may hold a key.
        "totals": "__".join(filter(None, [agent["name"], model.get("name"), trial.get("source") or "adhoc"])),
    }


def _usage(trial: Mapping[str, Any], parts: Sequence[Mapping[str, Any]]) -> Result:
    """The trial's own, or else the sum over its steps."""
    contexts = [part.get("agent_result") or {} for part in ([trial] if trial.get("agent_result") else parts)]
    usage = {}
    for column, field in _USAGE.items():
        known = [context[field] for context in contexts if context.get(field) is not None]
        usage[column] = sum(known) if known else None
    return usage


def _part_settings(rows: Sequence[Result]) -> None:
    """One job may run an agent and a model under two settings, which are two players."""
    for run in by_run(rows):
        if len({row["settings"] for row in run}) > 1:
            for row in run:
                row["player"] += f" [{row['settings']}]"


def _job_caveats(path: Path, job: Mapping[str, Any], rows: Sequence[Result], main: str) -> Iterator[Caveat]:
    if len(rows) < job["n_total_trials"]:
        sentence = (
            f"Only {len(rows):,} of the {job['n_total_trials']:,} trials of {path.parent.name} are here."
        )
        yield Caveat("unfinished-run", sentence)
    for run in by_run(rows):
        metrics = job["stats"].get("evals", {}).get(run[0]["totals"], {}).get("metrics") or [{}]
        reported = metrics[0].get("mean", metrics[0].get(main))
        why = "It averages all the trials of an agent and model, and here every task has the same weight."
        yield from differing_total(TOOL, run, main, reported, why)
