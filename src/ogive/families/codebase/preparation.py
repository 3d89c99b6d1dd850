"""Sets a pack up, once for each user and sandbox image."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.json_encoding import to_json
from ogive.core.moves import Json
from ogive.families.codebase.cache import cached, drafting
from ogive.families.codebase.dependencies import dependencies
from ogive.families.codebase.grading import unsound
from ogive.families.codebase.manifest import REFERENCE
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.sources import fetch
from ogive.families.codebase.submission import taken
from ogive.families.codebase.trees import Changes, Tree, changed, decoded, encoded
from ogive.families.codebase.workshop import Workshop


@dataclass(frozen=True)
class Task:
    """A pack that is ready to play."""

    workshop: Workshop
    workspace: Tree
    solutions: Mapping[str, Changes]  # The reference's and the controls'.
    expected: Json  # By check.

    @property
    def pack(self) -> Pack:
        return self.workshop.pack


async def set_up(pack: Pack, backend: str | None, image: str, stamp: str) -> Task:
    """`stamp` is different wherever the result could be."""
    kept = task_file(stamp)
    try:
        workshop = Workshop(pack, backend, await dependencies(pack.manifest.setup, backend, image))
        if kept.exists():
            return await asyncio.to_thread(_load, workshop, kept)
        task = await _build(workshop)
    except UsageError as error:
        raise UsageError(f"In the pack {pack.given}: {error}") from None
    # A check that failed may only have met a busy machine, so it is tried again the next time.
    if not any(map(unsound, task.expected.values())):
        await asyncio.to_thread(_save, task, kept)
    return task


def task_file(stamp: str) -> Path:
    return cached("tasks", f"{stamp}.json")


async def _build(workshop: Workshop) -> Task:
    manifest = workshop.pack.manifest
    source = await asyncio.to_thread(fetch, manifest.source, workshop.pack.home)
    workspace = await workshop.apply(source, manifest.setup.steps)
    solutions = {name: await _solution(workshop, workspace, name) for name in manifest.solutions}
    solved = changed(workspace, taken(solutions[REFERENCE], workspace, manifest))
    expected = {}
    for name, check in manifest.checks.items():
        run = await workshop.check(workspace if check.differential else solved, check)
        origin = "the untouched source" if check.differential else "the reference"
        expected[name] = {**run, "origin": origin, "errors": run["errors"] if unsound(run) else ""}
    return Task(workshop, workspace, solutions, expected)


async def _solution(workshop: Workshop, workspace: Tree, name: str) -> Changes:
    manifest = workshop.pack.manifest
    steps = manifest.solutions[name]
    after = await workshop.apply(workspace, steps)
    changes = {p: after.get(p) for p in sorted({*workspace, *after}) if after.get(p) != workspace.get(p)}
    if name == REFERENCE and not taken(changes, workspace, manifest):
        raise UsageError(
            f"The reference changes no file that is taken. Put the solution in {steps[-1]}, "
            "or correct `submit` and `protect`."
        )
    if not changes:
        raise UsageError(f"The control {name} changes nothing. Put a wrong solution in {steps[-1]}.")
    return changes


def _save(task: Task, file: Path) -> None:
    solutions = {name: encoded(changes) for name, changes in task.solutions.items()}
    with drafting(file) as draft:
        draft.write_text(to_json([encoded(task.workspace), solutions, task.expected]))


def _load(workshop: Workshop, file: Path) -> Task:
    try:
        workspace, solutions, expected = json.loads(file.read_text())
    except ValueError:
        raise UsageError(f"{file} is damaged. Delete it, and audit the pack again.") from None
    solutions = {name: decoded(changes) for name, changes in solutions.items()}
    return Task(workshop, changed({}, decoded(workspace)), solutions, expected)
