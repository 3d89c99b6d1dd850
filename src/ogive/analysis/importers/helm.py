"""HELM's `per_instance_stats.json`, with the `run_spec.json` and `stats.json` beside it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.importers.harness_logs import Result, differing_total, harness_table, read_beside
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.unanswered import column_for
from ogive.core.caveats import Caveat
from ogive.core.text import listed_briefly

TOOL = "HELM"
STATS_FILE = "per_instance_stats.json"

_UNPERTURBED = "none"
_MEASURES = {
    "num_prompt_tokens": "input_tokens",
    "num_output_tokens": "output_tokens",
    "inference_runtime": "seconds",
}
_BOOKKEEPING = re.compile(
    r"(num|finish_reason|inference|training)_.*|batch_size|prompt_truncated|logprob|max_prob|predicted_index"
)
# In a run's name these say how the model was asked, as do the fields of its `adapter_spec`, and not what.
_SETTINGS = (
    *("model", "model_deployment", "method", "stop", "groups", "data_augmentation", "increase_max_tokens"),
    *("additional_instructions", "output_format_instructions", "follow_format_instructions"),
)
# A run does not hold its headline metric: HELM's leaderboards do. Only some scenarios compute these...
_SPECIFIC_METRICS = (
    *("chain_of_thought_correctness", "ifeval_strict_accuracy", "wildbench_score_rescaled", "safety_score"),
    *("final_number_exact_match", "exact_match_indicator", "math_equiv_chain_of_thought", "math_equiv"),
    *("f1_set_match", "rouge_2", "test_avg", "pass"),
)
# ...and these scenarios also compute `exact_match`, but are ranked by another metric.
_SCENARIO_METRICS = {
    **dict.fromkeys(("narrative_qa", "natural_qa", "quac"), "f1_score"),
    **dict.fromkeys(("babi_qa", "bbq", "boolq", "civil_comments", "imdb", "raft"), "quasi_exact_match"),
    **dict.fromkeys(("entity_data_imputation", "entity_matching", "wikifact"), "quasi_exact_match"),
    **dict.fromkeys(("legal_support", "legalbench", "lsat_qa", "med_qa"), "quasi_exact_match"),
    **dict.fromkeys(("banking77", "synthetic_reasoning"), "quasi_exact_match"),
    "wmt_14": "bleu_4",
}


def is_instance(record: Mapping[str, Any]) -> bool:
    return {"instance_id", "train_trial_index"} <= record.keys() and isinstance(record.get("stats"), list)


def read_instances(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    """One row for each instance, perturbation and train trial. Each metric writes its own record of one."""
    run = _run_fields(path)
    results: dict[tuple[str, int, str], tuple[int, Result]] = {}
    metrics: dict[str, None] = {}
    for line, record in records:
        item, trial = record["instance_id"], record["train_trial_index"]
        for stat in record["stats"]:
            if not stat["count"]:
                continue
            name = stat["name"]
            perturbation = name.get("perturbation") or record.get("perturbation") or {}
            key = item, trial, json.dumps(perturbation, sort_keys=True)
            row = results.setdefault(key, (line, {**run, "item": item, "train_trial": trial}))[1]
            row["perturbation"] = perturbation.get("name", _UNPERTURBED)
            row |= {field: name[field] for field in ("split", "sub_split") if name.get(field)}
            row[_MEASURES.get(name["name"], name["name"])] = stat["sum"] / stat["count"]
            if not _BOOKKEEPING.fullmatch(name["name"]):
                metrics[name["name"]] = None
    rows = [row for _, row in results.values()]
    for row in rows:
        if row.get("finish_reason_length"):
            row |= dict.fromkeys(map(column_for, metrics), True)
    main = _main_metric(run["family"].partition(":")[0], metrics)
    table = _with_main_rows(harness_table(path, TOOL, results.values(), metrics, main), rows)
    ranked = [row for row in rows if table.usual_rows.items() <= row.items()]
    reported = _reported(path, main, ranked[0].get("split")) if ranked else None
    why = "Check that the file holds every instance."
    return table.with_caveats(*differing_total(TOOL, ranked, main, reported, why))


def _run_fields(path: Path) -> dict[str, str]:
    """From the run's name, such as `mmlu:subject=law,model=org_name`, which its folder also has."""
    name, adapter = path.stem, {}
    if path.name == STATS_FILE:
        name = path.resolve().parent.name
        for spec in read_beside(path, "run_spec.json"):
            name, adapter = spec["name"], spec["adapter_spec"]
    scenario, _, listed = name.partition(":")
    arguments = {part.partition("=")[0]: part for part in listed.split(",") if part}
    model = adapter.get("model") or arguments.get("model", "").removeprefix("model=")
    if not model:
        return {"player": name, "family": ""}
    task = ",".join(part for key, part in arguments.items() if key not in (*_SETTINGS, *adapter))
    settings = ",".join(part for key, part in arguments.items() if key in (*_SETTINGS[1:], *adapter))
    return {"player": model, "family": f"{scenario}:{task}" if task else scenario, "condition": settings}


def _main_metric(scenario: str, metrics: Collection[str]) -> str:
    accuracies = [name for name in metrics if name.endswith("_accuracy")]
    likeliest = [_SCENARIO_METRICS.get(scenario, "")]
    if len(accuracies) == 1:
        likeliest += accuracies
    likeliest += [*_SPECIFIC_METRICS, "exact_match", "quasi_exact_match"]
    if len(metrics) == 1:
        likeliest += metrics
    return next((name for name in likeliest if name in metrics), "")


def _with_main_rows(table: SourceTable, rows: list[Result]) -> SourceTable:
    """HELM never pools splits or perturbations, and ranks by the plain instances of the test split."""
    usual = {}
    for column, preferred in (("split", ("test", "valid")), ("perturbation", (_UNPERTURBED,))):
        values = list(dict.fromkeys(row[column] for row in rows if column in row))
        if len(values) > 1:
            usual[column] = next((value for value in preferred if value in values), values[0])
            sentence = f"HELM's values of {column} are {listed_briefly(values)}."
            cure = f"Unless --where {column}=VALUE names one, {usual[column]} is used."
            table = table.with_caveats(Caveat(f"several-{column}s", sentence, cure))
    return replace(table, usual_rows=usual)


def _reported(path: Path, metric: str, split: str | None) -> Any:
    for stat in read_beside(path, "stats.json") if path.name == STATS_FILE else ():
        if {field: value for field, value in stat["name"].items() if value} == {
            "name": metric,
            "split": split,
        }:
            return stat.get("mean")
    return None
