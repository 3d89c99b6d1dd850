"""The live card's server, and a run that a test moves on one step at a time."""

import http.client
import json
import shutil
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from random import Random
from types import SimpleNamespace
from urllib.parse import urlsplit

from ogive.core.study_records import Call, Receipt, Slot
from ogive.core.transcripts import Outcome
from ogive.families.registry import load_family
from ogive.store.folder import running
from testkit.cli import started
from testkit.studies import SEED, Simulated, condition_of, plan_of, write_trial


@contextmanager
def viewer(folder):
    """The real program. It must end quietly on Ctrl-C."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started("view", folder, "--json", preexec_fn=_allow_ctrl_c, **pipes) as process:
        try:
            yield SimpleNamespace(url=json.loads(process.stdout.readline())["url"], pid=process.pid)
        finally:
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate()
    assert process.returncode == 130 and "Traceback" not in errors, errors


def _allow_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.


def ask(url, method="GET", **headers):
    address = urlsplit(url)
    with closing(http.client.HTTPConnection(address.netloc)) as connection:
        connection.request(method, address.path, headers=headers)
        response = connection.getresponse()
        return SimpleNamespace(
            status=response.status, headers=response.headers, text=response.read().decode()
        )


def state(url):
    return json.loads(ask(f"{url}state").text)


def settled(url):
    """The server's state, once it has read the study as it is now."""
    since = time.time()
    while True:
        now = state(url)
        if now["read_at"] > since:
            return now
        assert time.time() < since + 120, now
        time.sleep(0.1)


def files_in(folder):
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


class StagedRun:
    def __init__(self, store, folder, budget):
        self.store, self.folder, self.played = store, folder, 0
        self._player, family = Simulated("simulated/live"), load_family("sat")
        self._condition, self._random = condition_of(self._player, family, "sat"), Random(0)
        self._grader = family.grader_version
        store.begin_run(budget, [(self._condition, plan_of(self._player))])

    def play(self, count, player=None):
        for _ in range(count):
            arguments = self._condition, self.played, self._random, self._grader, {}
            write_trial(self.store, player or self._player, *arguments)
            self.played += 1

    def fault(self):
        self.play(1, Simulated("simulated/live", lambda *_: Outcome.FAULT))

    def begin(self):
        """A trial whose call is in flight. Returns that call."""
        trial = self.store.open_trial(self._condition.id, "sat 0", Slot(2.0, 0, repeat=1), None)
        return self.store.add_call(Call("simulated/live", "move", trial, 0, 900, 100, 0.25))

    def fail(self, call, fault):
        self.store.add_receipt(call, Receipt(fault=fault, cost_usd=0.0))

    def copy_as_if_killed(self, folder):
        """In another process, since closing a file here would free SQLite's locks on it."""
        subprocess.run([shutil.which("cp"), "-r", self.folder, folder], check=True)
        return folder


@contextmanager
def staged_run(folder, budget=None):
    with running(folder, SEED) as store:
        yield StagedRun(store, folder, budget)
