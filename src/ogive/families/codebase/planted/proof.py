"""Draws a case's plantings, and proves the first by running its tests, with the bugs and without."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint, to_json
from ogive.core.moves import Json
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.planted.levels import Level
from ogive.families.codebase.planted.planting import Planting, choose, shares
from ogive.families.codebase.planted.pool import Pool

_ATTEMPTS = 12
# Among more bugs than this some mask others, as when broken code passes a test for no output.
_MAX_WITHOUT_MASKING = 12
_Result = TypeVar("_Result")


def plantings(pools: Sequence[Pool], level: Level, seed: int) -> list[Planting]:
    """One for each pool. A case fails if any of its packs does, so to run the tests of one proves it."""
    parts = zip(pools, shares([pool.bugs for pool in pools], level), strict=True)
    return [_planting(pool, share, seed, is_proven=pool is pools[0]) for pool, share in parts]


def wait_for(work: Coroutine[Any, Any, _Result]) -> _Result:
    """Generating is not async, but may be called where a loop is running."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _planting(pool: Pool, level: Level, seed: int, *, is_proven: bool) -> Planting:
    avoided: set[str] = set()
    why, redraws = "its tests catch too few bugs", 0
    for _ in range(_ATTEMPTS):
        planting = choose(pool.bugs, pool.tests, level, f"{seed}-{redraws}", avoided)
        if planting is None:
            redraws += 1
            continue
        if not is_proven:
            return planting
        flaws = _remembered_flaws(pool, planting)
        if not (flaws["tests"] or flaws["errors"]):
            return _with_masked(planting, flaws["masked"])
        avoided.update(flaws["tests"])
        redraws += bool(flaws["errors"])
        why = flaws["errors"][0] if flaws["errors"] else f"{flaws['tests'][0]} did not end as it did before"
    cure = "Leave unsteady tests out with plant.omit, or lower the option top."
    raise UsageError(f"No case of {pool.pack.given} with {level.bugs} bugs could be proven: {why}. {cure}")


def _with_masked(planting: Planting, masked: Sequence[str]) -> Planting:
    """These tests pass with all the bugs, and fail as some are fixed. They are shown, but not as symptoms."""
    symptoms = [test for test in planting.symptoms if test not in masked]
    return replace(planting, symptoms=symptoms, passing=[*planting.passing, *masked])


def _remembered_flaws(pool: Pool, planting: Planting) -> Json:
    file = cache_path("proofs", f"{fingerprint([pool.key, planting])}.json")
    if file.exists():
        remembered: Json = json.loads(file.read_bytes())
        return remembered
    flaws = wait_for(_flaws(pool, planting))
    if not flaws["errors"]:  # An error may only have met a busy machine.
        with atomic_path(file) as draft:
            draft.write_text(to_json(flaws), "utf-8")
    return flaws


async def _flaws(pool: Pool, planting: Planting) -> Json:
    """The `tests` that did not end as they must, and any `errors` that spoil the whole planting."""
    may_mask = len(planting.bugs) > _MAX_WITHOUT_MASKING
    shown = [*planting.symptoms, *planting.passing]
    failing = planting.symptoms if may_mask else [*planting.symptoms, *planting.withheld]
    without, with_them = await asyncio.gather(
        pool.programs.run_tests(pool.files([], shown)),
        pool.programs.run_tests(pool.files(planting.edits(), failing), failing),
    )
    errors = [*without["errors"], *with_them["errors"]]
    if with_them["scores"].keys() != set(failing):
        errors.append("together its bugs make tests hang")
    tests = [test for test in shown if without["scores"].get(test, 0) < pool.expected[test]]
    masked = [test for test in failing if with_them["scores"].get(test)]
    if not may_mask or len(masked) > len(failing) / 2:
        tests, masked = tests + masked, []
    return {"tests": [] if errors else tests, "masked": masked, "errors": errors}
