"""An agent's packages, in the user's cache. Installing runs none of their code on the host."""

import asyncio
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from ogive.core.errors import UsageError
from ogive.core.files import cache_folder
from ogive.core.json_encoding import fingerprint, to_json
from ogive.players.agent.definition import Definition
from ogive.sandbox import SandboxSpec, open_sandbox
from ogive.sandbox.allowed_files import system_program

_MANIFEST = "installed.json"
_PRINT_PLATFORM = "import os, sys; print('%d.%d' % sys.version_info[:2], os.uname().machine)"
_NPM_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}
_WHEEL_TAGS = ("manylinux_2_28", "manylinux_2_17", "manylinux2014")


@dataclass(frozen=True)
class Platform:
    """The sandbox's Python version and CPU type, which need not be the host's."""

    python: str
    machine: str

    @classmethod
    async def of(cls, backend: str | None) -> "Platform":
        async with open_sandbox(backend, SandboxSpec()) as sandbox:
            done = await sandbox.execute(["python3", "-I", "-S", "-c", _PRINT_PLATFORM])
        return cls(*done.stdout.decode().split())


@dataclass(frozen=True)
class Installation:
    folder: Path
    platform: Platform
    packages: Sequence[str]  # Every one, as "name version".

    @classmethod
    def find(cls, definition: Definition) -> "Installation | None":
        folder = _folder(definition)
        try:
            found = json.loads((folder / _MANIFEST).read_text())
            return cls(folder, Platform(**found["platform"]), found["packages"])
        except (OSError, ValueError, LookupError, TypeError):
            return None


async def install(definition: Definition, backend: str | None, tell: Callable[[str], None]) -> Installation:
    """Install an agent's packages, unless they are there already for this sandbox's platform."""
    platform = await Platform.of(backend)
    return await asyncio.to_thread(_install, definition, platform, tell)


def make_readable(folder: Path) -> None:
    """Let every user read a folder, since the sandbox's user does not own the cache."""
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)


def _folder(definition: Definition) -> Path:
    return cache_folder("agents") / fingerprint(definition.packages)


def _install(definition: Definition, platform: Platform, tell: Callable[[str], None]) -> Installation:
    folder = _folder(definition)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        found = Installation.find(definition)
        if found and found.platform == platform:
            return found
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        packages: list[str] = []
        for installer, names in definition.packages.items():
            tell(f"Downloading {', '.join(names)} with {installer} into {folder}")
            packages += {"pip": _pip_install, "npm": _npm_install}[installer](names, folder, platform)
        packages.sort()
        make_readable(folder)
        # Written last, so that an install that was cut short counts as none.
        (folder / _MANIFEST).write_text(to_json({"platform": platform, "packages": packages}, indent=2))
    return Installation(folder, platform, packages)


def _pip_install(names: Sequence[str], folder: Path, platform: Platform) -> Iterator[str]:
    """Makes a virtual environment of the sandbox's Python, which no other Python there sees."""
    library = folder / "lib" / f"python{platform.python}" / "site-packages"
    options = ["--target", str(library), "--python-version", platform.python, "--only-binary", ":all:"]
    _run([*_pip_command(platform), *options, *names])
    (folder / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")
    (folder / "bin").mkdir()
    (folder / "bin" / "python").symlink_to("/usr/bin/python3")
    python = system_program(f"python{platform.python}")
    if python:
        # The folder is read-only inside, so every start would compile it anew. Some files never compile.
        subprocess.run([python, "-I", "-m", "compileall", "-qq", library], capture_output=True)
    return (f"{each.name.lower()} {each.version}" for each in distributions(path=[str(library)]))


def _pip_command(platform: Platform) -> list[str]:
    uv = shutil.which("uv")
    if uv:
        target = ["--python", sys.executable, "--python-platform", f"{platform.machine}-{_WHEEL_TAGS[0]}"]
        return [uv, "pip", "install", *target, "--link-mode=copy"]
    if not find_spec("pip"):
        raise UsageError("This agent comes from PyPI, and neither uv nor pip is here. Install one of them.")
    tags = [f"--platform={tag}_{platform.machine}" for tag in _WHEEL_TAGS]
    return [sys.executable, "-m", "pip", "install", "--no-compile", "--disable-pip-version-check", *tags]


def _npm_install(names: Sequence[str], folder: Path, platform: Platform) -> Iterator[str]:
    npm = shutil.which("npm")
    if not npm:
        raise UsageError("This agent comes from npm, which is not on the PATH. Install Node.js and npm.")
    target = ["--os=linux", "--libc=glibc", f"--cpu={_NPM_MACHINES.get(platform.machine, platform.machine)}"]
    quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock"]
    _run([npm, "install", "--prefix", str(folder), *target, *quiet, *names])
    # It may name the registry, with a password.
    lock = folder / "node_modules" / ".package-lock.json"
    listed = json.loads(lock.read_text())["packages"]
    lock.unlink()
    return (f"{path.split('node_modules/')[-1]} {each.get('version', '')}" for path, each in listed.items())


def _run(argv: Sequence[str]) -> None:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UsageError(
            "The agent's packages could not be installed. Check their names and versions, and the network. "
            f"The installer said:\n{done.stderr.strip()[-1500:]}"
        )
