"""Runs the checks of the real Inspect where it can reach nothing but loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from testkit.programs import LOOPBACK_ALONE

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]

# Root needs no user namespace, and inside one it has no other user to run a sandbox as.
ISOLATED = [word for word in LOOPBACK_ALONE if os.geteuid() or word != "--map-root-user"]


def test_inspect():
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("This needs `ip` from iproute2, and permission to make a network namespace.")
    checks = [sys.executable, "-m", "pytest", "-q", "tests/real/inspect_checks.py"]
    assert subprocess.run([*ISOLATED, *checks], cwd=Path(__file__).parents[2]).returncode == 0
