"""Rewrites a pack's code so that it cannot be matched from memory or read by its labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ogive.core.cases import keyed_seed
from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.codebase.planted.levels import TOP_UNOBFUSCATED
from ogive.families.codebase.planted.programs import Programs
from ogive.families.codebase.planted.workspace import file_at
from ogive.families.codebase.trees import Tree

_RENAMING = ("name", "variable")
_MAX_UNSAFE_STEPS = 40
_COPIES_KEPT = 16
_RECORDING_ALLOWANCE = 5  # Times the usual limit on a test.

Step = Sequence[str]  # As `guest/obfuscate.py` describes.


@dataclass(frozen=True)
class Obfuscator:
    programs: Programs
    files: Sequence[str]
    steps: Sequence[Step]
    # A case's copy is needed to prove it, to play it and to grade it.
    _copies: dict[str, Json] = field(default_factory=dict, init=False, compare=False)

    def up_to(self, share: float) -> list[Step]:
        """The steps that rename this share of the names. Every case has the same, which set-up proves."""
        return [
            step
            for step in self.steps
            if step[0] not in _RENAMING or keyed_seed("share", *step) % 1000 < share * 1000
        ]

    async def apply(self, tree: Tree, steps: Sequence[Step], seed: str) -> Tree:
        code = {path: file_at(tree, path) for path in self.files}
        key = fingerprint([[file.data.decode("latin-1") for file in code.values()], steps, seed])
        texts = self._copies.get(key)
        if texts is None:
            asked = {"files": self.files, "steps": steps, "seed": seed}
            texts = await self.programs.answer("obfuscate", {**code}, asked)
            if len(self._copies) >= _COPIES_KEPT:
                self._copies.clear()
            self._copies[key] = texts
        return tree | {path: replace(file, data=texts[path].encode()) for path, file in code.items()}


async def safe_steps(
    programs: Programs,
    tree: Tree,
    files: Sequence[str],
    expected: Mapping[str, int],
    shares: Collection[float],
) -> Json:
    """The `files` to rewrite, and the `steps` with which every test passes at each share."""
    found = await programs.answer("obfuscation_steps", tree, {"files": files})
    search = _Search(Obfuscator(programs, found["files"], found["steps"]), tree, expected)
    failure = await search.failure(shares)
    if failure:
        await search.keep_looked_up_names()
        failure = await search.failure(shares)
    for _ in range(_MAX_UNSAFE_STEPS):
        if failure is None or not await search.drop_unsafe_step(*failure):
            break
        failure = await search.failure(shares)
    if failure:
        raise UsageError(
            f"{failure[0]} fails once the code is obfuscated. Leave that test out of plant.tests, "
            f"or add the option top={TOP_UNOBFUSCATED}."
        )
    return {"files": found["files"], "steps": search.obfuscator.steps}


@dataclass
class _Search:
    """Drops the steps that break tests."""

    obfuscator: Obfuscator
    tree: Tree
    expected: Mapping[str, int]

    async def failure(self, shares: Collection[float]) -> tuple[str, list[Step]] | None:
        """A test that fails, and the steps that it fails with."""
        for share in sorted(shares, reverse=True):
            steps = self.obfuscator.up_to(share)
            if failed := await self._failing(steps):
                return failed[0], steps
        return None

    async def keep_looked_up_names(self) -> None:
        """Code that computes its methods' names can have too many to find one by one."""
        programs = self.obfuscator.programs
        asked = {"paths": programs.plant.tests, "seconds": programs.plant.test_seconds * _RECORDING_ALLOWANCE}
        self._drop(
            [["name", name.strip("_")] for name in await programs.answer("looked_up", self.tree, asked)]
        )

    async def drop_unsafe_step(self, test: str, steps: Sequence[Step]) -> bool:
        """Finds it by bisection. False if the test fails with no step at all."""
        if await self._failing([], [test]):
            return False
        passing, failing = 0, len(steps)
        while failing - passing > 1:
            middle = (passing + failing) // 2
            if await self._failing(steps[:middle], [test]):
                failing = middle
            else:
                passing = middle
        self._drop([steps[passing]])
        return True

    def _drop(self, unsafe: Sequence[Step]) -> None:
        dropped = set(map(tuple, unsafe))
        steps = [step for step in self.obfuscator.steps if tuple(step) not in dropped]
        self.obfuscator = replace(self.obfuscator, steps=steps)

    async def _failing(self, steps: Sequence[Step], only: Sequence[str] | None = None) -> list[str]:
        tree = await self.obfuscator.apply(self.tree, steps, "set-up")
        scores = (await self.obfuscator.programs.run_tests(tree, only))["scores"]
        return [test for test in only or self.expected if scores.get(test, 0) < self.expected[test]]
