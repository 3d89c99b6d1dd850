"""Builds the read-only folder of packages and tools that a pack's sandboxes share."""

import asyncio
from pathlib import Path

from ogive.core.errors import Fault
from ogive.core.json_encoding import fingerprint
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.host_commands import output_of, pip
from ogive.families.codebase.manifest import Setup
from ogive.sandbox import SandboxSpec, open_sandbox

_ASK_PLATFORM = (
    "import os, sys; glibc = os.confstr('CS_GNU_LIBC_VERSION').split('.')[1]; "
    "print('%d.%d' % sys.version_info[:2], os.uname().machine, glibc)"
)


async def dependencies(setup: Setup, backend: str | None, image: str) -> Path | None:
    if not (setup.requirements or setup.host_command):
        return None
    folder = cache_path("dependencies", fingerprint([sorted(setup.requirements), setup.host_command, image]))
    if not folder.exists():
        await asyncio.to_thread(_build, setup, await _wheel_options(backend), folder)
    return folder


async def _wheel_options(backend: str | None) -> list[str]:
    """The options that make pip choose wheels for the sandbox's Python, which need not be ours."""
    async with open_sandbox(backend, SandboxSpec()) as sandbox:
        done = await sandbox.execute(["python3", "-c", _ASK_PLATFORM])
    if done.status != 0:
        raise Fault(f"The sandbox's Python did not name its platform: {done.failure_message()}")
    version, machine, glibc = done.stdout.decode().split()
    kinds = [*(f"manylinux_2_{minor}" for minor in range(int(glibc), 4, -1)), "manylinux2014", "linux"]
    return [f"--python-version={version}", *(f"--platform={kind}_{machine}" for kind in kinds)]


def _build(setup: Setup, wheel_options: list[str], folder: Path) -> None:
    with atomic_path(folder) as draft:
        draft.mkdir()
        if setup.requirements:
            pip(
                *("install", "--no-deps", "--only-binary=:all:", "--target", draft),
                *wheel_options,
                *setup.requirements,
                failure="pip could not install setup.requirements. Check the network and the versions.",
            )
            for script in draft.glob("bin/*"):
                _point_at_sandbox_python(script)
        if setup.host_command:
            failure = "setup.host_command failed. Correct it."
            output_of("bash", "-ec", setup.host_command, cwd=draft, failure=failure)
        output_of("chmod", "-R", "a+rX", draft, failure=f"Cannot open {draft} to the sandbox's user.")


def _point_at_sandbox_python(script: Path) -> None:
    first, _, rest = script.read_bytes().partition(b"\n")
    # Where the interpreter's path is long or has a space, pip starts it through sh, in a Python string.
    if first.startswith(b"#!") and (b"python" in first or rest.startswith(b"'''exec' ")):
        script.write_bytes(b"#!/usr/bin/python3\n" + rest)
