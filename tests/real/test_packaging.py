"""ogive as a user installs it: outside the checkout, with no extra, on each Python that is here."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from testkit.cli import environment

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
UV = str(Path(sys.executable).with_name("uv"))


def call(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment(), **options
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def interpreter(version):
    """From OGIVE_TEST_PYTHON_3_13 or the like, or else from PATH."""
    found = os.environ.get(f"OGIVE_TEST_PYTHON_{version.replace('.', '_')}") or shutil.which(
        f"python{version}"
    )
    if not found or subprocess.run([found, "-V"], capture_output=True).returncode:
        pytest.skip(f"There is no Python {version} here.")
    return found


def test_the_wheel_holds_every_file_of_the_package(wheel):
    tracked = call("git", "ls-files", "ogive", cwd=ROOT / "src").stdout.split()
    assert "ogive/py.typed" in tracked
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("version", ["3.11", "3.13"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_runs_the_demo_and_a_terminal_family(wheel, source, version, tmp_path):
    call(UV, "venv", "--python", interpreter(version), tmp_path / "env")
    wanted = wheel if source == "wheel" else f"ogive @ git+{ROOT.as_uri()}"
    call(UV, "pip", "install", "--python", tmp_path / "env", wanted, cwd=tmp_path)
    program = tmp_path / "env" / "bin" / "ogive"

    assert len(json.loads(call(program, "demo", "--json", cwd=tmp_path).stdout)["rows"]) == 12
    shell = ["run", "baseline/strong", "-f", "constraints-shell@1", "--levels", "1,8", "--trials", 2]
    (row,) = json.loads(call(program, *shell, "--json", cwd=tmp_path).stdout)["rows"]
    assert row["outcomes"]["pass"] == 2
    for extra, command in {
        "reasoning-gym": ["sample", "reasoning-gym"],
        "inspect": ["export", "runs/demo", "--format", "eval"],
        "cluster": [*shell, "--scheduler", "tcp://127.0.0.1:1"],
    }.items():
        assert f'pip install -e ".[{extra}]"' in call(program, *command, status=2, cwd=tmp_path).stderr
