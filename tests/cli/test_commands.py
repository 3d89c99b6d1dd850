import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import ogive as library
from ogive.families.registry import BUILT_IN
from testkit.cli import exported, ogive, ogive_json
from testkit.server import FAILURES, PLAYERS, Server
from testkit.simulated import answer, measure, solving

EXPORTED = {"player", "family", "trial", "case", "level", "outcome", "score", "cost_usd"}
EXPORTED |= {"input_tokens", "output_tokens", "reasoning_tokens"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    done = ogive(
        "run", "baseline/medium", "--levels", "2,5", "--trials", 6, "--seed", 5, "--out", folder, "--json"
    )
    assert json.loads(done.stdout)["rows"][0]["trials"] == 6
    assert "baseline/medium on sat: 6/6 trials" in done.stderr
    return folder


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def test_demo_puts_the_baselines_in_order(tmp_path):
    rows = ogive_json("demo", "--out", tmp_path)["rows"]
    for family in ("sat", "sat-size", "arithmetic"):
        weak, medium, strong = (row["threshold"]["value"] for row in rows if row["family"] == family)
        assert weak < medium < strong
    weak, medium, strong = (row["d_prime"]["value"] for row in rows if row["family"] == "constraints")
    assert weak < medium < strong
    assert "baseline" in (tmp_path / "card.html").read_text()


def test_export_gives_the_same_trials_in_both_formats(study):
    trials = exported(study)
    table = list(csv.DictReader(ogive("export", study, "--format", "csv").stdout.splitlines()))
    assert all(trial.keys() >= EXPORTED for trial in trials)
    assert [(row["case"], row["input_tokens"]) for row in table] == [(trial["case"], "") for trial in trials]


def test_sample_prints_the_cases_that_a_study_plays_and_no_key_unless_asked(study):
    flags = ("sample", "sat", "--level", 5, "--seed", 5, "-n", 3)
    cases = [json.loads(line) for line in ogive(*flags).stdout.splitlines()]
    assert {case["id"] for case in cases} == {
        t["case"] for t in library.load(study).trials if t["level"] == 5
    }
    assert cases[0].keys() == {"id", "family", "family_version", "level", "index", "prompt"}
    assert "key" in json.loads(ogive(*flags, "--key").stdout.splitlines()[0])


def test_an_invalidated_trial_is_kept_and_its_case_is_played_again(study):
    ogive("invalidate", study, 1, "--why", "=the fan broke")
    card = library.run("baseline/medium", out=study, levels=[2, 5], trials=6)
    first, last = card.trials[0], card.trials[-1]
    assert (first["outcome"], first["score"], first["reason"]) == ("invalid", None, "=the fan broke")
    assert (last["trial"], last["case"], card.rows[0]["trials"]) == (7, first["case"], 6)
    assert ",=the fan" not in ogive("export", study, "--format", "csv").stdout


def test_regrade_mends_a_wrong_verdict_from_the_store_alone(study):
    trials = library.load(study).trials
    with closing(sqlite3.connect(study / "study.sqlite")) as connection, connection:
        connection.execute(
            "INSERT INTO verdicts VALUES (NULL, 1, 0, 'unreadable', 0, 'An older reader.', '{}')"
        )
    assert "stale-grades" in library.load(study).rows[0]["flags"]
    changed = ogive_json("regrade", study)["changed"]
    assert changed == [{"trial": 1, "was": "unreadable", "now": trials[0]["outcome"]}]
    assert library.load(study).trials == trials


def test_show_spells_out_control_codes(tmp_path):
    with Server(lambda asked: "\x1b[2J\x1b]0;title\x07 hello") as server:
        measure(server, tmp_path, trials=1)
    shown = ogive("show", tmp_path, 1).stdout
    assert r"\x1b[2J" in shown and "\x1b" not in shown and "unreadable" in shown


def test_play_grades_what_is_typed():
    flags = ("sat", "--level", 3, "--seed", 1)
    prompt = json.loads(ogive("sample", *flags).stdout)["prompt"]
    done = ogive("play", *flags, stdin=f"Let me think.\n{answer(prompt)}\n")
    assert done.stdout.startswith(prompt) and "Outcome: pass" in done.stdout
    assert ogive_json("play", *flags, stdin="")["outcome"] == "unreadable"


def test_audit_reports_every_control():
    result = ogive_json("audit", "sat", "-n", 2)
    assert result["ok"] and len(result["subjects"]) == 2
    assert {control["got"] for control in result["subjects"][0]["controls"]} >= {"pass", "wrong"}


def test_families_lists_them_all():
    assert [family["name"] for family in ogive_json("families")["families"]] == [*BUILT_IN, "reasoning-gym"]


def test_doctor_passes_a_sound_endpoint_and_fails_a_bad_key():
    with Server(solving) as server:
        assert ogive_json("doctor", PLAYERS["chat"], "--base-url", server.url)["ok"]
        server.probe = lambda asked: FAILURES["bad-key"]
        assert (
            "Incorrect API key" in ogive("doctor", PLAYERS["chat"], "--base-url", server.url, status=1).stdout
        )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("report nowhere", "There is no study"),
        ("show study 99", "not in this study"),
        ("run baseline/weak --levels 2,x", "Cannot read --levels"),
        ("sample sat --level 99", "off the dial"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(study, command, words):
    done = ogive(*command.split(), cwd=study.parent, status=2)
    assert done.stdout == "" and re.fullmatch(f"Error: .*{words}.*\n", done.stderr)


def test_help_imports_nothing_heavy():
    code = "import sys; from ogive.cli.app import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "pydantic", "openai", "anthropic"} & set(loaded.split())


def test_no_task_is_left_waiting_after_a_run(tmp_path):
    """Python reports such a task only if it is collected in time, so this player collects all the time."""
    eager = "import gc\ngc.freeze()\ngc.collect()\ngc.set_threshold(20, 1, 1)\n"
    (tmp_path / "eager.py").write_text(f"{eager}def play(prompt):\n    return 'ANSWER: 1'\n")
    done = ogive("run", "python/eager.py:play", "-f", "digits", "--trials", "1", cwd=tmp_path)
    assert "Task was destroyed" not in done.stderr
