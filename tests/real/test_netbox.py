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
    checks = [sys.executable, "-m", "pytest", "-v", "--timeout=3600", "tests/real/netbox_checks.py"]
    done = subprocess.run(
        ["sh", "scripts/netbox.sh", "run", *checks], cwd=_ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr[-5000:]
