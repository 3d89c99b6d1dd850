"""Runs the checks of the real Inspect where it can reach nothing but loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import LOOPBACK_ALONE

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]


def test_inspect():
    if subprocess.run([*LOOPBACK_ALONE, "true"], capture_output=True).returncode:
        pytest.skip("This needs `ip` from iproute2, and permission to make a network namespace.")
    checks = [sys.executable, "-m", "pytest", "-q", "tests/real/inspect_checks.py"]
    assert subprocess.run([*LOOPBACK_ALONE, *checks], cwd=Path(__file__).parents[2]).returncode == 0
