"""Runs the real `ogive` program."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

from testkit.fork_server import KILL_REQUEST, fork_server, forked_python

OGIVE = [sys.executable, "-m", "ogive"]
FORK_SERVER = "OGIVE_TEST_FORK_SERVER"  # The variable that names its folder.


@contextmanager
def fast_starts():
    """Within it, commands skip their imports. Child processes share that. Benchmarks must do without."""
    with fork_server() as folder, patch.dict(os.environ, {FORK_SERVER: folder}):
        yield


def python():
    return forked_python(os.environ[FORK_SERVER]) if FORK_SERVER in os.environ else [sys.executable]


class _Forked(subprocess.Popen):
    def send_signal(self, number):
        super().send_signal(KILL_REQUEST if number == signal.SIGKILL else number)


def started(*arguments, fresh=False, **options):
    """A command under way, as from `Popen`. A `fresh` one has an interpreter of its own."""
    words, options = list(map(str, arguments)), {"env": environment(), "text": True, **options}
    if fresh or FORK_SERVER not in os.environ:
        return subprocess.Popen([*OGIVE, *words], **options)
    return _Forked([*python(), "-m", "ogive", *words], **options)


def environment(**extra):
    """The test's environment without any real key or endpoint."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN"))}
    return {**kept, "COLUMNS": "120", **extra}


def shell_environment():
    """For a manual's examples, which find `ogive` and `python` on the PATH."""
    folders = (os.environ[FORK_SERVER], os.path.dirname(sys.executable), os.environ["PATH"])
    return environment(PATH=os.pathsep.join(folders))


def ogive(*arguments, status=0, stdin="", env=None, cwd=None):
    # Python reads its own variables as it starts, so they need a fresh interpreter.
    fresh = any(name.startswith(("PYTHON", "LANG", "LC_")) for name in env or ())
    program = OGIVE if fresh else [*python(), "-m", "ogive"]
    done = subprocess.run(
        [*program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(**(env or {})),
        cwd=cwd,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr + done.stdout
    return done


def ogive_json(*arguments, **options):
    return json.loads(ogive(*arguments, "--json", **options).stdout)


def exported(folder):
    return [json.loads(line) for line in ogive("export", folder).stdout.splitlines()]
