"""A pack's sandboxes: the player's, those that apply steps, and those that run checks."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.families.codebase.line_edits import edited
from ogive.families.codebase.manifest import PackCheck
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.trees import Tree, changes_in, with_changes
from ogive.sandbox import MB, Files, Quota, Sandbox, SandboxSpec, open_sandbox

_DEPENDENCIES, _CHECKS, _PYTEST, _STEP = "/opt/deps", "/tmp/checks", "/tmp/pytest_check.py", "/tmp/step"
_ENVIRONMENT = {"PYTHONPATH": f"{_DEPENDENCIES}:/task/src:/task", "HOME": "/tmp"}
_QUOTA = Quota(memory=2048 * MB, processes=256, disk=512 * MB)
_STEP_SECONDS = 1800
_ERRORS_KEPT = 2000


@dataclass(frozen=True)
class PackSandboxes:
    pack: Pack
    backend: str | None
    dependencies: Path | None

    def open(
        self, files: Files, environment: Mapping[str, str] | None = None
    ) -> AbstractAsyncContextManager[Sandbox]:
        spec = SandboxSpec(
            files=files,
            mounts={_DEPENDENCIES: self.dependencies} if self.dependencies else {},
            environment=_ENVIRONMENT | self.pack.manifest.environment | dict(environment or {}),
            path=(f"{_DEPENDENCIES}/bin",),
            quota=_QUOTA,
        )
        return open_sandbox(self.backend, spec)

    async def apply(self, tree: Tree, steps: Sequence[str]) -> Tree:
        for by_position, run in groupby(steps, lambda step: step.endswith(".edits")):
            if by_position:
                tree = edited(tree, {step: self.pack.steps[step] for step in run})
            else:
                tree = await self._run_steps(tree, run)
        return tree

    async def check(self, tree: Tree, check: PackCheck) -> Json:
        """Run a check in a sandbox of its own, so that its code cannot change what the next one sees."""
        hidden = {f"{_CHECKS}/{path}": entry for path, entry in self.pack.checks.items()}
        runner = Path(__file__).with_name("pytest_check.py").read_bytes()
        command = check.command or f"python3 {_PYTEST} {check.pytest}"
        async with self.open({**tree, **hidden, _PYTEST: runner}) as sandbox:
            argv = ["bash", "-eo", "pipefail", "-c", command]
            done = await sandbox.execute(argv, timeout=check.seconds, max_bytes=MB)
        return {
            "status": done.status,
            "stopped": done.stopped.value if done.stopped else None,
            "output": done.stdout.decode(errors="backslashreplace"),
            "errors": done.stderr[-_ERRORS_KEPT:].decode(errors="replace"),
        }

    async def _run_steps(self, tree: Tree, steps: Iterable[str]) -> Tree:
        async with self.open(tree) as sandbox:
            for step in steps:
                await sandbox.write({_STEP: self.pack.steps[step]})
                patch = f"patch --strip=1 --force --fuzz=0 --no-backup-if-mismatch --input={_STEP} >&2"
                argv = ["bash", "-c", patch] if step.endswith(".patch") else ["bash", "-e", _STEP]
                done = await sandbox.execute(argv, timeout=_STEP_SECONDS)
                if done.status != 0:
                    detail = done.failure_message()
                    raise UsageError(f"{step} does not apply to the source. Correct it.\n{detail}")
            return with_changes(tree, await changes_in(sandbox, tree))


def open_together(packs: Sequence[PackSandboxes], files: Files) -> AbstractAsyncContextManager[Sandbox]:
    """One sandbox for several packs, whose commands each need their `environment_in_folder`."""
    mounts = {_own_dependencies(each.pack): each.dependencies for each in packs if each.dependencies}
    spec = SandboxSpec(
        files=files,
        mounts=mounts,
        environment={"HOME": _ENVIRONMENT["HOME"]},
        path=tuple(f"{mount}/bin" for mount in mounts),
        quota=_QUOTA,
    )
    return open_sandbox(packs[0].backend, spec)


def environment_in_folder(pack: Pack) -> dict[str, str]:
    """A pack's variables, where its files are in a folder of its name."""
    moved = {_DEPENDENCIES: _own_dependencies(pack), "/task": f"/task/{pack.name}"}
    variables = {"PYTHONPATH": _ENVIRONMENT["PYTHONPATH"]} | pack.manifest.environment
    return {
        name: re.sub(rf"({'|'.join(moved)})\b", lambda found: moved[found[1]], value)
        for name, value in variables.items()
    }


def _own_dependencies(pack: Pack) -> str:
    return f"{_DEPENDENCIES}-{pack.name}"
