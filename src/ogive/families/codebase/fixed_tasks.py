"""Fixed tasks: one case for each pack."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path
from random import Random

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw, Item
from ogive.core.errors import UsageError
from ogive.core.family import Control, Design, Family, Host, Options, Played, Script, Strength, World
from ogive.core.findings import Difference, Findings, Section
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.codebase import baselines, controls, grading, submission
from ogive.families.codebase.cache import cache_path
from ogive.families.codebase.pack import Pack, read_packs
from ogive.families.codebase.task_setup import Task, set_up, task_file
from ogive.families.codebase.trees import decoded, with_changes
from ogive.families.codebase.world import CodebaseWorld
from ogive.families.terminal import BASH
from ogive.sandbox import describe


class FixedTasks(Family):
    dial = Dial("level", 1, 1)
    design = Design(
        schedule="sweep",
        curve=False,
        multi_turn=True,
        minutes=30,
        episode_tokens=10_000_000,
        sandboxed=True,
        harder="Try -f clone, where the behaviour must be discovered, or a harder pack.",
    )

    _image: str
    _tasks: Mapping[int, Task]  # By `Item.index`.
    _is_dry_run = False

    @cached_property
    def _packs(self) -> list[Pack]:
        """The packs, read once so that what is played is what was found to be admitted."""
        return read_packs(self.options.pack)

    async def prepare(self, host: Host) -> Json:
        facts = await self._load_packs_and_image(host)
        self._tasks = {
            _index(pack): await set_up(pack, host.sandbox, self._image, self._cache_key(pack))
            for pack in self._packs
        }
        return facts

    async def prepare_dry_run(self, host: Host) -> Json:
        self._is_dry_run = True
        return await self._load_packs_and_image(host)

    def catalogue(self) -> Sequence[Item]:
        return [Item(pack.name, self.dial.low, _index(pack)) for pack in self._packs]

    def generate(self, draw: Draw) -> Case:
        pack = {_index(pack): pack for pack in self._packs}[draw.index]
        brief = Brief(f"{pack.instruction}\n\n{submission.rules(pack.manifest)}", (BASH,))
        if self._is_dry_run:
            return Case(brief)
        task = self._tasks[draw.index]
        return Case(
            brief,
            world={"index": draw.index},
            key={"expected": task.expected},
            tags={"pack": task.pack.name, "edition": task.pack.digest[:8]},
        )

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        task = self._task(case)
        async with task.sandboxes.open(task.workspace) as sandbox:
            yield CodebaseWorld(sandbox, task.workspace, task.pack.manifest)

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        changes = transcript.evidence["changes"]
        if changes is None:
            return {}
        task = self._task(case)
        tree, checks = with_changes(task.workspace, decoded(changes)), task.pack.manifest.checks
        return {"checks": {name: await task.sandboxes.check(tree, check) for name, check in checks.items()}}

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        task = self._task(case)
        return [*controls.controls(task), *controls.instruction_controls(task)]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return baselines.mutation_script(strength, brief.prompt, random)

    def objections(self, case: Case, verdicts: Mapping[str, Sequence[Verdict]]) -> Sequence[str]:
        return list(controls.objections(list(case.key["expected"]), verdicts))

    def needs_audit(self, item: Item) -> bool:
        return not self._is_admitted(self._tasks[item.index].pack)

    def record_audit(self, case: Case, sound: bool) -> None:
        admission = self._admission(self._task(case).pack)
        if sound:
            admission.parent.mkdir(parents=True, exist_ok=True)
            admission.touch()
        else:
            admission.unlink(missing_ok=True)

    def measure(self, played: Played) -> Findings:
        from ogive.families.codebase import card

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.codebase import card

        return card.section(players)

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        from ogive.families.codebase import card

        return card.differences(players)

    async def _load_packs_and_image(self, host: Host) -> Json:
        await asyncio.to_thread(lambda: self._packs)
        facts = await describe(host.sandbox)
        self._image = fingerprint(facts)
        return facts

    def _task(self, case: Case) -> Task:
        if case.world["index"] not in self._tasks:
            raise UsageError(f"This machine has another {case.tags['pack']} than the study. Copy that pack.")
        return self._tasks[case.world["index"]]

    def _cache_key(self, pack: Pack) -> str:
        # A pack is set up and checked alike in every version, so its admission holds for them all.
        return f"{pack.digest}-{fingerprint([self._image, CodebaseV1.version, self.grader_version])}"

    def _is_admitted(self, pack: Pack) -> bool:
        # Expected output that is made anew was never audited, and if wrong it would fail every player.
        return self._admission(pack).exists() and task_file(self._cache_key(pack)).exists()

    def _admission(self, pack: Pack) -> Path:
        return cache_path("admitted", self._cache_key(pack))


def _index(pack: Pack) -> int:
    # Small enough for a JSON reader that holds numbers as floats.
    return int(pack.digest[:13], 16)


class CodebaseV1Options(Options):
    pack: str = Field(
        "", description="Built-in packs or paths of your own, joined by commas. By default, all built in."
    )


class CodebaseV1(FixedTasks):
    """As released. Its prompt states no limits, and it refuses a pack that has not been audited."""

    name = "codebase"
    summary = "Change a real repository as instructed, and pass its hidden checks."
    Options = CodebaseV1Options

    @cached_property
    def _packs(self) -> list[Pack]:
        return read_packs(self.options.pack, as_released=True)

    async def require_admission(self, host: Host) -> None:
        await self._load_packs_and_image(host)
        refused = [pack.given for pack in self._packs if not self._is_admitted(pack)]
        if refused:
            sandbox = f" --sandbox {host.sandbox}" if host.sandbox else ""
            raise UsageError(
                f"Not admitted: {', '.join(refused)}. A pack must pass an audit first, and again after it or "
                f"the sandbox has changed. Run: ogive audit codebase:pack={','.join(refused)}{sandbox}"
            )

    def controls(self, case: Case) -> Sequence[Control]:
        """Without running the instruction's test command, which fails in the released pelican-escape."""
        return list(controls.controls(self._task(case)))
