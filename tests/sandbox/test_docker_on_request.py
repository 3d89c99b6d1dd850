"""Docker is used only when asked for. The only `docker` on the PATH here is a script that logs its calls."""

import json

import pytest

from testkit.cli import ogive


@pytest.fixture
def path(tmp_path):
    """A PATH with no bubblewrap."""
    script = tmp_path / "docker"
    script.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\necho "a stand-in"\nexit 1\n')
    script.chmod(0o755)
    return tmp_path


@pytest.mark.parametrize(
    ("command", "status"), [(["doctor"], 1), (["run", "baseline/weak", "-f", "clone"], 2)]
)
def test_without_bubblewrap_docker_is_offered_and_not_called(path, command, status):
    done = ogive(*command, status=status, env={"PATH": str(path)}, cwd=path)
    assert "install bubblewrap" in done.stdout + done.stderr
    assert "--sandbox docker" in done.stdout + done.stderr
    assert not (path / "calls").exists()


def test_doctor_tries_docker_when_asked(path):
    done = ogive("doctor", "--sandbox", "docker", "--json", status=1, env={"PATH": str(path)})
    (check,) = json.loads(done.stdout)["checks"]
    assert "does not answer (a stand-in)" in check["detail"]
    assert (path / "calls").read_text() == "version\n"
