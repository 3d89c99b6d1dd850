"""The player's terminal, and the changes that are taken from it."""

import asyncio

from ogive.core.moves import Json
from ogive.families.codebase import submission
from ogive.families.codebase.manifest import Manifest
from ogive.families.codebase.trees import Changes, Tree, changes_in, encoded, hashed
from ogive.families.terminal import Terminal
from ogive.sandbox import Sandbox

COMMAND_SECONDS = 300


class CodebaseWorld(Terminal):
    def __init__(self, sandbox: Sandbox, workspace: Tree, manifest: Manifest) -> None:
        super().__init__(sandbox, COMMAND_SECONDS)
        self._workspace, self._manifest = workspace, manifest

    async def graded_state(self) -> Json | None:
        kept = await self._accepted()
        return await asyncio.to_thread(hashed, kept) if _fits(kept) else None

    async def collect(self) -> Json:
        kept = await self._accepted()
        # Read apart, so that no amount of litter elsewhere can crowd the submission out.
        everywhere = await changes_in(self.sandbox, self._workspace)
        ignored = [path for path in everywhere if path not in kept]
        return {"changes": encoded(kept) if _fits(kept) else None, "ignored": ignored}

    async def _accepted(self) -> Changes:
        changes = await changes_in(self.sandbox, self._workspace, self._manifest.submit)
        return await asyncio.to_thread(submission.accepted_changes, changes, self._workspace, self._manifest)


def _fits(changes: Changes) -> bool:
    return submission.size(changes) <= submission.MAX_SUBMISSION_BYTES
