"""Isolation by Docker, for a user who asks for it."""

import csv
import hashlib
import io
import logging
import os
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from ogive.sandbox.backend import HOSTNAME, KILLED, USER, Launch, Unavailable, output_of
from ogive.sandbox.spec import MB, SandboxSpec

IMAGE_VARIABLE = "OGIVE_DOCKER_IMAGE"
_DAEMON_FAILED = 125
_BUILD_SECONDS = 1800

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Docker:
    program: str
    image: str
    name: str = "docker"

    @classmethod
    async def find(cls) -> "Docker":
        program = await _client()
        definition = (files("ogive.sandbox") / "Dockerfile").read_bytes()
        named = os.environ.get(IMAGE_VARIABLE)
        tag = named or f"ogive-sandbox:{hashlib.sha256(definition).hexdigest()[:12]}"
        inspect = (program, "image", "inspect", "--format", "{{.Id}}", tag)
        status, image = await output_of(*inspect)
        if status and named:
            raise Unavailable(f"Docker has no image {named!r}. Build or pull it, or unset {IMAGE_VARIABLE}.")
        if status:
            await _build(program, tag, definition)
            status, image = await output_of(*inspect)
        if status:  # A builder of buildx's keeps what it builds in a cache of its own.
            raise Unavailable(f"Docker built {tag} but does not have it. Run: docker buildx use default")
        return cls(program, image.splitlines()[-1])

    def launch(self, spec: SandboxSpec, command: Sequence[str]) -> Launch:
        name = f"ogive-{secrets.token_hex(8)}"
        sizes = spec.quota.writable_folders()
        # Files count as memory here. The kernel's limit only backs up the watchdog.
        memory = 2 * spec.quota.memory + sum(sizes.values()) + 256 * MB
        argv = [self.program, "run", "--rm", "--interactive", "--name", name, "--pull", "never"]
        argv += ["--network", "none", "--ipc", "none", "--read-only", "--hostname", HOSTNAME]
        argv += ["--user", f"{USER}:{USER}", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"]
        argv += ["--memory", str(memory), "--memory-swap", str(memory), "--oom-score-adj", "1000"]
        argv += ["--pids-limit", str(spec.quota.kernel_process_limit())]
        argv += ["--log-driver", "none", "--init=false"]
        for place, size in sizes.items():
            argv += ["--tmpfs", f"{place}:exec,size={size},uid={USER},gid={USER},mode=0755"]
        for place, source in spec.mounts.items():
            mount = _csv_row("type=bind", f"source={source.resolve()}", f"target={place}", "readonly")
            argv += ["--mount", mount]
        argv += ["--workdir", "/", "--entrypoint", command[0], self.image, *command[1:]]
        cleanup = (self.program, "rm", "--force", name)
        return Launch(argv, None, outside_statuses=(*KILLED, _DAEMON_FAILED), cleanup=cleanup)


async def _client() -> str:
    """The client, if a daemon for Linux containers answers it."""
    program = shutil.which("docker")
    if not program:
        raise Unavailable("Docker is not installed. Install Docker Desktop or Docker Engine.")
    status, output = await output_of(program, "version", "--format", "{{.Server.Os}}", seconds=20)
    if status:
        cause = output.splitlines()[-1] if output else "no reason given"
        raise Unavailable(
            f"Docker's daemon does not answer ({cause}). Start it, and see that you may use it."
        )
    if "linux" not in output.split():
        raise Unavailable("Docker is set to Windows containers. Switch it to Linux containers.")
    return program


async def _build(program: str, tag: str, definition: bytes) -> None:
    _log.warning("Building the Docker image %s. This happens once, and takes a few minutes.", tag)
    status, log = await output_of(program, "build", "-t", tag, "-", stdin=definition, seconds=_BUILD_SECONDS)
    if status:
        raise Unavailable(
            f"Docker could not build the sandbox's image: {log[-300:]} It needs the network once. "
            f"Try again, or name an image of your own in {IMAGE_VARIABLE}."
        )


def _csv_row(*fields: str) -> str:
    """A row of CSV, which is how Docker reads a mount. A path may hold a comma."""
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(fields)
    return row.getvalue()
