"""The inventory family against a real NetBox. The first run installs and migrates it, which is slow."""

import subprocess
import sys

import pytest

from testkit import ROOT


@pytest.mark.real
@pytest.mark.timeout(7200)
def test_against_a_real_netbox():
    machine = subprocess.run(["sh", "scripts/netbox.sh", "check"], cwd=ROOT, capture_output=True, text=True)
    if machine.returncode:
        pytest.skip(machine.stderr)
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
    assert subprocess.run(["sh", "scripts/netbox.sh", "run", *checks], cwd=ROOT).returncode == 0
