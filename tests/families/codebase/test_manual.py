"""The page's own commands, word for word, make a pack that is admitted and can be played."""

import re
import shutil
import subprocess

import ogive
from ogive.engine.regrade import regrade_study
from testkit import ROOT
from testkit.cli import shell_environment
from testkit.packs import opened, typing
from testkit.play import play

PAGE = ROOT / "docs" / "families" / "codebase.md"


def solver(messages):
    return "sed -i 's/% 60}/% 60:02d}/' durations.py" if len(messages) == 1 else ""


def idler(messages):
    return ""


def test_a_pack_is_made_by_following_the_page(tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S))
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=shell_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0 and "padding: ok" in done.stdout, done.stdout + done.stderr

    transcript, _ = play(
        *opened(tmp_path / "padding"), typing("ls -A /task; ls /tmp/checks /opt/* 2>/dev/null")
    )
    assert transcript.turns[0].observation.results[0].splitlines()[:-1] == ["durations.py"]

    card = ogive.run([solver, idler], f"codebase:pack={tmp_path / 'padding'}", out=tmp_path / "study")
    assert sorted((t["player"], t["outcome"]) for t in card.trials) == [
        ("python/idler", "wrong"),
        ("python/solver", "pass"),
    ]
    assert "padding does not separate the players" in (tmp_path / "study" / "card.html").read_text()

    shutil.rmtree(tmp_path / "padding")
    regrading = regrade_study(tmp_path / "study")
    assert (regrading.graded, regrading.changed, regrading.skipped) == (2, [], [])
