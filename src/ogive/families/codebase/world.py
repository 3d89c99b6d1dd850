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
        kept, _ = await self._submission()
        return None if kept is None else await asyncio.to_thread(hashed, kept)

    async def collect(self) -> Json:
        kept, ignored = await self._submission()
        return {"changes": None if kept is None else encoded(kept), "ignored": ignored}

    async def _submission(self) -> tuple[Changes | None, list[str]]:
        """The changes that are taken, or None if they are too large, and the paths of the others."""
        workspace, manifest = self._workspace, self._manifest
        changes = await changes_in(self.sandbox, workspace, manifest.submit)
        kept = await asyncio.to_thread(submission.accepted_changes, changes, workspace, manifest)
        fits = submission.size(kept) <= submission.MAX_SUBMISSION_BYTES
        return kept if fits else None, [path for path in changes if path not in kept]
