"""What `ogive doctor` says about sandboxes."""

import shutil

from ogive.core.errors import Fault
from ogive.core.player import Check
from ogive.sandbox.allowed_files import INSTALL
from ogive.sandbox.backend import Unavailable
from ogive.sandbox.choose_backend import OFFER_DOCKER, open_sandbox, working
from ogive.sandbox.spec import SandboxSpec

_PROGRAM = '#include <stdio.h>\nint main(void) { return puts("ready") < 0; }\n'


async def check_machine(backend: str | None = None) -> list[Check]:
    """Tries a real sandbox, on the back end that a run with the same --sandbox would use."""
    if backend == "docker":
        return await _check_docker()
    return [*await _check_bubblewrap(), _docker_untried()]


async def _check_bubblewrap() -> list[Check]:
    try:
        backend = await working("bubblewrap")
    except Unavailable as cause:
        return [Check.failed("bubblewrap", f"Families with a terminal need a sandbox. {cause}", OFFER_DOCKER)]
    return [
        Check("bubblewrap", "ok", f"A sandbox starts, in a user namespace, with image {backend.image}."),
        *await _check_tools(backend.name),
    ]


async def _check_docker() -> list[Check]:
    try:
        backend = await working("docker")
    except Unavailable as cause:
        return [Check.failed("Docker", str(cause))]
    return [
        Check("Docker", "ok", f"A sandbox starts, with image {backend.image[:19]}."),
        *await _check_tools(backend.name),
    ]


def _docker_untried() -> Check:
    found = "Installed" if shutil.which("docker") else "Not installed"
    return Check("Docker", "ok", f"{found}, and not tried. It is used only with --sandbox docker.")


async def _check_tools(backend: str) -> list[Check]:
    try:
        async with open_sandbox(backend, SandboxSpec(files={"a.c": _PROGRAM}, trace=True)) as sandbox:
            result = await sandbox.run("gcc a.c && ./a.out")
    except Fault as fault:
        return [Check.failed("sandbox", str(fault))]
    gcc = Check("gcc", "ok", "It compiles inside the sandbox.")
    if result.status != 0:
        gcc = Check.failed("gcc", f"It fails inside the sandbox: {result.output.strip()[:200]}", INSTALL)
    if result.trace:
        return [gcc, Check("strace", "ok", "Commands can be traced.")]
    untraced = "Commands cannot be traced, so measures that rest on system calls will be unknown."
    return [gcc, Check.warning("strace", untraced, "Install strace, and allow ptrace.")]
