"""A mistake gets one message and changes nothing, whichever command meets it."""

import errno
import os
import shlex

import pytest
from typer.main import get_command

from ogive.cli.app import build_app, explained
from tests.analysis.running import json_of, refusal, saved


@pytest.mark.parametrize(
    ("command", "words"),
    [
        *((f"{name} --seed ''", "seed is empty") for name in ("sample sat", "audit sat", "inventory lint")),
        *((f"{name} sat --sandbox dokcer", "Did you mean 'docker'?") for name in ("sample", "audit", "play")),
        ("run baseline/wek", "Did you mean 'weak'?"),
        ("doctor ''", "Cannot read the player"),
        ("doctor --max-tokens 9", "--max-tokens describes a player"),
        ("pack new --archive notes.txt", "not a tar or zip file"),
        ("pack new --archive huge.py", "a workspace holds 128 MiB"),
        ("sample huge.py", "too large for a Python file"),
    ],
)
def test_a_mistake_is_refused(command, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {saved(tmp_path / "notes.txt", "Notes"), saved(tmp_path / "huge.py", "")}
    os.truncate("huge.py", 1 << 30)
    assert words in refusal(*shlex.split(command))
    assert set(tmp_path.iterdir()) == files


def test_every_command_takes_json():
    commands = get_command(build_app()).commands.values()
    for command in (each for top in commands for each in getattr(top, "commands", {"": top}).values()):
        assert any("--json" in parameter.opts for parameter in command.params), command.name


def test_power_reads_a_pilot_as_compare_does(tmp_path):
    named = saved(tmp_path / "named.csv", "who,what,score\na,1,1\na,2,1\nb,1,0\nb,2,1\n")
    flags = ("power", "--items", 50)
    usual = saved(tmp_path / "usual.csv", named.read_text().replace("who,what", "player,item"))
    assert json_of(*flags, named, "--player", "who", "--item", "what") == json_of(*flags, usual)


def test_report_prints_the_card_when_only_its_usual_page_cannot_be_written(tmp_path, capsys):
    json_of("run", "baseline/weak", "--trials", 1, "--out", tmp_path)
    (tmp_path / "card.html").unlink()
    (tmp_path / "card.html").mkdir()
    assert json_of("report", tmp_path)["rows"][0]["trials"] == 1
    assert "name a file with --out" in capsys.readouterr().err


def test_a_system_error_comes_with_a_cure():
    denied = explained(OSError(errno.EACCES, "Permission denied", "runs"))
    assert denied == "Permission denied: runs. Change its permissions, or name another path."
