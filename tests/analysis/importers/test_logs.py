"""Logs in the shape that the harnesses write. tests/real/test_importers.py has the programs themselves."""

import json

import pytest

from ogive.analysis.importers.inspect_logs import zipfile
from tests.analysis.running import json_of, means, refusal, saved

STAMP = "2030-01-02T03-04-05.678"


def inspect_log(folder, model, values, form, task="quiz"):
    header = {"status": "success", "eval": {"task": task, "model": model, "created": STAMP}}
    samples = [
        {"id": item, "epoch": 1, "metadata": {"label": "x"}, "scores": {"match": {"value": value}}}
        | ({} if value else {"scores": {}, "error": {"message": "HTTP 500"}})
        for item, value in enumerate(values)
    ]
    path = folder / f"{STAMP}_{task}_{model}.{form}"
    if form == "json":
        return saved(path, json.dumps({**header, "samples": samples}, indent=2))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", json.dumps(header))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    return path


def lm_eval_log(folder, model, scores, data="same"):
    samples = (
        {
            "doc_id": item,
            "doc": {},
            "filtered_resps": [],
            "filter": name,
            "doc_hash": data,
            "exact_match": score,
        }
        for name, column in (("strict", scores), ("loose", [1] * len(scores)))
        for item, score in enumerate(column)
    )
    return saved(folder / model / f"samples_quiz_hard_{STAMP}.jsonl", "\n".join(map(json.dumps, samples)))


@pytest.mark.parametrize("form", ["eval", "json"])
def test_inspect_letters_are_scores_and_errors_are_missing(form, tmp_path):
    inspect_log(tmp_path, "a", ["C", "P", "I", "N"], form)
    inspect_log(tmp_path, "b", ["C", "C", None, "C"], form)
    result = json_of("compare", tmp_path)
    assert means(result) == {"a": 0.375, "b": 1}
    assert result["pairs"][0]["n"] == 3


def test_tasks_are_pooled_only_when_asked(tmp_path):
    for task in ("x", "y"):
        for model in "ab":
            inspect_log(tmp_path, model, ["C", "I"], "json", task)
    assert [pair["n"] for pair in json_of("compare", tmp_path)["pairs"]] == [2, 2]
    assert [pair["n"] for pair in json_of("compare", tmp_path, "--pool", "--by", "family")["pairs"]] == [4]


def test_a_cut_log_gets_a_message(tmp_path):
    path = inspect_log(tmp_path, "a", ["C"], "eval")
    assert "not a whole Inspect log" in refusal("compare", saved(path, path.read_bytes()[:-30]))


def test_lm_eval_filters_are_not_averaged(tmp_path):
    lm_eval_log(tmp_path, "org__a", [1, 0])
    saved(lm_eval_log(tmp_path, "b", [0, 0]).with_name(f"results_{STAMP}.json"), '{"model_name": "org/b"}')
    assert means(json_of("compare", tmp_path)) == {"org/a": 0.5, "org/b": 0}
    assert means(json_of("compare", tmp_path, "--score", "exact_match,loose")) == {"org/a": 1, "org/b": 1}


def test_lm_eval_runs_on_other_data_are_not_paired(tmp_path):
    lm_eval_log(tmp_path, "a", [1, 0])
    lm_eval_log(tmp_path, "b", [1, 0], data="other")
    assert json_of("compare", tmp_path)["pairs"][0]["n"] == 0


def epochs_log(folder, reducers, epochs, **more):
    spec = {"task": "quiz", "model": "m", "created": STAMP, "config": {"epochs_reducer": reducers}}
    usage = {"m": {"input_tokens": 10, "input_tokens_cache_read": 200, "input_tokens_cache_write": 3000}}
    samples = [
        {"id": item, "epoch": epoch, "model_usage": usage}
        | ({"error": {"message": "HTTP 500"}} if value == "!" else {"scores": {"match": {"value": value}}})
        for item, values in enumerate(epochs)
        for epoch, value in enumerate(values, 1)
    ]
    log = {"status": "success", "eval": spec, "samples": samples, **more}
    return saved(folder / "log.json", json.dumps(log))


@pytest.mark.parametrize(
    ("reducer", "scores"),
    [
        ("max", [1, 1, 0.5, 1]),
        ("min", [0, 0, 0, 1]),
        ("median", [1, 0, 0.25, 1]),
        ("mode", [1, 0, 0.5, 1]),
        ("majority", [1, 0, 1]),
        ("at_least_2", [1, 0, 0, 0]),
        ("pass_at_2", [1, 2 / 3, 0]),
        ("pass_k_2", [1 / 3, 0, 0]),
    ],
)
def test_inspect_epochs_are_reduced_as_the_task_says(reducer, scores, tmp_path):
    path = epochs_log(tmp_path, [reducer], ["CCI", "IIC", "PI!", "!C!", "!!!"])
    (player,) = json_of("compare", path)["players"]
    assert (player["n"], player["mean"]["value"]) == (len(scores), pytest.approx(sum(scores) / len(scores)))


def test_inspect_has_the_last_word_on_which_reducer_and_its_values(tmp_path):
    reductions = [{"scorer": "match", "reducer": "mine", "samples": [{"sample_id": 0, "value": 0.125}]}]
    results = {"headline": {"scorer": "match", "reducer": "mine"}}
    path = epochs_log(tmp_path, ["max", "mine"], ["CI"], reductions=reductions, results=results)
    assert means(json_of("compare", path)) == {"m": 0.125}
    for score, mean in {"match,max": 1, "match,mean": 0.5, "input_tokens": 3210}.items():
        assert means(json_of("compare", path, "--score", score)) == {"m": mean}
    assert "mine is not in the log" in refusal("compare", epochs_log(tmp_path, ["mine"], ["CI"]))
