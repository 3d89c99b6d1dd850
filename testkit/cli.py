"""Runs the real `ogive` program."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from testkit.fork_server import forking_program

OGIVE = [sys.executable, "-m", "ogive"]

_forking = []  # The program that `fast_starts` has made, if any.


@contextmanager
def fast_starts():
    """Within it, commands skip their imports. Benchmarks must do without."""
    with forking_program() as program:
        _forking.append(program)
        yield program
        _forking.clear()


def environment(**extra):
    """The test's environment without any real key or endpoint."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN"))}
    return {**kept, "COLUMNS": "120", **extra}


def ogive(*arguments, status=0, stdin="", env=None, cwd=None):
    # Python reads some variables as it starts, so a command with its own gets a fresh interpreter.
    program = _forking if _forking and not env else OGIVE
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
