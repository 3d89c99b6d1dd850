"""Watching a study: its mirror, and the allowance that bounds the cost. test_live.py has the page."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from ogive.analysis.study import load_study, read_study, with_distinct_labels
from ogive.core.errors import UsageError
from ogive.report.live.updates import CpuAllowance
from ogive.store.folder import amending
from ogive.store.watching import Mirror, is_running
from testkit.live import files_in, staged_run
from testkit.studies import Simulated, write_study
from tests.report.test_sharing import command


def mirrored(mirror, folder):
    (study,) = with_distinct_labels([read_study(mirror.store, folder)])
    return [(row.label, row.trials, row.unfinished, row.spending) for row in study.rows]


def stored(folder):
    return [(row.label, row.trials, row.unfinished, row.spending) for row in load_study(folder).rows]


def test_a_mirror_follows_late_receipts_and_labels_and_knows_when_nothing_changed(tmp_path):
    mirror = Mirror(tmp_path)
    assert not mirror.catch_up() and mirror.store is None
    with staged_run(tmp_path) as run:
        run.play(3)
        slow = run.begin()
        run.play(3)
        assert is_running(tmp_path) and mirror.catch_up() and not mirror.catch_up()
        run.fail(slow, "HTTP 503")
        assert mirror.catch_up() and mirror.store.spending().failed_calls == 1
    with amending(tmp_path) as store:
        store.add_label(2, "Ambiguous.")
    assert mirror.catch_up() and not is_running(tmp_path)
    assert mirrored(mirror, tmp_path) == stored(tmp_path)


def test_a_mirror_copies_more_than_one_batch(tmp_path):
    write_study(tmp_path, [Simulated("simulated/a", trials=700)])  # Over 2,000 blobs.
    mirror = Mirror(tmp_path)
    mirror.catch_up()
    assert mirrored(mirror, tmp_path) == stored(tmp_path)


def test_a_mirror_follows_a_study_that_is_replaced_or_removed(tmp_path):
    folder, mirror = tmp_path / "study", Mirror(tmp_path / "study")
    write_study(folder, [Simulated("simulated/a", trials=2)])
    older = (folder / "study.sqlite").read_bytes()
    write_study(folder, [Simulated("simulated/b", trials=2)])
    assert mirror.catch_up() and len(mirrored(mirror, folder)) == 2
    (folder / "study.sqlite").write_bytes(older)
    assert mirror.catch_up() and len(mirrored(mirror, folder)) == 1
    shutil.rmtree(folder)
    assert mirror.catch_up() and mirror.store is None


def test_no_file_is_written_after_a_run_has_ended_or_been_killed(tmp_path):
    with staged_run(tmp_path / "ended") as run:
        run.play(4)
        killed = run.copy_as_if_killed(tmp_path / "killed")
    assert "study.sqlite-wal" in files_in(killed)
    for folder in (run.folder, killed):
        before, mirror = files_in(folder), Mirror(folder)
        assert mirror.catch_up() and not is_running(folder)
        assert len(mirrored(mirror, folder)[0][1]) == 4
        assert files_in(folder) == before
    (killed / "study.sqlite-shm").unlink()
    with pytest.raises(UsageError, match="ogive report"):
        Mirror(killed).catch_up()


_AS_ANOTHER_USER = """
import os, pathlib, sys
from ogive.store.watching import Mirror
os.chdir(sys.argv[1])
if os.getuid() == 0:  # Permissions do not bind root.
    os.setuid(65534)
for name in ("ended", "killed"):
    assert not os.access(name, os.W_OK)
    mirror = Mirror(pathlib.Path(name))
    print(mirror.catch_up(), mirror.store.spending().calls)
"""


def test_a_folder_that_cannot_be_written_is_read():
    with TemporaryDirectory() as name:  # Not tmp_path, whose parents only their owner may enter.
        folder = Path(name)
        with staged_run(folder / "ended") as run:
            run.play(4)
            run.copy_as_if_killed(folder / "killed")
        for path in (*folder.rglob("*"), folder):
            path.chmod(0o555 if path.is_dir() else 0o444)
        done = subprocess.run([sys.executable, "-c", _AS_ANOTHER_USER, name], capture_output=True, text=True)
    assert done.stdout == "True 4\nTrue 4\n", done.stderr


def test_updates_take_a_tenth_of_a_core_however_costly_they_are():
    for cost in (0.2, 8.0):
        allowance, spent = CpuAllowance(0), 0.0
        for second in range(3600):
            if allowance.left(second) > 0:
                allowance.spend(cost, second)
                spent += cost
        assert 350 < spent < 360 + 3 + cost


def test_a_mistake_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="is a file"):
        command("view", tmp_path / "file")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="in use"):
        command("view", tmp_path, "--port", taken.getsockname()[1])
