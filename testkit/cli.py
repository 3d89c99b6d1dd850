"""Runs the real `ogive` program."""

import json
import os
import subprocess
import sys

OGIVE = [sys.executable, "-m", "ogive"]


def environment(**extra):
    """The test's environment without any real key or endpoint."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN"))}
    return {**kept, "COLUMNS": "120", **extra}


def ogive(*arguments, status=0, stdin="", env=None, cwd=None):
    done = subprocess.run(
        [*OGIVE, *map(str, arguments)],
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
