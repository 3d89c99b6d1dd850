"""The family of planted bugs: fresh cases from one pack, on a dial."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from random import Random
from typing import Any

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.errors import Fault, UsageError
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.codebase.manifest import Plant
from ogive.families.codebase.pack import Pack, read_pack_to_plant
from ogive.families.codebase.planted import baselines, controls, grading
from ogive.families.codebase.planted.levels import LEVELS
from ogive.families.codebase.planted.planting import choose, place
from ogive.families.codebase.planted.pool import Pool, set_up, set_up_dense
from ogive.families.codebase.planted.programs import guest_sources
from ogive.families.codebase.planted.prompt import TIME_LIMIT_PLUGIN, prompt
from ogive.families.codebase.planted.proof import obfuscation_of, proven_planting, shown_tree, wait_for
from ogive.families.codebase.trees import decoded, with_changes
from ogive.families.codebase.world import CodebaseWorld
from ogive.families.terminal import BASH
from ogive.sandbox import File, describe

# With fewer places to choose from for each bug, the cases of a level would be much alike.
_FUNCTIONS_PER_BUG = 2
_LINES_PER_BUG = 1.2  # Obfuscated cases differ in their names and order too.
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
        harder="Lower --minutes, or plant the bugs in a larger pack of your own.",
        easier="Raise --minutes.",
    )

    _is_dry_run = False
    _pool: Pool
    _dense_pool: Pool

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.dial = Dial("level", 1, options.top)

    @cached_property
    def _pack(self) -> tuple[Pack, Plant]:
        return read_pack_to_plant(self.options.plant)

    async def prepare(self, host: Host) -> Json:
        pack, plant = await asyncio.to_thread(lambda: self._pack)
        facts = await describe(host.sandbox)
        self._pool = await set_up(pack, plant, host.sandbox, fingerprint(facts))
        numbers = range(1, int(self.dial.high) + 1)
        self._require_enough_bugs([number for number in numbers if not LEVELS[number].is_dense])
        if dense := [number for number in numbers if LEVELS[number].is_dense]:
            self._dense_pool = await set_up_dense(self._pool)
            self._require_enough_bugs(dense)
        return {**facts, "pack": pack.digest}

    async def prepare_dry_run(self, host: Host) -> Json:
        self._is_dry_run = True
        pack, _ = await asyncio.to_thread(lambda: self._pack)
        return {**await describe(host.sandbox), "pack": pack.digest}

    def generate(self, draw: Draw) -> Case:
        (pack, plant), level = self._pack, int(draw.level)
        brief = Brief(prompt(pack.instruction, pack.manifest.for_planting(), plant, LEVELS[level]), (BASH,))
        if self._is_dry_run:
            return Case(brief)
        pool, obfuscation = self._pool_at(level), obfuscation_of(level, draw.seed)
        planting = proven_planting(pool, level, draw.seed)
        bugs = sorted(planting.bugs, key=lambda bug: (bug.path, bug.line))
        return Case(
            brief,
            world={
                "pack": pool.pack.digest,
                "edits": planting.edits(),
                "shown": sorted([*planting.symptoms, *planting.passing]),
                **({"obfuscation": obfuscation} if obfuscation else {}),
            },
            key={
                "bugs": [f"{bug.path}:{bug.line} in {bug.function}: {bug.kind}" for bug in bugs],
                "symptoms": sorted(planting.symptoms),
                "tests": len(pool.expected),
            },
            tags={
                "pack": pool.pack.name,
                "bugs": len(bugs),
                "bugs_per_symptom": round(planting.bugs_per_symptom(), 2),
                "distance": round(planting.distance(), 2),
            },
        )

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        pool = self._pool_of(case)
        code = await pool.code(case.world["edits"], case.world.get("obfuscation"))
        tree = await asyncio.to_thread(shown_tree, pool, code, case.world["shown"])
        tree[f"{TIME_LIMIT_PLUGIN}.py"] = File(guest_sources()["time_limit"])
        limit = {"TEST_SECONDS": f"{pool.plant.test_seconds:g}"}
        async with pool.programs.sandboxes.open(tree, limit) as sandbox:
            yield CodebaseWorld(sandbox, tree, pool.pack.manifest.for_planting())

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        changes = transcript.evidence["changes"]
        if changes is None:
            return {}
        pool = self._pool_of(case)
        code = await pool.code(case.world["edits"], case.world.get("obfuscation"))
        tree = with_changes(code, decoded(changes))
        run = await pool.programs.run_tests(tree, allowance=_GRADING_ALLOWANCE)
        if not run["scores"]:  # The run died, perhaps through no fault of the player's.
            run = await pool.programs.run_tests(tree, allowance=_GRADING_ALLOWANCE)
        hidden = grading.summary(run, pool.expected)
        await _require_solvable(pool, case, [*hidden["failed"], *hidden["not_run"]])
        return {"hidden": hidden}

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return wait_for(controls.controls(self._pool_of(case), case.world, case.key["symptoms"]))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return baselines.repair_script(strength, brief.prompt, random)

    def measure(self, played: Played) -> Findings:
        from ogive.families.codebase.planted import card

        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.codebase.planted import card

        return card.section(players)

    def _pool_of(self, case: Case) -> Pool:
        if case.world["pack"] != self._pool.pack.digest:
            raise UsageError(f"This machine has another {case.tags['pack']} than the study. Copy that pack.")
        return self._dense_pool if "obfuscation" in case.world else self._pool

    def _pool_at(self, level: int) -> Pool:
        return self._dense_pool if LEVELS[level].is_dense else self._pool

    def _require_enough_bugs(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            pool, level = self._pool_at(number), LEVELS[number]
            places = len({place(bug, level) for bug in pool.bugs if bug.kind in level.kinds})
            has_choice = places >= level.bugs * (_LINES_PER_BUG if level.is_dense else _FUNCTIONS_PER_BUG)
            if not (has_choice and choose(pool.bugs, pool.tests, level, "specimen")):
                where = counted(places, "line" if level.is_dense else "function")
                given = pool.pack.given
                cure = f"Write codebase:plant={given},top={number - 1}, or add" if number > 1 else "Add"
                raise UsageError(
                    f"The tests of {given} catch bugs in {where}, which is too few "
                    f"for level {number}. {cure} code and tests to [plant]. Two tests must catch each bug."
                )


async def _require_solvable(pool: Pool, case: Case, failed: Sequence[str]) -> None:
    """A failure counts only if the code without bugs passes, here and with this case's names and order."""
    if not failed:
        return
    code = await pool.code([], case.world.get("obfuscation"))
    # A few are quick, but may fail only because they need the tests before them.
    for only in (failed[:_FAILURES_CHECKED], None):
        scores = (await pool.programs.run_tests(code, only, _GRADING_ALLOWANCE))["scores"]
        broken = [test for test in only or failed if scores.get(test, 0) < pool.expected[test]]
        if not broken:
            return
    raise Fault(f"{broken[0]} fails even without the bugs, so the trial cannot be graded.")
