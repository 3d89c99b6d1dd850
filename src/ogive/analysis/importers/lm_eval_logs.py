"""The sample logs that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.importers.json_records import scalars, table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.importers.unanswered import column_for, is_no_answer
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.json_records import read_records
from ogive.core.tables.text import read_text

SAMPLES_FILE = re.compile(r"samples_(?P<task>.+)_(?P<stamp>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_BOOKKEEPING = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


def is_lm_eval_sample(record: Mapping[str, Any]) -> bool:
    return {"doc_id", "filtered_resps"} <= record.keys()


def read_lm_eval_log(path: Path, samples: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    """One row for each document. A score is named as in the harness's results: `metric,filter`."""
    run = _run_fields(path)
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
    for _, row in rows.values():
        row["score"], row[column_for("score")] = row.get(first), row.get(column_for(first))
    table = table_of(path, rows.values())
    if len(metrics) > 1:
        sentence = f"The harness's scores are {' and '.join(metrics)}."
        cure = f"Unless --score names one, {first} is used."
        table = table.with_caveats(Caveat("several-scores", sentence, cure))
    return replace(table, origin=Origin.HARNESS)


def _run_fields(path: Path) -> dict[str, str]:
    """The player, family and condition. Only the results file and the folder name the model."""
    named = SAMPLES_FILE.fullmatch(path.name)
    if not named:
        return {"player": path.stem}
    results = path.with_name(f"results_{named['stamp']}.json")
    model = None
    if results.is_file():
        text, _ = read_text(results)
        model = next((record.get("model_name") for _, record in read_records(results, text)), None)
    player = model or path.resolve().parent.name.replace("__", "/")
    return {"player": player, "family": named["task"], "condition": named["stamp"]}


def _item_fields(sample: Mapping[str, Any]) -> dict[str, Any]:
    reply = _only(sample.get("resps"))
    document = sample.get("doc")
    fields = scalars(document) if isinstance(document, dict) else {}
    # With its hash, so that runs on different data are never paired by position alone.
    item = f"{sample['doc_id']} {str(sample.get('doc_hash', ''))[:8]}"
    return {
        **{name: value for name, value in fields.items() if name not in ("outcome", "family", "condition")},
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
