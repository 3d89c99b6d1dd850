"""Sets a pack up for planting: finds the bugs that its tests catch, once for each user and sandbox image."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint, to_json
from ogive.core.moves import Json
from ogive.families.codebase.cache import atomic_path, cache_path
from ogive.families.codebase.dependencies import dependencies
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.pack_sandboxes import PackSandboxes
from ogive.families.codebase.planted.programs import Programs
from ogive.families.codebase.planted.rewriting import matching_tests, removable, with_bugs, without_tests
from ogive.families.codebase.sources import fetch
from ogive.families.codebase.submission import may_change
from ogive.families.codebase.trees import Tree, decoded, encoded, with_changes
from ogive.sandbox import File

_log = logging.getLogger(__name__)
_SURVEY_VERSION = 2  # Raise it when the survey could find other bugs.


@dataclass(frozen=True)
class Bug:
    path: str
    function: str
    line: int
    text: str  # The new line's bytes, as Latin-1.
    kind: str
    caught_by: Sequence[str]  # The tests that were seen to fail with this bug alone.
    distance: int  # In calls from the nearest of them, or 0 if a traceback shows the bug's function.
    run_by: str  # The tests that run its line, as a hexadecimal mask over `Pool.tests`.


@dataclass(frozen=True)
class Pool:
    programs: Programs
    key: str  # Differs wherever anything here could.
    tree: Tree
    expected: Mapping[str, int]  # The score of each test that passes on the untouched code.
    hideable: Sequence[str]  # The tests that can be cut out of their files.
    tests: Sequence[str]  # Those of them that can serve as symptoms.
    bugs: Sequence[Bug]

    @property
    def pack(self) -> Pack:
        return self.programs.sandboxes.pack

    def files(self, edits: Sequence[Json], tests: Collection[str] | None = None) -> Tree:
        """With these bugs and, if `tests` are named, without the others that can be hidden."""
        tree = with_bugs(self.tree, edits)
        return tree if tests is None else without_tests(tree, set(self.hideable).difference(tests))


async def set_up(pack: Pack, backend: str | None, image: str) -> Pool:
    key = f"{pack.digest}-{fingerprint([image, _SURVEY_VERSION])}"
    with _naming(pack):
        sandboxes = PackSandboxes(pack, backend, await dependencies(pack.manifest.setup, backend, image))
        programs = Programs(sandboxes)
        notice = f"Finding the bugs that {pack.name}'s tests catch. It takes a few minutes, once."
        found = await _remembered(key, notice, partial(_survey, programs))
    tree, bugs = with_changes({}, decoded(found["tree"])), [Bug(**each) for each in found["bugs"]]
    return Pool(programs, key, tree, found["expected"], found["hideable"], found["tests"], bugs)


@contextmanager
def _naming(pack: Pack) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"In the pack {pack.given}: {error}") from None


async def _remembered(key: str, notice: str, find: Callable[[], Awaitable[Json]]) -> Json:
    file = cache_path("pools", f"{key}.json")
    if not file.exists():
        _log.warning(notice)
        found = await find()
        with atomic_path(file) as draft:
            draft.write_text(to_json(found), "utf-8")
    try:
        stored: Json = json.loads(await asyncio.to_thread(file.read_bytes))
    except ValueError:
        raise UsageError(f"{file} is damaged. Delete it.") from None
    return stored


async def _survey(programs: Programs) -> Json:
    pack, plant = programs.sandboxes.pack, programs.plant
    source = await asyncio.to_thread(fetch, pack.manifest.source, pack.home)
    tree = await programs.sandboxes.apply(source, pack.manifest.setup.steps)
    files = _code_files(tree, pack)
    if plant.omit:
        tree = without_tests(tree, matching_tests(tree, tree.keys() - set(files), plant.omit))
    if copies := await programs.answer("find_copies", tree, {"files": files}):
        copy, original = copies[0]
        raise UsageError(
            f"{copy} gives away {original}, so a bug planted there would show by comparing them. "
            "Remove the copy, by setup.steps or from setup.requirements, or leave the file out of plant.code."
        )
    scores = await _untouched_scores(programs, tree)
    expected = {test: score for test, score in scores.items() if score}
    hideable = removable(tree, [test for test in scores if test.partition("::")[0] not in files])
    asked = {
        "paths": plant.tests,
        "files": files,
        "tests": [test for test in hideable if test in expected],
        "tries": plant.tries,
        "seconds": plant.test_seconds,
        "suite_seconds": plant.seconds,
    }
    found = await programs.answer("survey", tree, asked)
    return {"tree": encoded(tree), "expected": expected, "hideable": hideable, **found}


def _code_files(tree: Tree, pack: Pack) -> list[str]:
    manifest = pack.manifest.for_planting()
    files = [
        path
        for path, entry in tree.items()
        if fnmatchcase(path, "*.py") and isinstance(entry, File) and may_change(path, manifest)
    ]
    if not files:
        raise UsageError("plant.code names no Python file that is not a test. Correct it.")
    return files


async def _untouched_scores(programs: Programs, tree: Tree) -> Mapping[str, int]:
    run = await programs.run_tests(tree)
    if run["errors"]:
        raise UsageError(
            "The tests do not run on the untouched code. Check plant.tests, and that setup.requirements "
            f"has pytest and all that they import.\n{run['errors'][0]}"
        )
    if run["timed_out"]:
        raise UsageError(
            f"{run['timed_out'][0]} ran out of time. Raise plant.test_seconds, or omit the test."
        )
    if not run["canaries"] or any(run["canaries"]):
        raise UsageError(
            "The project's pytest settings leave out a test that ogive adds, or pass it though it must fail. "
            "Name the folders of the tests in plant.tests, and select none with -k or -m."
        )
    if not any(run["scores"].values()):
        raise UsageError("No test passes on the untouched code. Correct plant.tests.")
    scores: Mapping[str, int] = run["scores"]
    return scores
