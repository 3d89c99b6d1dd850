"""The family of planted bugs: fresh cases from real projects, on a dial."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from random import Random
from typing import Any

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.errors import Fault, Stopped, UsageError
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.codebase.pack import Pack, names_in, read_packs_to_plant
from ogive.families.codebase.planted import baselines, controls, grading
from ogive.families.codebase.planted.levels import LEVELS, top_with
from ogive.families.codebase.planted.planting import bugs_per_symptom, mean_distance
from ogive.families.codebase.planted.pool import Pool
from ogive.families.codebase.planted.pools import Pools
from ogive.families.codebase.planted.prompt import prompt
from ogive.families.codebase.planted.proof import plantings, wait_for
from ogive.families.codebase.planted.workspace import Workspace
from ogive.families.codebase.submission import accepted_changes
from ogive.families.codebase.trees import Tree, decoded, with_changes
from ogive.families.codebase.world import CodebaseWorld
from ogive.families.terminal import BASH
from ogive.sandbox import describe

# Times the limit on a test that the player is told of, so that a slower machine fails no sound repair.
_GRADING_ALLOWANCE = 3
_FAILURES_CHECKED = 10


class PlantedBugs(Family):
    design = Design(
        trials=30,
        multi_turn=True,
        minutes=20,
        episode_tokens=10_000_000,
        sandboxed=True,
        harder="Lower --minutes, or plant the bugs in larger packs of your own.",
        easier="Raise --minutes.",
    )

    _pools: Pools | None = None  # A dry run has none.

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.dial = Dial("level", 1, min(options.top, top_with(len(names_in(options.plant)))))

    @cached_property
    def _packs(self) -> list[Pack]:
        packs = read_packs_to_plant(names_in(self.options.plant))[: LEVELS[int(self.dial.high)].packs]
        for count in range(2, len(packs) + 1):
            Workspace(packs[:count]).require_open_folders()
        return packs

    async def prepare(self, host: Host) -> Json:
        packs = await asyncio.to_thread(lambda: self._packs)
        facts = await describe(host.sandbox)
        self._pools = Pools(packs, int(self.dial.high), host.sandbox, fingerprint(facts))
        # A fault in a user's pack must show before anything is spent.
        await self._pools.first(1 if all(pack.is_built_in for pack in packs) else len(packs))
        return {**facts, "packs": [pack.digest for pack in packs]}

    async def prepare_dry_run(self, host: Host) -> Json:
        packs = await asyncio.to_thread(lambda: self._packs)
        return {**await describe(host.sandbox), "packs": [pack.digest for pack in packs]}

    def generate(self, draw: Draw) -> Case:
        level = LEVELS[int(draw.level)]
        workspace = Workspace(self._packs[: level.packs])
        brief = Brief(prompt(workspace, level), (BASH,))
        if self._pools is None:
            return Case(brief)
        pools = wait_for(self._pools.first(level.packs))
        planted = plantings(pools, level, draw.seed)
        parts, bugs, symptoms = [], [], []
        for pool, planting in zip(pools, planted, strict=True):
            folder, shown = workspace.folder(pool.pack), sorted([*planting.symptoms, *planting.passing])
            parts.append({"pack": pool.pack.digest, "edits": planting.edits(), "shown": shown})
            for bug in sorted(planting.bugs, key=lambda bug: (bug.path, bug.line)):
                bugs.append(f"{folder}{bug.path}:{bug.line} in {bug.function}: {bug.kind}")
            symptoms += [folder + test for test in sorted(planting.symptoms)]
        return Case(
            brief,
            world={"parts": parts},
            key={"bugs": bugs, "symptoms": symptoms, "tests": sum(len(pool.expected) for pool in pools)},
            tags={
                "pack": ",".join(pack.name for pack in workspace.packs),
                "bugs": len(bugs),
                "bugs_per_symptom": round(bugs_per_symptom(planted), 2),
                "distance": round(mean_distance(planted), 2),
            },
        )

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        try:
            workspace, pools = await self._setting(case)
        except UsageError as error:  # A stored case can be the first to need a pack, and be part-played.
            raise Stopped(str(error)) from error
        trees = [
            await asyncio.to_thread(pool.files, part["edits"], part["shown"])
            for pool, part in zip(pools, case.world["parts"], strict=True)
        ]
        files = workspace.files(trees)
        async with workspace.open([pool.programs.sandboxes for pool in pools], files) as sandbox:
            yield CodebaseWorld(sandbox, files, workspace.manifest())

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        if transcript.evidence["changes"] is None:
            return {}
        workspace, pools = await self._setting(case)
        changes, symptoms = decoded(transcript.evidence["changes"]), dict.fromkeys(case.key["symptoms"])
        hidden = []
        for pool, part in zip(pools, case.world["parts"], strict=True):
            pack, planted = pool.pack, pool.files(part["edits"])
            taken = accepted_changes(workspace.part(pack, changes), planted, pack.manifest.for_planting())
            run = await _hidden_run(pool, with_changes(planted, taken), list(workspace.part(pack, symptoms)))
            hidden.append(grading.summary(run, pool.expected, workspace.folder(pack)))
        return {"hidden": hidden}

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        workspace, pools = wait_for(self._setting(case))
        edits = [part["edits"] for part in case.world["parts"]]
        return list(controls.controls(workspace, pools, edits, case.key["symptoms"]))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return baselines.repair_script(strength, brief.prompt, random)

    def measure(self, played: Played) -> Findings:
        from ogive.families.codebase.planted import card

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.codebase.planted import card

        return card.section(players)

    async def _setting(self, case: Case) -> tuple[Workspace, list[Pool]]:
        digests = [part["pack"] for part in case.world["parts"]]
        packs = self._packs[: len(digests)]
        if digests != [pack.digest for pack in packs]:
            raise UsageError(f"This machine has another {case.tags['pack']} than the study. Copy that pack.")
        assert self._pools
        return Workspace(packs), await self._pools.first(len(packs))


async def _hidden_run(pool: Pool, tree: Tree, symptoms: Sequence[str]) -> Json:
    run = await pool.programs.run_tests(tree, allowance=_GRADING_ALLOWANCE, wanted=symptoms)
    if not run["scores"]:  # The run died, perhaps through no fault of the player's.
        run = await pool.programs.run_tests(tree, allowance=_GRADING_ALLOWANCE, wanted=symptoms)
    failed = [test for test, score in pool.expected.items() if run["scores"].get(test, 0) < score]
    if failed:
        await _require_solvable(pool, failed)
    return run


async def _require_solvable(pool: Pool, failed: Sequence[str]) -> None:
    """A failure counts only if the code without bugs passes here."""
    # A few are quick, but may fail only because they need the tests before them.
    for only in (failed[:_FAILURES_CHECKED], None):
        scores = (await pool.programs.run_tests(pool.tree, only, _GRADING_ALLOWANCE))["scores"]
        broken = [test for test in only or failed if scores.get(test, 0) < pool.expected[test]]
        if not broken:
            return
    raise Fault(f"{broken[0]} fails even without the bugs, so the trial cannot be graded.")
