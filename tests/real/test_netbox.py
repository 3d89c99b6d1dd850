"""The inventory family against a real NetBox. The first run installs and migrates it, which is slow."""

import subprocess
import sys
from pathlib import Path

import pytest

_ROOT = Path(__file__).parents[2]


@pytest.mark.real
@pytest.mark.timeout(7200)
def test_against_a_real_netbox():
    # NetBox lives in a network namespace of its own, so the checks have to run in there too.
    checks = [
        sys.executable,
        "-m",
        "pytest",
        "-v",
        "--tb=short",
        "--timeout=3600",
        "tests/real/netbox_checks.py",
    ]
    assert subprocess.run(["sh", "scripts/netbox.sh", "run", *checks], cwd=_ROOT).returncode == 0
