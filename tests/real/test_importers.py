"""Logs that the real Inspect, lm-evaluation-harness and promptfoo wrote, checked against their own totals."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from testkit.cli import ogive_json
from testkit.programs import LOOPBACK_ALONE, installed, installed_promptfoo
from tests.analysis.running import json_of, means, refusal, saved
from tests.real.harness_logs import INPUT_TOKENS, ITEMS, KNOWS, REDUCERS

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]


def logs_of(program, tmp_path_factory):
    if subprocess.run([*LOOPBACK_ALONE, "true"], capture_output=True).returncode:
        pytest.skip("This needs `ip` from iproute2, and permission to make a network namespace.")
    folder = tmp_path_factory.mktemp(program.name)
    command = [*LOOPBACK_ALONE, sys.executable, "-m", "tests.real.harness_logs", folder, program]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    return folder


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    program = Path(sys.executable).with_name("inspect")
    return logs_of(
        program if program.exists() else installed("inspect", "inspect-ai", "openai"), tmp_path_factory
    )


@pytest.fixture(scope="module")
def lm_eval_logs(tmp_path_factory):
    return logs_of(installed("lm_eval", "lm-eval[api]"), tmp_path_factory) / "lm-eval"


@pytest.fixture(scope="module")
def promptfoo_logs(tmp_path_factory):
    if not shutil.which("npm") or sys.platform != "linux":
        pytest.skip("This needs Linux and npm.")
    return logs_of(installed_promptfoo(), tmp_path_factory)


@pytest.mark.parametrize("form", ["eval", "json"])
def test_inspect(logs, form):
    headers = [json.loads(path.read_text()) for path in (logs / "inspect-json").glob("*_doubling_*.json")]
    own = {
        log["eval"]["model"]: log["results"]["scores"][0]["metrics"]["accuracy"]["value"] for log in headers
    }
    result = ogive_json("compare", logs / f"inspect-{form}", "--by", "tier")
    assert means(result) == approx(own)
    assert sorted(own.values()) == approx([KNOWS["small"] / (ITEMS - 1), KNOWS["big"] / ITEMS])
    (pair,) = result["pairs"]
    assert (pair["n"], pair["wins"] + pair["losses"]) == (ITEMS - 1, KNOWS["big"] - KNOWS["small"])
    assert [group["items"] for group in result["families"][0]["by"][0]["groups"]] == [ITEMS / 2] * 2
    assert all(means(ogive_json("compare", logs / f"inspect-{form}", "--score", "output_tokens")).values())
    tokens = means(ogive_json("compare", logs / f"inspect-{form}", "--score", "input_tokens"))
    assert set(tokens.values()) == {INPUT_TOKENS}


def test_inspect_reducers(logs):
    from inspect_ai.log import read_eval_log

    for form in ("eval", "json"):
        (path,) = (logs / f"reduced-{form}").glob("*_reduced_*")
        totals = read_eval_log(path, header_only=True).results.scores
        own = {total.reducer: total.metrics["accuracy"].value for total in totals}
        assert list(own) == REDUCERS
        assert mean_of(path) == approx(own[REDUCERS[0]])
        assert {name: mean_of(path, "--score", f"match,{name}") for name in REDUCERS} == approx(own)
    # The log of an unfinished run holds no reductions, and then the arithmetic is ours.
    bare = saved(logs / "bare.json", json.dumps({**json.loads(path.read_text()), "reductions": None}))
    del own["last"]
    assert {name: mean_of(bare, "--score", f"match,{name}") for name in own} == approx(own)


def mean_of(*arguments):
    (mean,) = means(json_of("compare", *arguments)).values()
    return mean


@pytest.mark.parametrize("score", [None, "exact_match,whole"])
def test_lm_evaluation_harness(lm_eval_logs, score):
    totals = [json.loads(path.read_text()) for path in lm_eval_logs.rglob("*.json")]
    own = {run["model_name"]: run["results"]["doubling"][score or "exact_match,number"] for run in totals}
    result = ogive_json("compare", lm_eval_logs, *(["--score", score] if score else []))
    assert means(result) == approx(own)
    assert result["pairs"][0]["n"] == ITEMS


def test_a_folder_of_logs_can_be_gated(lm_eval_logs):
    old, new = lm_eval_logs / "local__big", lm_eval_logs / "named"
    assert ogive_json("check", old, new, "--margin", "5%", status=1)["result"] == "regression"


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_promptfoo(promptfoo_logs, form):
    rates, scores = {}, {}
    for column in json.loads((promptfoo_logs / "promptfoo.json").read_text())["results"]["prompts"]:
        player = f"{column['provider']} ({'hurried' if column['label'] == 'hurried' else 'prompt 1'})"
        counts = [column["metrics"][f"test{kind}Count"] for kind in ("Pass", "Fail", "Error")]
        rates[player], scores[player] = counts[0] / sum(counts), column["metrics"]["score"] / sum(counts)
    assert sorted(rates.values()) == approx([known / ITEMS for known in (4, 8, 16, 20)])
    path = promptfoo_logs / f"promptfoo.{form}"
    result = ogive_json("compare", path)
    assert means(result) == approx(rates)
    assert {pair["n"] for pair in result["pairs"]} == {ITEMS}
    assert means(json_of("compare", path, "--score", "score")) == approx(scores)
    without_errors = means(json_of("compare", path, "--where", "errored=false"))
    assert without_errors["openai:chat:small (prompt 1)"] == approx(KNOWS["small"] / (ITEMS - 1))


def test_promptfoos_csv_is_not_guessed_at(promptfoo_logs):
    assert "promptfoo's CSV" in refusal("compare", promptfoo_logs / "promptfoo.csv")
