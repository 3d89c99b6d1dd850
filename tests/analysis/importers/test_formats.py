"""Other programs' results: the sample files, and what else each format can hold."""

import json
import shutil
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from pytest import approx

from ogive.analysis.importers.formats import table_from_records
from ogive.core.errors import UsageError
from tests.analysis.running import json_of, means, refusal, saved, text_of

FILES = Path(__file__).with_name("fixtures")
CASES = json.loads((FILES / "expected.json").read_text())
BIRCH = "example/birch (terminus-2)"


def notes(result):
    return " ".join(result["notes"])


def copied(pattern, tmp_path):
    (source,) = FILES.glob(pattern)
    return (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / source.name)


@contextmanager
def edited(path):
    content = json.loads(path.read_text())
    yield content
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_each_sample_gives_its_stated_value(case, monkeypatch, capsys):
    monkeypatch.chdir(FILES)
    result = json_of("compare", *case["args"])
    assert sorted(means(result).values()) == approx(case["means"], abs=1e-6)
    assert sorted(means(result)) == case.get("players", sorted(means(result)))
    assert [player["n"] for player in result["players"]] == [result["pairs"][0]["n"]] * 2 == [case["n"]] * 2
    assert any(word in result["verdict"] for word in case.get("mentions", [""]))
    assert "reports" not in notes(result)
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{case['n']} items" in line


def test_the_first_line_says_what_was_read(tmp_path):
    line = "Read py-irt results: 2 players (alder, birch), 8 items, scored by responses.\n"
    assert text_of("compare", FILES / "py-irt.jsonlines").startswith(line)
    assert text_of("power", FILES / "py-irt.jsonlines").startswith(line)
    path = saved(tmp_path / "t.csv", "item,level (kB),passed\n,kB,-\na,1,1\nb,2,1\nc,3,0\n")
    text = text_of("fit", path, "--level", "level (kB)")
    assert text.startswith("Read tabular results: 1 player (t), 3 items, scored by passed.\n")
    assert "names 3 items" in text


@pytest.mark.parametrize(
    ("pattern", "mean"),
    [("lm-eval*/second*", 1 / 3), ("harbor/*11-00-00/result.json", 1 / 3)],
)
def test_a_file_of_totals_stands_for_the_logs_beside_it(pattern, mean, tmp_path):
    assert list(means(json_of("compare", *FILES.glob(pattern))).values()) == approx([mean])
    assert "totals" in refusal("compare", copied(pattern, tmp_path))


def test_records_from_python_go_the_same_way():
    table = table_from_records(Path("results"), enumerate([{"subject_id": "a", "responses": {"x": 1}}]))
    assert (table.format, table.labels(table.find("item"))) == ("py-irt", ["x"])


def helm_record(item, metrics, trial=0, split="test", perturbation=None):
    context = {"split": split} | ({"perturbation": {"name": perturbation}} if perturbation else {})
    stats = [{"name": {"name": name, **context}, "count": 1, "sum": value} for name, value in metrics.items()]
    return {"instance_id": item, "train_trial_index": trial, "stats": stats}


def helm_run(folder, name, records):
    return saved(folder / name / "per_instance_stats.json", json.dumps(records))


def test_helm_averages_train_trials_and_keeps_splits_and_perturbations_apart(tmp_path):
    records = [
        helm_record("id0", {"exact_match": 0}, split="valid"),
        helm_record("id1", {"num_prompt_tokens": 40}),
        helm_record("id1", {"exact_match": 1}),
        helm_record("id1", {"exact_match": 0}, trial=1),
        helm_record("id1", {"exact_match": 0.25}, perturbation="typos"),
        helm_record("id2", {"exact_match": 1}),
    ]
    helm_run(tmp_path, "mmlu:subject=law,model=m", records)
    assert means(json_of("compare", tmp_path)) == {"m": 0.75}
    assert means(json_of("compare", tmp_path, "--where", "split=valid")) == {"m": 0}
    assert means(json_of("compare", tmp_path, "--where", "perturbation=typos")) == {"m": 0.25}
    assert means(json_of("compare", tmp_path, "--score", "input_tokens")) == {"m": 40}


@pytest.mark.parametrize(
    ("scenario", "metric"),
    [("narrative_qa", "f1_score"), ("boolq", "quasi_exact_match"), ("gpqa", "chain_of_thought_correctness")],
)
def test_helm_is_scored_by_the_scenarios_headline(scenario, metric, tmp_path):
    helm_run(tmp_path, f"{scenario}:model=m", [helm_record("id1", {"exact_match": 0, metric: 1})])
    assert means(json_of("compare", tmp_path)) == {"m": 1}


def test_helm_ranks_by_a_jurys_accuracy_before_rouge(tmp_path):
    helm_run(tmp_path, "aci_bench:model=m", [helm_record("id1", {"rouge_2": 0, "aci_bench_accuracy": 4})])
    assert means(json_of("compare", tmp_path)) == {"m": 4}


def test_helm_pairs_by_scenario_whatever_the_settings(tmp_path):
    for name in ("qa:set=x,model=a", "qa:set=x,model=b,stop=none", "qa:set=y,model=b"):
        helm_run(tmp_path, name, [helm_record("id1", {"harm": 0, "tone": 1})])
    assert "columns are: harm, tone" in refusal("compare", tmp_path)
    (pair,) = json_of("compare", tmp_path, "--score", "tone")["pairs"]
    assert (pair["family"], pair["n"]) == ("qa:set=x", 1)


def test_terminal_bench_attempts_are_repeats_and_errors_fail_until_left_out(tmp_path):
    run = copied("terminal-bench/*10-00-00", tmp_path)
    assert means(json_of("compare", run, "--where", "errored=false")) == {BIRCH: 0.4}
    with edited(run / "results.json") as results:
        trials = results["results"]
        trials += [
            {**trial, "trial_name": trial["trial_name"].replace("1-of-1", "2-of-2"), "is_resolved": True}
            for trial in trials
        ]
    for trial in trials:
        saved(run / trial["task_id"] / trial["trial_name"] / "results.json", json.dumps(trial))
    assert "Terminal-Bench reports 0.3333" in notes(json_of("compare", run))
    everything = json_of("compare", *run.rglob("results.json"))
    (run / "results.json").unlink()
    for result in (everything, json_of("compare", run)):
        assert (means(result), result["players"][0]["n"]) == ({BIRCH: approx(2 / 3)}, 6)


@pytest.mark.parametrize(
    ("policy", "rewards", "mean", "note"),
    [
        ({"policy": {"has_valid_reward": False}}, {"reward": 0}, 2 / 5, "left out, as Harbor does"),
        ({}, None, 2 / 6, "counted as failed, as Harbor does"),
        ({}, {"reward": 0}, 2 / 6, "in 2026-03-09__11-00-00 ended in an error (ApiRateLimitError): counted"),
    ],
)
def test_harbor_errors_count_as_in_the_version_that_wrote_them(policy, rewards, mean, note, tmp_path):
    job = copied("harbor/*11-00-00", tmp_path)
    with edited(next(job.glob("mend*/result.json"))) as trial:
        trial.pop("reward_valid", None)
        trial["exception_info"] = {"exception_type": "ApiRateLimitError", **policy}
        trial["verifier_result"] = rewards and {"rewards": rewards}
    result = json_of("compare", job)
    assert means(result) == {BIRCH: approx(mean)}
    assert note in notes(result)


def test_harbor_jobs_with_several_rewards_changed_tasks_and_missing_trials(tmp_path):
    jobs = copied("harbor", tmp_path)
    shutil.rmtree(next(jobs.glob("*11-00-00/sort*")))
    for path in jobs.glob("*/*/result.json"):
        saved(path.parent / "artifacts" / "result.json", '{"trial_name": "written by the agent"}')
        with edited(path) as trial:
            trial["verifier_result"]["rewards"] = {"style": 0.25, "tests": 1}
            trial["task_checksum"] = str(path) if trial["task_name"] == "count-words" else ""
    assert "columns are: style, tests" in refusal("compare", jobs)
    result = json_of("compare", jobs, "--score", "style")
    assert set(means(result).values()) == {0.25}
    assert "Only 5 of the 6 trials" in notes(result)
    assert "different versions of 1 task" in notes(result)


def test_promptfoo_prompts_are_players_and_repeats_are_not_items(tmp_path):
    path = copied("promptfoo.json", tmp_path)
    with edited(path) as output:
        summary = output["results"]
        summary["prompts"][1] |= {"provider": "openai:chat:alder", "label": "terse"}
        summary["results"] += [{**each, "testIdx": each["testIdx"] + 6} for each in summary["results"]]
    result = json_of("compare", path)
    assert means(result) == approx({"openai:chat:alder (prompt 1)": 5 / 6, "openai:chat:alder (terse)": 0.5})
    assert result["pairs"][0]["n"] == 6
    lines = saved(tmp_path / "t.jsonl", "\n".join(map(json.dumps, summary["results"])))
    assert means(json_of("compare", lines)) == approx({"openai:chat:alder": 5 / 6, "openai:chat:birch": 0.5})


def test_promptfoos_cache_and_variables_change_no_number(tmp_path):
    path = copied("promptfoo.json", tmp_path)
    whole = means(json_of("compare", path))
    with edited(path) as output:
        for result in output["results"]["results"]:
            result["latencyMs"], result["response"] = 2000, {"tokenUsage": {"completion": 30}}
            if result["testIdx"] < 2:
                result["latencyMs"], result["response"] = 5, {"cached": True, "tokenUsage": {"completion": 0}}
                result["testCase"]["metadata"] = {"Family": "cats"}
    assert means(json_of("compare", path)) == whole
    assert set(means(json_of("compare", path, "--score", "seconds")).values()) == {2}
    assert set(means(json_of("compare", path, "--score", "output_tokens")).values()) == {30}


def test_promptfoo_version_2_tells_an_error_from_a_failed_assertion(tmp_path):
    results = [
        {"provider": {"id": "p"}, "prompt": {"display": "x"}, "vars": {"n": n}, "success": n == 0} | extra
        for n, extra in enumerate(
            [{}, {"error": "Expected 4", "gradingResult": {"pass": False}}, {"error": "500"}]
        )
    ]
    path = saved(
        tmp_path / "t.json", json.dumps({"results": {"version": 2, "results": results, "stats": {}}})
    )
    assert means(json_of("compare", path)) == {"p": 1 / 3}
    assert means(json_of("compare", path, "--where", "errored=false")) == {"p": 1 / 2}


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ('{"id": "run", "accuracy": 0.5, "results": [{"task": "x", "ok": true}]}', "results"),
        ('{"model": "m", "task": "qa", "accuracy": 0.5, "results": [{"ok": true}]}', "results"),
        (
            '{"name": "a", "answers": {"q1": 1, "q2": 0}}\n{"name": "b", "answers": {"q1": 1, "q2": 1}}',
            "answers.q1",
        ),
        ('{"id": "x", "attempt": 0, "stats": [{}]}\n{"id": "y", "attempt": 0, "stats": [{}]}', "attempt"),
        ("name,q1,q2,q3\na,1,0,1\nb,0,0,1\n", "q3"),
        ("id,q1,q2,q3\na,1,0,1\nb,0,0,1\n", "q3"),
        ("item,f1,exact_match\nx,0.5,0\ny,1,1\n", "f1"),
        ("question,reply,words\nx,yes sir,2\ny,not at all,3\n", "words"),
    ],
)
def test_an_unknown_shape_is_not_guessed(content, column, tmp_path):
    message = refusal("compare", saved(tmp_path / "t.txt", content))
    assert column in message.partition("Its columns are")[2]
    assert "--item and --score" in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,a,b,c\nx,1,0,1\ny,1,0,0\n", {"a": 1, "b": 0, "c": 0.5}),
        ("id,m1,m2,m3\n1,1,0,1\n2,1,0,0\n", {"m1": 1, "m2": 0, "m3": 0.5}),
        ("item,tier,big\nq1,easy,9\nq2,hard,4\n", {"big": 6.5}),
        ('{"task_id": "x", "instruction": "Go", "failure_mode": "none", "score": 1}', {"t": 1}),
        (
            '{"model": "m", "task_id": "x", "instruction": "", "failure_mode": "", '
            '"is_resolved": 1, "score": 1}',
            {"m": 1},
        ),
    ],
)
def test_a_users_table_is_read_as_the_first_release_read_it(content, expected, tmp_path):
    assert means(json_of("compare", saved(tmp_path / "t.txt", content))) == expected


def test_the_flags_in_that_message_settle_it(tmp_path):
    path = saved(tmp_path / "t.jsonl", '{"id": 1, "by": {"a": 1, "b": 0}}\n{"id": 2, "by": {"a": 1, "b": 1}}')
    assert means(json_of("compare", path, "--item", "id", "--players", "by.a,by.b")) == {
        "by.a": 1,
        "by.b": 0.5,
    }


def test_a_stray_score_is_named_among_few(tmp_path):
    path = saved(tmp_path / "t.csv", "player,item,score\na,x,1\na,y,50\na,z,0.5\n")
    assert "line 3, column 3 (score): '50' is unlike" in notes(json_of("compare", path))


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


@pytest.mark.parametrize(
    "pattern",
    [
        *("helm/*alder/per*", "terminal-bench/*09-00-00/results.json", "harbor/*11-00-00/mend*/result.json"),
        *("promptfoo.json", "inspect-epochs-max/*6z2*"),
    ],
)
def test_a_damaged_log_gets_a_table_or_a_message(pattern):
    random, refused = Random(1), 0
    (path,) = FILES.glob(pattern)
    whole = json.loads(path.read_text())
    for _ in range(25):
        records = deepcopy(whole if isinstance(whole, list) else [whole])
        inside = [each for record in records for each in containers(record)]
        for container in random.choices(inside, k=random.randint(1, 12)):
            place = random.choice(list(container) if isinstance(container, dict) else range(len(container)))
            container[place] = random.choice([None, "x", 7, [], {}, [1]])
        try:
            assert table_from_records(path, enumerate(records)).lines
        except UsageError as error:
            assert path.name in str(error)
            refused += 1
    assert 0 < refused < 25
