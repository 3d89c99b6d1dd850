"""What `ogive doctor` says about sandboxes."""

import shutil

from ogive.core.errors import Fault
from ogive.core.player import Check
from ogive.sandbox.allowed_files import INSTALL
from ogive.sandbox.backend import Unavailable
from ogive.sandbox.choose_backend import open_sandbox, working
from ogive.sandbox.spec import SandboxSpec

_PROGRAM = '#include <stdio.h>\nint main(void) { return puts("ready") < 0; }\n'


async def check_machine() -> list[Check]:
    """Tries a real sandbox. One back end is enough, so the other's absence is no failure."""
    try:
        backend = await working("bubblewrap")
    except Unavailable as cause:
        return await _without_bubblewrap(str(cause))
    docker = "Installed, for --sandbox docker." if shutil.which("docker") else "Not installed."
    return [
        Check("bubblewrap", "ok", f"A sandbox starts, in a user namespace, with image {backend.image}."),
        *await _check_tools(backend.name),
        Check("Docker", "ok", f"{docker} It is not needed, and was not tried."),
    ]


async def _without_bubblewrap(why: str) -> list[Check]:
    try:
        backend = await working("docker")
    except Unavailable as cause:
        lacking = "Families with a terminal need bubblewrap or Docker."
        return [Check.failed("bubblewrap", f"{lacking} {why}"), Check.failed("Docker", str(cause))]
    return [
        Check.warning("bubblewrap", f"Docker will be used. {why}"),
        Check("Docker", "ok", f"A sandbox starts, with image {backend.image[:19]}."),
        *await _check_tools(backend.name),
    ]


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
