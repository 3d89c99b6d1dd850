"""A copy of `study.sqlite` alone is either complete, or refused."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import ogive
from ogive.store.folder import STORE_FILE, amending
from testkit.cli import ogive as command
from testkit.fault_scenarios import start, wait_until
from testkit.server import Answer, Server
from testkit.simulated import measure

WAL = f"{STORE_FILE}-wal"
DOLLAR_EACH = {"max_tokens": 1000, "price": (0, 1000), "concurrency": 1, "schedule": "sweep"}


def copy_of(study, folder, *also):
    """By another process: closing the file in this one would drop SQLite's locks."""
    folder.mkdir(exist_ok=True)
    subprocess.run(["cp", *(study / name for name in (STORE_FILE, *also)), folder], check=True)
    return folder


def connection_to(study):
    connection = sqlite3.connect(study / STORE_FILE, isolation_level=None)
    connection.execute("SELECT * FROM trials").fetchall()
    return closing(connection)


def stalling_after(replies):
    return lambda asked: Answer("No.", delay=0 if asked.number < replies else 600)


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A run that was killed after 80 trials, which is past its first checkpoint."""
    study = tmp_path_factory.mktemp("killed")
    with Server(stalling_after(80)) as server:
        process = start(server, study, "--trials", 90, "--concurrency", 1, "--levels", 2)
        wait_until(lambda: len(server.requests) > 80)
        process.send_signal(signal.SIGKILL)
        process.communicate()
    return study


def test_a_finished_or_stopped_run_is_complete_though_a_reader_is_open(tmp_path):
    study = tmp_path / "study"
    with Server(lambda asked: Answer("No.", output_tokens=999)) as server:
        measure(server, study, trials=1, **DOLLAR_EACH)
        with connection_to(study):
            measure(server, study, trials=3, **DOLLAR_EACH)
            assert len(ogive.load(copy_of(study, tmp_path / "finished")).trials) == 3
            assert measure(server, study, trials=9, budget=5.5, **DOLLAR_EACH).stopped
            with amending(study) as store:
                store.add_label(1, "A test.")
            trials = ogive.load(copy_of(study, tmp_path / "stopped")).trials
    assert [trial["outcome"] for trial in trials] == ["invalid", *["unreadable"] * 4]


def test_an_interrupted_run_is_complete_though_a_reader_is_open(tmp_path):
    study = tmp_path / "study"
    with Server(stalling_after(3)) as server:
        process = start(server, study, "--trials", 9, "--concurrency", 1)
        wait_until(lambda: len(server.requests) > 3)
        with connection_to(study):
            process.send_signal(signal.SIGINT)
            assert "Waiting for 1 call" in next(line for line in process.stderr if "Waiting" in line)
            process.send_signal(signal.SIGINT)
            process.communicate()
            assert len(ogive.load(copy_of(study, tmp_path / "copy")).trials) == 3


def test_a_copy_taken_during_a_run_cannot_pass_the_cap(tmp_path):
    study, copy = tmp_path / "study", tmp_path / "copy"

    def script(asked):
        if asked.number == 2:
            assert len(ogive.load(study).trials) == 2
            copy_of(study, copy)
        return Answer("No.", output_tokens=999)

    with Server(script) as server:
        measure(server, study, budget=3.5, **DOLLAR_EACH)
        with pytest.raises(ogive.UsageError, match="incomplete copy"):
            measure(server, copy, **DOLLAR_EACH)
    assert len(server.requests) == 3


def test_a_copy_taken_after_a_kill_is_refused_until_it_has_its_log(killed, tmp_path):
    copy = copy_of(killed, tmp_path)
    assert WAL in command("report", copy, status=2).stderr
    with pytest.raises(ogive.UsageError, match="incomplete copy"), amending(copy):
        pass
    shutil.copy(killed / WAL, copy)
    assert len(ogive.load(copy).trials) == 80


@pytest.mark.parametrize("opener", ["ogive", "another program"])
def test_whatever_opens_a_killed_study_completes_it(killed, tmp_path, opener):
    study = copy_of(killed, tmp_path / "study", WAL)
    if opener == "ogive":
        ogive.load(study)
    else:
        with connection_to(study):
            pass
    assert len(ogive.load(copy_of(study, tmp_path / "copy")).trials) == 80


def test_a_kill_in_the_middle_of_a_checkpoint_loses_nothing(killed, tmp_path):
    study = copy_of(killed, tmp_path / "study", WAL)
    dies = """import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1])
store.execute("PRAGMA application_id = 0x6F67692B")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", dies, study / STORE_FILE], check=True)
    assert len(ogive.load(study).trials) == 80
    assert len(ogive.load(copy_of(study, tmp_path / "copy")).trials) == 80


def test_a_copy_whose_log_is_gone_can_be_accepted_as_the_manual_says(killed, tmp_path):
    copy = copy_of(killed, tmp_path)
    with connection_to(copy) as connection:
        connection.execute("PRAGMA application_id = 0x6F676976")
    assert 0 < len(ogive.load(copy).trials) < 80


@pytest.mark.parametrize("length", [1000, 32 + 24 + 4095])
def test_a_copy_whose_log_is_cut_in_its_first_frame_is_refused(killed, tmp_path, length):
    copy = copy_of(killed, tmp_path)
    (copy / WAL).write_bytes((killed / WAL).read_bytes()[:length])
    with pytest.raises(ogive.UsageError, match="incomplete copy"):
        ogive.load(copy)
