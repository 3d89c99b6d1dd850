"""What Windows needs of ogive, as far as Linux can show it."""

import json
import subprocess
import sys

from testkit import ROOT
from testkit.cli import environment
from testkit.server import PLAYERS, Server

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
TEXT_FAMILIES = ("sat", "sat-size", "arithmetic", "digits", "recall", "constraints", "oracle", "inventory")
TERMINAL_FAMILIES = ("constraints-shell", "clone", "clone-gitignore", "codebase")


def without_posix(folder, *commands):
    """The PATH is an empty folder, so that no docker or git is found."""
    python = [sys.executable, "-X", "warn_default_encoding", "-m", "testkit.without_posix"]
    env = environment(PATH=str(folder), **ASCII_LOCALE)
    done = subprocess.run(
        [*python, json.dumps(commands, default=str)], cwd=ROOT, env=env, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_text_families_work_and_terminal_families_say_what_they_need(tmp_path):
    study, empty = tmp_path / "study", tmp_path / "empty"
    families = [word for name in TEXT_FAMILIES for word in ("-f", name)]
    with Server(lambda asked: "Ça, 不知道.") as server:
        model = [PLAYERS["chat"], "--base-url", server.url]
        listed, machine, *results = without_posix(
            empty,
            ["families", "--json"],
            ["doctor"],
            ["doctor", *model],
            ["run", *model, *families, "--trials", "1", "--label", "modèle", "--out", study],
            ["report", study],
            ["export", study, "--format", "csv"],
            *(["run", "baseline/weak", "-f", name, "--out", empty] for name in TERMINAL_FAMILIES),
        )
    working, refused = results[:4], results[4:]
    assert [each["errors"] for each in (listed, *working) if each["status"]] == []
    assert all(name in listed["out"] for name in (*TEXT_FAMILIES, *TERMINAL_FAMILIES))
    assert working[-1]["out"].count("\nmodèle,") == len(TEXT_FAMILIES)
    assert "modèle" in (study / "card.html").read_text(encoding="utf-8")
    assert (machine["status"], "--sandbox docker" in machine["out"]) == (1, True)
    assert [(each["status"], "--sandbox docker" in each["errors"]) for each in refused] == [(2, True)] * 4
