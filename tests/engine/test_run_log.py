"""What a run tells as it goes, and what it writes to run.log."""

import logging
import subprocess
import threading
import warnings

import ogive
from testkit.cli import OGIVE, environment
from testkit.cli import ogive as command
from testkit.server import FAILURES, PLAYERS, Answer, Server
from testkit.simulated import level_of, measure, solving

KEY, HEADER = "sk-in-the-environment-0123456789", "header-value-0123"
BROKEN = f"""import os
def broken(prompt):
    raise KeyError("é " + os.environ["ACME_API_KEY"] + " " + {HEADER[::-1]!r}[::-1])
"""


def broken(prompt):
    raise KeyError("the player's own bug")


def quietly(*arguments, **settings):
    with warnings.catch_warnings(action="ignore"):
        return ogive.run(*arguments, trials=1, **settings)


def logging_state():
    loggers = logging.getLogger(), logging.getLogger("ogive")
    return [(each.level, list(each.handlers), each.propagate) for each in loggers]


def test_a_traceback_goes_to_the_log_which_is_named_and_holds_no_secret(tmp_path):
    (tmp_path / "mine.py").write_text(BROKEN, encoding="utf-8")
    players = f"python/{tmp_path}/mine.py:broken", PLAYERS["chat"]
    with Server(solving) as server:
        flags = ["-f", "sat", "--trials", 1, "--base-url", server.url, "--header", f"X-Key: Bearer {HEADER}"]
        done = command("run", *players, *flags, "--out", tmp_path / "s", status=3, env={"ACME_API_KEY": KEY})
    log = (tmp_path / "s" / "run.log").read_text(encoding="utf-8")
    assert 'mine.py", line 3, in broken' in log
    assert "KeyError: 'é [redacted] [redacted]'" in log
    assert KEY not in log and HEADER not in log
    assert str(tmp_path / "s" / "run.log") in done.stderr
    (resume,) = [line for line in done.stderr.splitlines() if "To resume" in line]
    assert "X-Key" in resume and HEADER not in resume


def test_debug_prints_the_traceback_of_a_plugin_that_fails_to_load(tmp_path):
    (tmp_path / "mine.py").write_text("def load():\n    return 1 / 0\nload()\n")
    arguments = ["run", "baseline/weak", "-f", "mine.py", "--out", "s", "--debug"]
    done = subprocess.run(
        [*OGIVE, *arguments], cwd=tmp_path, env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "line 2, in load" in done.stderr and "Error: Cannot load" in done.stderr
    assert not (tmp_path / "s").exists()


def test_only_debug_prints_tracebacks_and_a_callers_logging_is_left_as_it_was(tmp_path, capsys, caplog):
    before = logging_state()
    with warnings.catch_warnings(record=True, action="always") as caught:
        ogive.run(broken, "digits", out=tmp_path, trials=1)
    assert "run.log" in str(caught[-1].message)
    assert "Traceback" not in capsys.readouterr().err
    assert {record.levelname for record in caplog.records} <= {"WARNING", "ERROR"}
    assert "DEBUG" not in (tmp_path / "run.log").read_text()
    quietly(broken, "digits", out=tmp_path, debug=True)
    assert "in broken" in capsys.readouterr().err
    assert "DEBUG" in (tmp_path / "run.log").read_text()
    assert logging_state() == before


def test_runs_at_once_keep_their_logs_apart(tmp_path):
    def waits_for_the_other(prompt):
        other = threading.Thread(target=quietly, args=(broken, "digits"), kwargs={"out": tmp_path / "b"})
        other.start()
        other.join()
        return "No."

    quietly(waits_for_the_other, "digits", out=tmp_path / "a")
    assert ["own bug" in (tmp_path / name / "run.log").read_text() for name in "ab"] == [False, True]


def test_a_folder_with_only_a_log_takes_a_new_study(tmp_path):
    (tmp_path / "run.log").write_text("An earlier line.\n")
    assert quietly("baseline/weak", "digits", out=tmp_path).rows[0]["trials"] == 1
    assert (tmp_path / "run.log").read_text().startswith("An earlier line.\n")


def test_cut_replies_are_told_once_and_before_the_next_call(tmp_path, caplog):
    told = []

    def script(asked):
        told.append(caplog.text.count("--max-tokens"))
        return Answer("No.", finish="length" if asked.number else "stop")

    with Server(script) as server:
        measure(server, tmp_path, trials=5, max_tokens=2000, concurrency=1)
    assert told == [0, 0, 1, 1, 1]
    assert "cap of 2,000 tokens" in caplog.text


def test_levels_that_could_not_be_measured_are_told_and_stored(tmp_path, caplog):
    def script(asked):
        return FAILURES["rejected"] if level_of(asked.prompt) > 4 else solving(asked)

    with Server(script) as server:
        measure(server, tmp_path, trials=20, retries=0)
    (study,) = ogive.load(tmp_path).to_dict()["studies"]
    (notice,) = [each["text"] for each in study["notices"] if each["text"].startswith("On sat: ")]
    assert notice.removeprefix("On sat: ") in caplog.text
