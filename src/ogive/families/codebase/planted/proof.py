"""Draws a planting and proves it by running the tests, with the bugs and without."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from ogive.core.cases import keyed_seed
from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint, to_json
from ogive.core.moves import Json
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.planted.levels import LEVELS
from ogive.families.codebase.planted.planting import Planting, choose
from ogive.families.codebase.planted.pool import Pool
from ogive.families.codebase.planted.workspace import without_tests
from ogive.families.codebase.trees import Tree

_ATTEMPTS = 12
_Result = TypeVar("_Result")


def obfuscation_of(level: int, seed: int) -> Json | None:
    if not LEVELS[level].is_dense:
        return None
    return {"renamed": LEVELS[level].renamed, "seed": str(keyed_seed(str(seed), "names"))}


def proven_planting(pool: Pool, level: int, seed: int) -> Planting:
    avoided: set[str] = set()
    why, redraws = "its tests catch too few bugs", 0
    for _ in range(_ATTEMPTS):
        planting = choose(pool.bugs, pool.tests, LEVELS[level], f"{seed}-{redraws}", avoided)
        if planting is None:
            redraws += 1
            continue
        flaws = _remembered_flaws(pool, planting, obfuscation_of(level, seed))
        if not (flaws["tests"] or flaws["errors"]):
            return _with_masked(planting, flaws.get("masked", ()))
        avoided.update(flaws["tests"])
        redraws += bool(flaws["errors"])
        why = flaws["errors"][0] if flaws["errors"] else f"{flaws['tests'][0]} did not end as it did before"
    cure = "Leave unsteady tests out of plant.tests, or lower the option top."
    raise UsageError(f"No case of {pool.pack.given} could be proven at level {level}: {why}. {cure}")


def _with_masked(planting: Planting, masked: Sequence[str]) -> Planting:
    """These tests pass with all the bugs, and fail as some are fixed. They are shown, but not as symptoms."""
    symptoms = [test for test in planting.symptoms if test not in masked]
    return replace(planting, symptoms=symptoms, passing=[*planting.passing, *masked])


def shown_tree(pool: Pool, code: Tree, shown: Sequence[str]) -> Tree:
    """The code, with only these of the tests that can be hidden."""
    kept = set(shown)
    return without_tests(code, [test for test in pool.hideable if test not in kept])


def wait_for(work: Coroutine[Any, Any, _Result]) -> _Result:
    """Generating is not async, but may be called where a loop is running."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _remembered_flaws(pool: Pool, planting: Planting, obfuscation: Json | None) -> Json:
    file = cache_path("proofs", f"{fingerprint([pool.key, planting, obfuscation])}.json")
    if file.exists():
        remembered: Json = json.loads(file.read_bytes())
        return remembered
    flaws = wait_for(_flaws(pool, planting, obfuscation))
    if not flaws["errors"]:  # An error may only have met a busy machine.
        with atomic_path(file) as draft:
            draft.write_text(to_json(flaws), "utf-8")
    return flaws


async def _flaws(pool: Pool, planting: Planting, obfuscation: Json | None) -> Json:
    """The `tests` that did not end as they must, and any `errors` that spoil the whole planting."""
    shown, failing = [*planting.symptoms, *planting.passing], [*planting.symptoms, *planting.withheld]
    if obfuscation:
        failing = planting.symptoms

    async def run(edits: Sequence[Json], tests: Sequence[str], only: Sequence[str] | None) -> Json:
        code = await pool.code(edits, obfuscation)
        return await pool.programs.run_tests(shown_tree(pool, code, tests), only)

    without, with_them = await asyncio.gather(run([], shown, None), run(planting.edits(), failing, failing))
    errors = [*without["errors"], *with_them["errors"]]
    if with_them["scores"].keys() != set(failing):
        errors.append("together its bugs make tests hang")
    tests = [test for test in shown if without["scores"].get(test, 0) < pool.expected[test]]
    masked = [test for test in failing if with_them["scores"].get(test)]
    # Among hundreds of bugs some always mask others, as when broken code passes a test for no output.
    if not obfuscation or len(masked) > len(failing) / 2:
        tests, masked = tests + masked, []
    return {"tests": [] if errors else tests, "masked": masked, "errors": errors}
