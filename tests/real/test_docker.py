"""The sandbox's tests again, on a Docker daemon of their own that has no network and pulls nothing.

The image is the bubblewrap root, imported, unless OGIVE_TEST_IMAGE names a `docker save` file of another.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from ogive.sandbox import SandboxSpec, describe, open_sandbox
from ogive.sandbox.backend import Unavailable
from ogive.sandbox.docker import IMAGE_VARIABLE, Docker
from ogive.sandbox.root_folder import ALIASES, ensure_root
from tests.sandbox.support import eventually, in_loop, said
from tests.sandbox.test_floods import *  # noqa: F403
from tests.sandbox.test_isolation import *  # noqa: F403
from tests.sandbox.test_processes import *  # noqa: F403
from tests.sandbox.test_services import *  # noqa: F403
from tests.sandbox.test_shell import *  # noqa: F403
from tests.sandbox.test_terminal import *  # noqa: F403

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

# The daemon sees empty folders where it would otherwise find, or leave, the machine's own state.
PRIVATE = 'for d in /run /opt; do mount -n -t tmpfs private $d; done; exec "$@"'


def docker(*arguments):
    return subprocess.run(["docker", *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def unpacked_docker():
    """Debian's packages, unpacked and not installed, so that no service is started."""
    folder = Path.home() / ".cache" / "ogive-tests" / "docker"
    if not (folder / "usr/sbin/dockerd").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "download", "containerd", "runc", "tini", "docker.io"], cwd=folder, check=True
        )
        for package in sorted(folder.glob("*.deb"), key=lambda path: path.name.startswith("docker")):
            subprocess.run(["dpkg-deb", "-x", package, folder], check=True)
    return f"{folder}/usr/sbin:{folder}/usr/bin"


def load_image(folder):
    if saved := os.environ.get("OGIVE_TEST_IMAGE"):
        return docker("load", "--quiet", "--input", saved).split()[-1]
    with tarfile.open(folder / "root.tar", "w") as archive:
        for name in ("usr", "etc"):
            archive.add(ensure_root()[0] / name, name)
        for name, target in ALIASES.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    return docker("import", folder / "root.tar").strip()


@pytest.fixture(scope="module")
def backend():
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        pytest.skip("A private Docker daemon needs root on Debian.")
    if subprocess.run(["unshare", "--mount", "--net", "true"], capture_output=True).returncode:
        pytest.skip("A private Docker daemon needs permission to make mount and network namespaces.")
    # A short path, since a socket's is limited.
    with tempfile.TemporaryDirectory(dir="/tmp") as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        patch.setenv("PATH", unpacked_docker(), prepend=":")
        patch.setenv("DOCKER_HOST", f"unix://{folder}/docker.sock")
        patch.setenv("DOCKER_CONFIG", str(folder / "client"))
        patch.delenv("DOCKER_CONTEXT", raising=False)
        (folder / "daemon.json").write_text(json.dumps({"deprecated-key-path": str(folder / "key.json")}))
        argv = ["unshare", "--mount", "--net", "sh", "-ec", PRIVATE, "sh", "dockerd"]
        argv += ["--bridge", "none", "--iptables=false", "--ip-forward=false", "--log-level", "warn"]
        argv += ["--host", os.environ["DOCKER_HOST"], "--config-file", folder / "daemon.json"]
        argv += ["--data-root", folder / "data", "--exec-root", folder / "exec", "--pidfile", folder / "pid"]
        with subprocess.Popen(argv) as daemon:
            try:
                eventually(lambda: (folder / "docker.sock").exists() or daemon.poll() is not None)
                patch.setenv(IMAGE_VARIABLE, load_image(folder))
                yield "docker"
                eventually(lambda: not docker("ps", "--all", "--quiet"))
            finally:
                daemon.terminate()


@in_loop
async def test_these_sandboxes_are_containers(backend):
    assert (await describe(backend))["image"].startswith("sha256:")
    async with open_sandbox(backend, SandboxSpec()) as box:
        assert await said(box, "ls /.dockerenv") == "/.dockerenv\n"
        limits = json.loads(docker("inspect", docker("ps", "--quiet").split()[0]))[0]["HostConfig"]
    assert (limits["NetworkMode"], limits["PidsLimit"], limits["ReadonlyRootfs"]) == ("none", 160, True)


def test_a_missing_image_or_daemon_is_explained(backend, monkeypatch, tmp_path):
    monkeypatch.setenv(IMAGE_VARIABLE, "no-such-image")
    with pytest.raises(Unavailable, match="no image 'no-such-image'"):
        asyncio.run(Docker.find())
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(Unavailable, match="does not answer"):
        asyncio.run(Docker.find())
