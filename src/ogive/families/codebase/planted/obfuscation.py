"""Rewrites a pack's code so that it cannot be matched from memory or read by its labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ogive.core.cases import keyed_seed
from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.codebase.planted.programs import Programs
from ogive.families.codebase.planted.workspace import file_at
from ogive.families.codebase.trees import Tree

_RENAMING = ("name", "variable")
_MAX_UNSAFE_STEPS = 40
_COPIES_KEPT = 16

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
    steps = list(found["steps"])
    obfuscator = Obfuscator(programs, found["files"], steps)

    async def failing(tried: Sequence[Step], tests: Sequence[str] | None = None) -> list[str]:
        run = await programs.run_tests(await obfuscator.apply(tree, tried, "set-up"), tests)
        return [test for test in tests or expected if run["scores"].get(test, 0) < expected[test]]

    for _ in range(_MAX_UNSAFE_STEPS):
        for share in sorted(shares, reverse=True):
            tried = obfuscator.up_to(share)
            if failed := (await failing(tried))[:1]:
                break
        else:
            return {"files": found["files"], "steps": steps}
        if await failing([], failed):
            break
        passing, breaking = 0, len(tried)
        while breaking - passing > 1:
            middle = (passing + breaking) // 2
            if await failing(tried[:middle], failed):
                breaking = middle
            else:
                passing = middle
        steps.remove(tried[passing])
    raise UsageError(f"{failed[0]} fails once the code is obfuscated. Leave that test out of plant.tests.")
