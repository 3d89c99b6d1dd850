"""A Dask scheduler and workers as separate processes, bound to loopback."""

import asyncio
import json
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from random import Random

import pytest

from ogive.core.family import Strength
from ogive.engine.trial import MAX_LOSSES
from ogive.families.constraints_shell.plays import baseline
from ogive.families.terminal import bash
from testkit.cli import OGIVE, environment, exported, ogive
from testkit.server import KEYS, PLAYERS, Answer, Server
from testkit.simulated import solving

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_MOVES = [bash("./system inspect"), next(baseline(Strength.STRONG, Random(0))), bash("./system submit")]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def scheduler(self, protocol="tcp", **env):
        file = self.folder / "scheduler.json"
        arguments = ["--protocol", protocol, "--port", "0", "--scheduler-file", file]
        process = self._start("scheduler", arguments, env, "Scheduler at")
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return process

    def worker(self, **env):
        arguments = [self.address, "--no-nanny", "--nthreads", "2", "--local-directory", self.folder]
        return self._start("worker", arguments, env, "Registered to")

    def _start(self, kind, arguments, env, ready):
        log = self.folder / f"{kind}-{len(self.processes)}.log"
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *_LOOPBACK, *arguments]
        with log.open("w") as output:
            process = subprocess.Popen(command, env=environment(**env), stdout=output, stderr=output)
        self.processes.append(process)
        until(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path)
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def stored(folder, sql):
    with closing(sqlite3.connect(folder / "study.sqlite")) as store:
        return store.execute(sql).fetchall()


def verdicts(folder):
    columns = "condition", "case", "level", "outcome", "score", "turns"
    return sorted([trial[column] for column in columns] for trial in exported(folder))


def tool_builder(asked):
    return Answer(calls=_MOVES[asked.turn].calls) if asked.turn < len(_MOVES) else "Done."


def test_a_study_survives_a_killed_worker(cluster, tmp_path):
    cluster.scheduler()
    doomed = cluster.worker(OPENAI_API_KEY="sk-doomed-0123456789")
    cluster.worker(OPENAI_API_KEY="sk-spared-0123456789")

    async def killing(asked):
        if "doomed" in asked.headers["authorization"] and asked.turn == 2:
            doomed.kill()
            await asyncio.to_thread(doomed.wait)
        return tool_builder(asked)

    with Server(killing) as server:
        study = ["run", PLAYERS["responses"], "-f", "constraints-shell", "--base-url", server.url]
        study += ["--seed", "both", "--trials", 6, "--levels", "1,2,3", "--concurrency", 4]
        study += ["--max-tokens", 2000, "--price", "3,15", "--budget", 1]
        done = ogive(*study, "--out", tmp_path / "cluster", "--scheduler", cluster.address)
        billed, sent = server.cost(3, 15), len(server.requests) + len(server.probes)
        ogive(*study, "--out", tmp_path / "local", env=KEYS)

    assert doomed.returncode == -signal.SIGKILL
    assert "has left" in done.stderr
    assert verdicts(tmp_path / "cluster") == verdicts(tmp_path / "local")
    [(calls, dropped, counted)] = stored(
        tmp_path / "cluster",
        "SELECT count(*), count(fault), total(coalesce(cost_usd, worst_usd)) "
        "FROM calls JOIN receipts ON call = calls.id",
    )
    print(f"{calls} calls, {dropped} dropped, ${billed:.4f} billed, ${counted:.4f} counted")
    print(verdicts(tmp_path / "cluster"))
    assert 1 <= dropped <= 2 and calls - dropped <= sent <= calls
    assert billed < counted <= 1
    # No trial started again, and no stored reply was paid for twice.
    assert stored(tmp_path / "cluster", "SELECT count(*) FROM trials") == [(6,)]
    assert [(calls - dropped,)] == stored(tmp_path / "local", "SELECT count(*) FROM calls")


def test_a_trial_that_keeps_losing_its_worker_is_a_fault(cluster, tmp_path):
    cluster.scheduler()
    keys = [f"sk-worker-{number}-0123456789" for number in range(MAX_LOSSES + 2)]
    workers = {f"Bearer {key}": cluster.worker(OPENAI_API_KEY=key) for key in keys}

    async def retiring(asked):
        if asked.number <= MAX_LOSSES:
            worker = workers[asked.headers["authorization"]]
            worker.terminate()
            await asyncio.to_thread(worker.wait)
        return solving(asked)

    with Server(retiring) as server:
        study = ["run", PLAYERS["responses"], "--base-url", server.url, "--trials", 1, "--levels", 3]
        ogive(*study, "--out", tmp_path / "study", "--scheduler", cluster.address)
    assert stored(tmp_path / "study", "SELECT outcome FROM verdicts") == [("fault",), ("pass",)]
    assert stored(tmp_path / "study", "SELECT count(fault) FROM receipts") == [(MAX_LOSSES + 1,)]


def test_late_workers_are_checked_before_they_play(cluster, tmp_path):
    cluster.scheduler()

    async def replacing(asked):
        if asked.number == 0:
            await asyncio.to_thread(cluster.worker, OPENAI_BASE_URL=f"{server.root}/other", **KEYS)
            await asyncio.to_thread(cluster.worker, OPENAI_BASE_URL=server.url, **KEYS)
            first.kill()
            await asyncio.to_thread(first.wait)
        return solving(asked)

    with Server(replacing) as server:
        first = cluster.worker(OPENAI_BASE_URL=server.url, **KEYS)
        study = ["run", PLAYERS["responses"], "--trials", 2, "--levels", 3, "--concurrency", 1]
        done = ogive(*study, "--out", tmp_path / "study", "--scheduler", cluster.address)
    print(done.stderr)
    assert done.stderr.count("is left out") == 1
    assert len(server.requests) == 3
    assert stored(tmp_path / "study", "SELECT outcome FROM verdicts") == [("pass",)] * 2


@pytest.mark.parametrize(("victim", "status"), [("coordinator", -9), ("interrupt", 130), ("scheduler", 3)])
def test_workers_stop_spending_when_the_run_ends(cluster, tmp_path, victim, status):
    scheduler = cluster.scheduler()
    cluster.worker()
    with Server(lambda asked: Answer("No.", delay=600)) as server:
        study = ["run", PLAYERS["chat"], "--base-url", server.url, "--trials", "2", "--levels", "3"]
        study += ["--out", tmp_path / "study"]
        command = [*OGIVE, *study, "--scheduler", cluster.address]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as run:
            try:
                until(lambda: len(server.requests) == 2)
                target = scheduler if victim == "scheduler" else run
                target.send_signal(signal.SIGINT if victim == "interrupt" else signal.SIGKILL)
                until(lambda: server.in_flight == 0, seconds=30)
                said = run.communicate(timeout=120)[1]
            finally:
                run.kill()
        print(said)
        assert (run.returncode, len(server.requests)) == (status, 2)
        assert "Traceback" not in said
        server.script = solving
        ogive(*study)
    assert stored(tmp_path / "study", "SELECT count(*) FROM trials") == [(2,)]


def test_a_cluster_that_cannot_play_changes_nothing(cluster, tmp_path):
    def refusal(address):
        done = ogive("run", "openai/m", "--out", tmp_path / "study", "--scheduler", address, status=2)
        print(done.stderr)
        assert not (tmp_path / "study").exists()
        return " ".join(done.stderr.split())

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "Cannot reach" in refusal(f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    cluster.scheduler()
    assert "has no workers" in refusal(cluster.address)
    cluster.worker(OPENAI_BASE_URL="http://127.0.0.1:1/v1", **KEYS)
    cluster.worker(OPENAI_BASE_URL="http://127.0.0.1:2/v1", **KEYS)
    assert "base_url is http://127.0.0.1:" in refusal(cluster.address)


def test_tls_with_a_coordinator_that_has_no_sandbox(cluster, tmp_path):
    certificate, key = str(tmp_path / "cluster.pem"), str(tmp_path / "cluster.key")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=ogive"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    tls = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        tls |= {f"{prefix}TLS__{role}__CERT": certificate, f"{prefix}TLS__{role}__KEY": key}
    cluster.scheduler("tls", **tls)
    cluster.worker(**tls)
    study = ["run", "baseline/strong", "-f", "constraints-shell", "--trials", 1, "--out", tmp_path / "study"]
    bare = {"PATH": str(tmp_path)}

    assert "needs a sandbox" in ogive(*study, env=bare, status=2).stderr
    assert "Cannot reach" in ogive(*study, "--scheduler", cluster.address, status=2).stderr
    ogive(*study, "--scheduler", cluster.address, env=tls | bare)
    assert stored(tmp_path / "study", "SELECT outcome FROM verdicts") == [("pass",)]
