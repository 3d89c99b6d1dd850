"""Where a level's packs stand in the player's sandbox: one at the top, or several in a folder each."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TypeVar

from ogive.core.errors import UsageError
from ogive.families.codebase.manifest import Manifest
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.pack_sandboxes import PackSandboxes, environment_in_folder, open_together
from ogive.families.codebase.planted.programs import guest_sources
from ogive.families.codebase.submission import may_change
from ogive.families.codebase.trees import Tree
from ogive.sandbox import File, Sandbox

_TIME_LIMIT_PLUGIN = "pytest_time_limit"
_Entry = TypeVar("_Entry")


@dataclass(frozen=True)
class Workspace:
    packs: Sequence[Pack]

    @property
    def is_shared(self) -> bool:
        return len(self.packs) > 1

    def folder(self, pack: Pack) -> str:
        """What stands before each of its paths."""
        return f"{pack.name}/" if self.is_shared else ""

    def joined(self, trees: Sequence[Mapping[str, _Entry]]) -> dict[str, _Entry]:
        """From one tree for each pack."""
        return {
            self.folder(pack) + path: entry
            for pack, tree in zip(self.packs, trees, strict=True)
            for path, entry in tree.items()
        }

    def part(self, pack: Pack, tree: Mapping[str, _Entry]) -> dict[str, _Entry]:
        folder = self.folder(pack)
        return {path.removeprefix(folder): entry for path, entry in tree.items() if path.startswith(folder)}

    def manifest(self) -> Manifest:
        """Which changes are taken. Grading also leaves out those that only their own pack protects."""
        manifests = [pack.manifest.for_planting() for pack in self.packs]
        submit = [self.folder(pack) + path for pack in self.packs for path in pack.plant.code]
        protect = [name for name in manifests[0].protect if all(name in each.protect for each in manifests)]
        return manifests[0].model_copy(
            update={"submit": tuple(path.removesuffix("/.") for path in submit), "protect": tuple(protect)}
        )

    def require_open_folders(self) -> None:
        """In a folder with a protected name, such as `test`, every repair would be dropped."""
        anywhere = self.manifest().model_copy(update={"submit": (".",)})
        for pack in self.packs:
            if not may_change(pack.name, anywhere):
                raise UsageError(
                    f"Changes in a folder named {pack.name} are left behind, so the pack {pack.given} "
                    "cannot be played beside others. Rename its folder."
                )

    def test_command(self, pack: Pack) -> str:
        command = ["python3", "-m", "pytest", "-p", _TIME_LIMIT_PLUGIN, "-q", "--tb=short", *pack.plant.tests]
        if not self.is_shared:
            return shlex.join(command)
        variables = environment_in_folder(pack) | _time_limit(pack)
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        return f"cd {shlex.quote(f'/task/{pack.name}')} && {settings} {shlex.join(command)}"

    def files(self, trees: Sequence[Tree]) -> Tree:
        plugin = {f"{_TIME_LIMIT_PLUGIN}.py": File(guest_sources()["time_limit"])}
        return self.joined([tree | plugin for tree in trees])

    def open(self, sandboxes: Sequence[PackSandboxes], files: Tree) -> AbstractAsyncContextManager[Sandbox]:
        if self.is_shared:
            return open_together(sandboxes, files)
        return sandboxes[0].open(files, _time_limit(self.packs[0]))


def _time_limit(pack: Pack) -> dict[str, str]:
    return {"TEST_SECONDS": f"{pack.plant.test_seconds:g}"}
