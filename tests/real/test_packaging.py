"""ogive as a user installs it: outside the checkout, with no extra and no pin, on each Python that is here.

The git source installs what is committed. tests/real/endpoint.py says how to name a real model.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from testkit import ROOT
from testkit.cli import environment
from testkit.server import KEYS, PLAYERS, Server
from tests.real.endpoint import CAP, PROTOCOLS, TRIALS, URL, needs_endpoint, player_and_key

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]

UV = str(Path(sys.executable).with_name("uv"))


def call(*command, status=0, env=None, cwd=None):
    clean = environment(**env or {})
    clean.pop("PYTHONPATH", None)  # It could supply what the install lacks.
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=clean, cwd=cwd)
    assert done.returncode == status, done.stderr
    return done


def interpreter(version):
    """This one, or the one in OGIVE_TEST_PYTHON_3_13 or the like, or else one on the PATH."""
    if sys.version.startswith(f"{version}."):
        return sys.executable
    variable = f"OGIVE_TEST_PYTHON_{version.replace('.', '_')}"
    found = os.environ.get(variable) or shutil.which(f"python{version}")
    if not found or subprocess.run([found, "-V"], capture_output=True).returncode:
        pytest.skip(f"There is no Python {version} on the PATH. Name one in {variable}.")
    return found


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that both must be whole."""
    folder = tmp_path_factory.mktemp("dist")
    call(UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel-3.11", "git-3.11", "wheel-3.13", "git-3.13"])
def program(request, wheel, tmp_path_factory):
    source, version = request.param.split("-")
    folder = tmp_path_factory.mktemp(request.param)
    call(UV, "venv", "--python", interpreter(version), folder, cwd=folder)
    wanted = wheel if source == "wheel" else f"ogive @ git+{ROOT.as_uri()}"
    call(UV, "pip", "install", "--python", folder, wanted, cwd=folder)
    return folder / "bin" / "ogive"


def rows_of_main_job(program, folder, player, url, key):
    """The README's command for a model, and then the same with more trials."""
    endpoint = [player, "--base-url", url, "--max-tokens", CAP]
    call(program, "doctor", *endpoint, env=key, cwd=folder)
    command = [program, "run", *endpoint, "--concurrency", 1, "--seed", 1, "--out", "study", "--json"]
    for trials in (TRIALS, 2 * TRIALS):
        rows = json.loads(call(*command, "--trials", trials, env=key, cwd=folder).stdout)["rows"]
        assert {row["family"]: row["trials"] for row in rows} == {"digits": trials, "sat-size": trials}
    exported = map(json.loads, call(program, "export", "study", cwd=folder).stdout.splitlines())
    scored = [trial for trial in exported if trial["score"] is not None]
    assert len(scored) == 4 * TRIALS
    assert all(0 < trial["output_tokens"] <= CAP for trial in scored)
    assert player in (folder / "study" / "card.html").read_text()
    print(call(program, "report", "study", cwd=folder).stdout)
    return rows


def test_it_holds_every_file_of_the_package(program):
    tracked = call("git", "ls-files", "ogive", cwd=ROOT / "src").stdout.split()
    assert {"ogive/py.typed", "ogive/report/assets/view.js", "ogive/sandbox/Dockerfile"} <= set(tracked)
    (packages,) = program.parents[1].glob("lib/*/site-packages")
    assert [name for name in tracked if not (packages / name).is_file()] == []


def test_it_runs_the_demo_and_a_terminal_family_and_names_a_missing_extra(program, tmp_path):
    assert len(json.loads(call(program, "demo", "--json", cwd=tmp_path).stdout)["rows"]) == 12
    shell = ["run", "baseline/strong", "-f", "constraints-shell", "--levels", "1,3", "--trials", 2]
    (row,) = json.loads(call(program, *shell, "--seed", 1, "--json", cwd=tmp_path).stdout)["rows"]
    assert row["outcomes"]["pass"] == 2
    for extra, command in {
        "reasoning-gym": ["sample", "reasoning-gym"],
        "inspect": ["export", "runs/demo", "--format", "eval"],
        "cluster": [*shell, "--scheduler", "tcp://127.0.0.1:1"],
        "mcp": ["serve", "runs/demo"],
    }.items():
        assert f'pip install -e ".[{extra}]"' in call(program, *command, status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("protocol", PLAYERS)
def test_it_measures_a_scripted_model(program, protocol, tmp_path):
    with Server(lambda _: "ANSWER: 0") as server:
        rows = rows_of_main_job(program, tmp_path, PLAYERS[protocol], server.url, KEYS)
    assert len(server.requests) == 4 * TRIALS
    assert [row["outcomes"].get("pass", 0) for row in rows] == [0, 0]


@needs_endpoint
def test_it_measures_a_real_model(program, tmp_path):
    player, key = player_and_key(PROTOCOLS[0])
    rows_of_main_job(program, tmp_path, player, URL, key)
