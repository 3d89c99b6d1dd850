"""Logs that the real Inspect and lm-evaluation-harness wrote, checked against their own totals."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from testkit.cli import ogive_json
from testkit.programs import LOOPBACK_ALONE, installed
from tests.analysis.running import means
from tests.real.harness_logs import ITEMS, KNOWS

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    if subprocess.run([*LOOPBACK_ALONE, "true"], capture_output=True).returncode:
        pytest.skip("This needs `ip` from iproute2, and permission to make a network namespace.")
    folder = tmp_path_factory.mktemp("logs")
    programs = installed("inspect", "inspect-ai", "openai"), installed("lm_eval", "lm-eval[api]")
    command = [*LOOPBACK_ALONE, sys.executable, "-m", "tests.real.harness_logs", folder, *programs]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    return folder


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


@pytest.mark.parametrize("score", [None, "exact_match,whole"])
def test_lm_evaluation_harness(logs, score):
    totals = [json.loads(path.read_text()) for path in (logs / "lm-eval").rglob("results_*.json")]
    own = {run["model_name"]: run["results"]["doubling"][score or "exact_match,number"] for run in totals}
    result = ogive_json("compare", logs / "lm-eval", *(["--score", score] if score else []))
    assert means(result) == approx(own)
    assert result["pairs"][0]["n"] == ITEMS


def test_a_folder_of_logs_can_be_gated(logs):
    old, new = (logs / "lm-eval" / f"local__{model}" for model in KNOWS)
    assert ogive_json("check", old, new, "--margin", "5%", status=1)["result"] == "regression"
