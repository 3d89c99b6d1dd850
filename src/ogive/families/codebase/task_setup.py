"""Sets a pack up, once for each user and sandbox image."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.json_encoding import to_json
from ogive.core.moves import Json
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.dependencies import dependencies
from ogive.families.codebase.grading import run_error
from ogive.families.codebase.manifest import REFERENCE
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.pack_sandboxes import PackSandboxes
from ogive.families.codebase.sources import fetch
from ogive.families.codebase.submission import accepted_changes
from ogive.families.codebase.trees import Changes, Tree, decoded, encoded, with_changes


@dataclass(frozen=True)
class Task:
    """A pack that is ready to play."""

    sandboxes: PackSandboxes
    workspace: Tree
    solutions: Mapping[str, Changes]  # The reference's and the controls'.
    expected: Json  # By check.

    @property
    def pack(self) -> Pack:
        return self.sandboxes.pack


async def set_up(pack: Pack, backend: str | None, image: str, key: str) -> Task:
    """The pack's task, from the cache if it is there. `key` differs wherever the result could."""
    file = task_file(key)
    try:
        sandboxes = PackSandboxes(pack, backend, await dependencies(pack.manifest.setup, backend, image))
        if file.exists():
            return await asyncio.to_thread(_load, sandboxes, file)
        task = await _build(sandboxes)
    except UsageError as error:
        raise UsageError(f"In the pack {pack.given}: {error}") from None
    # A check that failed may only have met a busy machine, so it is tried again the next time.
    if not any(map(run_error, task.expected.values())):
        await asyncio.to_thread(_save, task, file)
    return task


def task_file(key: str) -> Path:
    return cache_path("tasks", f"{key}.json")


async def _build(sandboxes: PackSandboxes) -> Task:
    manifest = sandboxes.pack.manifest
    source = await asyncio.to_thread(fetch, manifest.source, sandboxes.pack.home)
    workspace = await sandboxes.apply(source, manifest.setup.steps)
    solutions = {name: await _solution(sandboxes, workspace, name) for name in manifest.solutions}
    solved = with_changes(workspace, accepted_changes(solutions[REFERENCE], workspace, manifest))
    expected = {}
    for name, check in manifest.checks.items():
        tree, origin = solved, "the reference"
        if check.differential:
            tree, origin = workspace, "the untouched source"
        run = await sandboxes.check(tree, check)
        expected[name] = {**run, "origin": origin, "errors": run["errors"] if run_error(run) else ""}
    return Task(sandboxes, workspace, solutions, expected)


async def _solution(sandboxes: PackSandboxes, workspace: Tree, name: str) -> Changes:
    manifest = sandboxes.pack.manifest
    steps = manifest.solutions[name]
    after = await sandboxes.apply(workspace, steps)
    changes = {p: after.get(p) for p in sorted({*workspace, *after}) if after.get(p) != workspace.get(p)}
    if name == REFERENCE and not accepted_changes(changes, workspace, manifest):
        raise UsageError(
            f"The reference changes no file that is taken. Put the solution in {steps[-1]}, "
            "or correct `submit` and `protect`."
        )
    if not changes:
        raise UsageError(f"The control {name} changes nothing. Put a wrong solution in {steps[-1]}.")
    return changes


def _save(task: Task, file: Path) -> None:
    solutions = {name: encoded(changes) for name, changes in task.solutions.items()}
    with atomic_path(file) as draft:
        draft.write_text(to_json([encoded(task.workspace), solutions, task.expected]), "utf-8")


def _load(sandboxes: PackSandboxes, file: Path) -> Task:
    try:
        workspace, solutions, expected = json.loads(file.read_text("utf-8"))
    except ValueError:
        raise UsageError(f"{file} is damaged. Delete it, and audit the pack again.") from None
    solutions = {name: decoded(changes) for name, changes in solutions.items()}
    return Task(sandboxes, with_changes({}, decoded(workspace)), solutions, expected)
