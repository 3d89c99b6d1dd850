"""The sample logs that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ogive.analysis.importers.harness_logs import descriptions, differing_total, harness_table, read_beside
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.unanswered import column_for, is_no_answer
from ogive.core.errors import UsageError

TOOL = "lm-evaluation-harness"
_STAMP = r"(?P<stamp>\d{4}-\d\d-\d\dT[\d.-]+)"
SAMPLES_FILE = re.compile(rf"samples_(?P<task>.+)_{_STAMP}\.jsonl")
# It is `results`, unless --output_path named a .json file.
_RESULTS_FILE = re.compile(rf"(?P<name>.+)_{_STAMP}\.json")
_BOOKKEEPING = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


def is_lm_eval_sample(record: Mapping[str, Any]) -> bool:
    return {"doc_id", "filtered_resps"} <= record.keys()


def samples_beside(results: Path) -> list[Path]:
    """The samples of the run whose totals are in this file."""
    named = _RESULTS_FILE.fullmatch(results.name)
    return sorted(results.parent.glob(f"samples_*_{named['stamp']}.jsonl")) if named else []


def read_lm_eval_log(path: Path, samples: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    """One row for each document. A score is named as in the harness's results: `metric,filter`."""
    run, totals = _run_and_totals(path)
    rows: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
    metrics: dict[str, str] = {}  # Each score's full name, and its metric.
    for line, sample in samples:
        if not is_lm_eval_sample(sample):
            raise UsageError(f"{path}, line {line}: this is not a sample, as the first line is. Remove it.")
        name = str(sample["doc_id"]), str(sample.get("doc_hash", ""))
        row = rows.setdefault(name, (line, {**_item_fields(sample), **run}))[1]
        unparsed = _was_unparsed(sample)
        for metric, value in _metrics(sample).items():
            full_name = f"{metric},{sample.get('filter', 'none')}"
            metrics[full_name], row[full_name] = metric, value
            row.setdefault(metric, value)
            row[column_for(full_name)] = unparsed
            row.setdefault(column_for(metric), unparsed)
    if not metrics:
        raise UsageError(f"{path} has no metric with one number for each sample. Use a task that has one.")
    first = next(iter(metrics))
    table = harness_table(path, TOOL, rows.values(), metrics, first)
    why = "That metric may not be a mean of its samples, or some are missing. --score names another."
    results = [row for _, row in rows.values()]
    return table.with_caveats(*differing_total(TOOL, results, first, totals.get(first), why))


def _run_and_totals(path: Path) -> tuple[dict[str, str], Mapping[str, Any]]:
    """The player, family and condition, and the task's totals. The samples do not name the model."""
    named = SAMPLES_FILE.fullmatch(path.name)
    if not named:
        return {"player": path.stem}, {}
    task, stamp = named["task"], named["stamp"]
    player, totals = path.resolve().parent.name.replace("__", "/"), {}
    for file in sorted(path.parent.glob(f"*_{stamp}.json"))[:1]:
        name = file.name.removesuffix(f"_{stamp}.json")
        if name != "results":
            player = name
        for results in read_beside(path, file.name):
            player = results.get("model_name") or player
            totals = results.get("results", {}).get(task, {})
    return {"player": player, "family": task, "condition": stamp}, totals


def _item_fields(sample: Mapping[str, Any]) -> dict[str, Any]:
    reply = _only(sample.get("resps"))
    document = sample.get("doc")
    fields = descriptions(document) if isinstance(document, dict) else {}
    # With its hash, so that runs on different data are never paired by position alone.
    item = f"{sample['doc_id']} {str(sample.get('doc_hash', ''))[:8]}"
    return {
        **fields,
        "item": item,
        "reply_chars": len(reply) if isinstance(reply, str) else None,
    }


def _only(replies: Any) -> Any:
    """The reply inside its lists, if there is just one."""
    while isinstance(replies, list) and len(replies) == 1:
        replies = replies[0]
    return replies


def _was_unparsed(sample: Mapping[str, Any]) -> bool:
    """Whether its filter found no answer. These logs do not say whether that is because it was cut off."""
    answer = _only(sample["filtered_resps"])
    return isinstance(answer, str) and is_no_answer(answer)


def _metrics(sample: Mapping[str, Any]) -> dict[str, float]:
    """The metrics that give each sample a number. Others, such as BLEU, exist only for a whole corpus."""
    return {
        name: value
        for name, value in sample.items()
        if name not in _BOOKKEEPING and isinstance(value, int | float)
    }
