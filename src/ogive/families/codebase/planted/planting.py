"""Chooses a case's bugs and symptoms from the pool. It runs nothing."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

from ogive.core.cases import keyed_seed
from ogive.core.moves import Json
from ogive.families.codebase.planted.levels import Level
from ogive.families.codebase.planted.pool import Bug

_MAX_PASSING_SHOWN = 100

Function = tuple[str, str]


@dataclass
class Planting:
    """Each bug, even alone, fails one of the `symptoms` and one of the `withheld` tests."""

    bugs: list[Bug] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)  # Failing tests that the player has.
    withheld: list[str] = field(default_factory=list)  # Failing tests that it never sees.
    passing: list[str] = field(default_factory=list)  # It has these too. They run no planted line.

    def edits(self) -> list[Json]:
        return [{"path": bug.path, "line": bug.line, "text": bug.text} for bug in self.bugs]


def bugs_per_symptom(plantings: Sequence[Planting]) -> float:
    """A lower bound, since the survey tries a bug on only a few of the tests that run it."""
    caught = sum(test in each.symptoms for each in plantings for bug in each.bugs for test in bug.caught_by)
    return caught / sum(len(each.symptoms) for each in plantings)


def mean_distance(plantings: Sequence[Planting]) -> float:
    return fmean(bug.distance for each in plantings for bug in each.bugs)


def function_of(bug: Bug) -> Function:
    """A function holds one bug at most, since two could cancel out."""
    return bug.path, bug.function


def functions_for(bugs: Sequence[Bug], level: Level) -> set[Function]:
    return {function_of(bug) for bug in bugs if bug.kind in level.kinds}


def shares(pools: Sequence[Sequence[Bug]], level: Level) -> list[Level]:
    """The level's bugs, divided among pools in proportion to the functions that can hold one."""
    sizes = [len(functions_for(bugs, level)) for bugs in pools]
    ends = [math.ceil(level.bugs * size / sum(sizes)) for size in accumulate(sizes)]
    return [level._replace(bugs=end - start) for start, end in pairwise([0, *ends])]


def choose(
    bugs: Sequence[Bug], tests: Sequence[str], level: Level, seed: str, avoided: Collection[str] = ()
) -> Planting | None:
    """None if the pool is too small.

    A short pool gives up overlap before distance or, where bugs are scattered, distance before own symptoms.
    """
    # Sorted by hash, not shuffled, so that a pool with one bug more or less gives nearly the same cases.
    order = sorted((test for test in tests if test not in avoided), key=lambda test: keyed_seed(seed, test))
    candidates = [bug for bug in bugs if bug.kind in level.kinds]
    candidates.sort(key=lambda bug: keyed_seed(seed, bug.path, bug.line, bug.text))
    chooser = _Chooser(candidates, order, level)
    for distances in _widening(candidates, level):
        if level.per_symptom is None:
            chooser.scatter(distances)
        else:
            chooser.gather(distances, level.per_symptom)
        if not chooser.missing:
            break
    if level.per_symptom is None:  # Only a pack that is short of tests still lacks any.
        chooser.scatter(distances, may_share=True)
    if chooser.missing:
        return None
    chooser.planting.passing = _unaffected(chooser.planting, tests, order)
    return chooser.planting


class _Chooser:
    def __init__(self, bugs: Sequence[Bug], tests: Sequence[str], level: Level) -> None:
        self.planting = Planting()
        self._bugs, self._level = bugs, level
        self._breaking: dict[str, list[Bug]] = {test: [] for test in tests}
        self._planted: dict[str, int] = defaultdict(int)  # By symptom.
        self._functions: set[Function] = set()
        self._withheld: set[str] = set()
        for bug in bugs:
            for test in self._breaking.keys() & bug.caught_by:
                self._breaking[test].append(bug)

    @property
    def missing(self) -> int:
        return self._level.bugs - len(self.planting.bugs)

    def scatter(self, distances: range, *, may_share: bool = False) -> None:
        """Take the bugs in their order, each with a symptom of its own: two could cancel out in one."""
        for bug in self._bugs:
            for test in bug.caught_by:
                is_taken = test in self._withheld or (self._planted[test] and not may_share)
                is_free = test in self._breaking and not is_taken
                if self.missing and is_free and self._fits(bug, test, distances):
                    self._plant(test, [bug])

    def gather(self, distances: range, per_symptom: int) -> None:
        """Take first the symptoms that the most new bugs break."""
        for together in range(per_symptom, 0, -1):
            for test, breaking in self._breaking.items():
                room = min(self.missing, per_symptom - self._planted[test])
                needed = min(together, self.missing)
                if room >= max(needed, 1) and len(breaking) >= needed and test not in self._withheld:
                    group = self._group(test, distances)[:room]
                    if len(group) >= needed:
                        self._plant(test, group)

    def _group(self, symptom: str, distances: range) -> list[Bug]:
        by_function: dict[Function, Bug] = {}
        for bug in self._breaking[symptom]:
            if self._fits(bug, symptom, distances):
                by_function.setdefault(function_of(bug), bug)
        return list(by_function.values())

    def _fits(self, bug: Bug, symptom: str, distances: range) -> bool:
        is_wanted = function_of(bug) not in self._functions and bug.distance in distances
        return is_wanted and self._to_withhold(bug, symptom) is not None

    def _to_withhold(self, bug: Bug, symptom: str) -> str | None:
        """One that is withheld already if possible, which leaves the most tests to serve as symptoms."""
        usable = [test for test in sorted(bug.caught_by) if test in self._breaking and test != symptom]
        others = [test for test in usable if not self._planted[test]]
        return next((test for test in others if test in self._withheld), others[0] if others else None)

    def _plant(self, symptom: str, group: Sequence[Bug]) -> None:
        if not self._planted[symptom]:
            self.planting.symptoms.append(symptom)
        self._planted[symptom] += len(group)
        for bug in group:
            self.planting.bugs.append(bug)
            self._functions.add(function_of(bug))
            withheld = self._to_withhold(bug, symptom)
            if withheld and withheld not in self._withheld:
                self._withheld.add(withheld)
                self.planting.withheld.append(withheld)


def _widening(bugs: Sequence[Bug], level: Level) -> Iterator[range]:
    """The level's range of distances, and then ever wider ones."""
    deepest = max((bug.distance for bug in bugs), default=0)
    for step in range(max(level.nearest, deepest - level.farthest) + 1):
        yield range(level.nearest - step, level.farthest + step + 1)


def _unaffected(planting: Planting, tests: Sequence[str], order: Sequence[str]) -> list[str]:
    """Up to half of the tests that run no planted line."""
    mask = 0
    for bug in planting.bugs:
        mask |= int(bug.run_by, 16)
    affected = {test for index, test in enumerate(tests) if mask >> index & 1}
    return [test for test in order if test not in affected][::2][:_MAX_PASSING_SHOWN]
