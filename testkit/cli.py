"""Runs the real `ogive` program."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager

from testkit.fork_server import ForkServer

OGIVE = [sys.executable, "-m", "ogive"]

_fork_servers = []


@contextmanager
def fast_starts():
    """Within it, commands skip their imports. Benchmarks must do without."""
    with closing(ForkServer()) as server:
        _fork_servers.append(server)
        yield
        _fork_servers.remove(server)


def environment(**extra):
    """The test's environment without any real key or endpoint."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN"))}
    return {**kept, "COLUMNS": "120", **extra}


def _run(arguments, stdin, env, cwd):
    # Python reads some variables as it starts, so a command with its own gets a fresh interpreter.
    if _fork_servers and not env and not _fork_servers[0].lock.locked():
        with _fork_servers[0].lock:
            return _fork_servers[0].run(arguments, stdin, environment(), cwd)
    env = environment(**(env or {}))
    return subprocess.run([*OGIVE, *arguments], input=stdin, capture_output=True, text=True, env=env, cwd=cwd)


def ogive(*arguments, status=0, stdin="", env=None, cwd=None):
    done = _run(list(map(str, arguments)), stdin, env, cwd)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr + done.stdout
    return done


def ogive_json(*arguments, **options):
    return json.loads(ogive(*arguments, "--json", **options).stdout)


def exported(folder):
    return [json.loads(line) for line in ogive("export", folder).stdout.splitlines()]
