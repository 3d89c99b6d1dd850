"""Runs the guest programs in a pack's sandbox."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.families.codebase.manifest import Plant
from ogive.families.codebase.pack_sandboxes import PackSandboxes
from ogive.families.codebase.trees import Tree
from ogive.sandbox import MB, Completed, File

GUEST = "/tmp/ogive_guest"
_SURVEY_SECONDS = 4 * 3600
# Outside the folders of tests, where a project's own patterns for their names could pass it over.
_CANARIES = "test_zz_values.py"
_START = "import runpy, sys; sys.path.append('/tmp'); runpy.run_module('ogive_guest.{}', run_name='__main__')"


@cache
def guest_sources() -> dict[str, bytes]:
    """By module."""
    return {file.stem: file.read_bytes() for file in sorted(Path(__file__).with_name("guest").glob("*.py"))}


def guest_command(module: str) -> list[str]:
    return ["python3", "-c", _START.format(module)]


@dataclass(frozen=True)
class Programs:
    sandboxes: PackSandboxes

    @property
    def plant(self) -> Plant:
        return self.sandboxes.pack.plant

    async def run(self, module: str, tree: Tree, asked: Json, seconds: float) -> Completed:
        files = {f"{GUEST}/{name}.py": source for name, source in guest_sources().items()}
        async with self.sandboxes.open({**tree, **files}) as sandbox:
            stdin = json.dumps(asked).encode()
            return await sandbox.execute(guest_command(module), stdin, timeout=seconds, max_bytes=64 * MB)

    async def answer(self, module: str, tree: Tree, asked: Json) -> Any:
        """What one of our programs prints, where no player's code runs."""
        done = await self.run(module, tree, asked, _SURVEY_SECONDS)
        if done.status != 0:
            raise UsageError(f"Its code and tests could not be surveyed: {done.failure_message()}")
        return json.loads(done.stdout)

    async def run_tests(
        self, tree: Tree, only: Sequence[str] | None = None, allowance: float = 1, wanted: Sequence[str] = ()
    ) -> Json:
        """The `scores` of tests and of `canaries`, those that `timed_out`, and any `errors` of the run.

        Once several tests have hung, only the `wanted` ones are run.
        """
        asked = {
            "paths": [*self.plant.tests, _CANARIES],
            "only": only,
            "wanted": [*wanted, _CANARIES],
            "seconds": self.plant.test_seconds * allowance,
        }
        files = {**tree, _CANARIES: File(guest_sources()["canaries"])}
        done = await self.run("run_tests", files, asked, self.plant.seconds * allowance)
        try:
            answer = json.loads(done.stdout)
            scores = {str(test): int(score) for test, score in answer["scores"].items()}
            timed_out, errors = (list(map(str, answer[key])) for key in ("timed_out", "errors"))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            # The code under test can end the process, or print in its place.
            why = done.failure_message() if done.status != 0 else "it reported no results"
            scores, timed_out, errors = {}, [], [why]
        return {
            "scores": {test: score for test, score in scores.items() if not test.startswith(_CANARIES)},
            "canaries": [score for test, score in scores.items() if test.startswith(_CANARIES)],
            "timed_out": timed_out,
            "errors": errors,
        }
