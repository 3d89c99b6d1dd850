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
_ASK_PLATFORM = "import os, sys; print('%d.%d' % sys.version_info[:2], os.uname().machine)"
_NPM_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}
_WHEEL_TAGS = ("manylinux_2_28", "manylinux_2_17", "manylinux2014")


@dataclass(frozen=True)
class Platform:
    """The sandbox's, which need not be the host's."""

    python: str
    machine: str

    @classmethod
    async def of(cls, backend: str | None) -> "Platform":
        async with open_sandbox(backend, SandboxSpec()) as sandbox:
            done = await sandbox.execute(["python3", "-I", "-S", "-c", _ASK_PLATFORM])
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
    """Does nothing if the packages are there already, for this sandbox's platform."""
    platform = await Platform.of(backend)
    return await asyncio.to_thread(_install, definition, platform, tell)


def open_to_all(folder: Path) -> None:
    """The sandbox's user is not the one who owns the cache."""
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)


def _folder(definition: Definition) -> Path:
    return cache_folder("agents") / fingerprint(definition.packages)


def _install(definition: Definition, platform: Platform, tell: Callable[[str], None]) -> Installation:
    folder = _folder(definition)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if (found := Installation.find(definition)) and found.platform == platform:
            return found
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        packages: list[str] = []
        for installer, wanted in definition.packages.items():
            tell(f"Downloading {', '.join(wanted)} with {installer} into {folder}")
            packages += {"pip": _pip, "npm": _npm}[installer](wanted, folder, platform)
        packages.sort()
        open_to_all(folder)
        # Written last, so that an install that was cut short counts as none.
        (folder / _MANIFEST).write_text(to_json({"platform": platform, "packages": packages}, indent=2))
    return Installation(folder, platform, packages)


def _pip(wanted: Sequence[str], folder: Path, platform: Platform) -> Iterator[str]:
    """Makes a virtual environment of the sandbox's Python, which no other Python there sees."""
    library = folder / "lib" / f"python{platform.python}" / "site-packages"
    options = ["--target", str(library), "--python-version", platform.python, "--only-binary", ":all:"]
    _run([*_pip_command(platform), *options, *wanted])
    (folder / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")
    (folder / "bin").mkdir()
    (folder / "bin" / "python").symlink_to("/usr/bin/python3")
    if python := system_program(f"python{platform.python}"):
        # The folder is read-only inside, so every start would compile it anew. Some files never compile.
        subprocess.run([python, "-I", "-m", "compileall", "-qq", library], capture_output=True)
    return (f"{each.name.lower()} {each.version}" for each in distributions(path=[str(library)]))


def _pip_command(platform: Platform) -> list[str]:
    if uv := shutil.which("uv"):
        target = f"{platform.machine}-{_WHEEL_TAGS[0]}"
        return [
            uv,
            "pip",
            "install",
            "--python",
            sys.executable,
            "--python-platform",
            target,
            "--link-mode=copy",
        ]
    if not find_spec("pip"):
        raise UsageError("This agent comes from PyPI, and neither uv nor pip is here. Install one of them.")
    tags = [f"--platform={tag}_{platform.machine}" for tag in _WHEEL_TAGS]
    return [sys.executable, "-m", "pip", "install", "--no-compile", "--disable-pip-version-check", *tags]


def _npm(wanted: Sequence[str], folder: Path, platform: Platform) -> Iterator[str]:
    if not (npm := shutil.which("npm")):
        raise UsageError("This agent comes from npm, which is not on the PATH. Install Node.js and npm.")
    target = ["--os=linux", "--libc=glibc", f"--cpu={_NPM_MACHINES.get(platform.machine, platform.machine)}"]
    quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock"]
    _run([npm, "install", "--prefix", str(folder), *target, *quiet, *wanted])
    # It may name the registry, with a password.
    lock = folder / "node_modules" / ".package-lock.json"
    listed = json.loads(lock.read_text())["packages"]
    lock.unlink()
    return (
        f"{path.rpartition('node_modules/')[2]} {each.get('version', '')}" for path, each in listed.items()
    )


def _run(argv: Sequence[str]) -> None:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UsageError(
            "The agent's packages could not be installed. Check their names and versions, and the network. "
            f"The installer said:\n{done.stderr.strip()[-1500:]}"
        )
