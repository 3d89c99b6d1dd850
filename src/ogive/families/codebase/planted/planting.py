"""Chooses a case's bugs and symptoms from the pool. It runs nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from ogive.core.cases import keyed_seed
from ogive.core.moves import Json
from ogive.families.codebase.planted.levels import Level
from ogive.families.codebase.planted.pool import Bug

_MAX_PASSING_SHOWN = 100

Place = tuple[str, str | int]


@dataclass
class Planting:
    """Each bug, even alone, fails one of the `symptoms` and one of the `withheld` tests."""

    bugs: list[Bug] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)  # Failing tests that the player has.
    withheld: list[str] = field(default_factory=list)  # Failing tests that it never sees.
    passing: list[str] = field(default_factory=list)  # It has these too. They run no planted line.

    def edits(self) -> list[Json]:
        return [{"path": bug.path, "line": bug.line, "text": bug.text} for bug in self.bugs]

    def bugs_per_symptom(self) -> float:
        """A lower bound, since the survey tries a bug on only a few of the tests that run it."""
        return fmean(sum(test in bug.caught_by for bug in self.bugs) for test in self.symptoms)

    def distance(self) -> float:
        return fmean(bug.distance for bug in self.bugs)


def place(bug: Bug, level: Level) -> Place:
    """What holds one bug at most. Two in a function could cancel out, except in the dense pool."""
    return bug.path, bug.line if level.is_dense else bug.function


def choose(
    bugs: Sequence[Bug], tests: Sequence[str], level: Level, seed: str, avoided: Collection[str] = ()
) -> Planting | None:
    """None if the pool is too small. Overlap gives way first where it is short of either, then distance."""
    # Sorted by hash, not shuffled, so that a pool with one bug more or less gives nearly the same cases.
    order = sorted((test for test in tests if test not in avoided), key=lambda test: keyed_seed(seed, test))
    candidates = [bug for bug in bugs if bug.kind in level.kinds]
    candidates.sort(key=lambda bug: keyed_seed(seed, bug.path, bug.line, bug.text))
    chooser = _Chooser(candidates, order, level)
    for distances in _widening(candidates, level):
        for together in range(level.per_symptom, 0, -1):
            if chooser.fill(distances, together):
                chooser.planting.passing = _unaffected(chooser.planting, tests, order)
                return chooser.planting
    return None


class _Chooser:
    def __init__(self, bugs: Sequence[Bug], tests: Sequence[str], level: Level) -> None:
        self.planting = Planting()
        self._level = level
        self._breaking: dict[str, list[Bug]] = {test: [] for test in tests}
        self._planted: dict[str, int] = defaultdict(int)  # By symptom.
        self._places: set[Place] = set()
        self._withheld: set[str] = set()
        for bug in bugs:
            for test in self._breaking.keys() & bug.caught_by:
                self._breaking[test].append(bug)

    def fill(self, distances: range, together: int) -> bool:
        """Add symptoms that at least `together` new bugs break. Returns whether there are now enough."""
        for test in self._breaking:
            missing = self._level.bugs - len(self.planting.bugs)
            room = min(missing, self._level.per_symptom - self._planted[test])
            needed = min(together, missing)
            if room >= max(needed, 1) and len(self._breaking[test]) >= needed and test not in self._withheld:
                group = self._group(test, distances)[:room]
                if len(group) >= needed:
                    self._plant(test, group)
        return len(self.planting.bugs) == self._level.bugs

    def _group(self, symptom: str, distances: range) -> list[Bug]:
        by_place: dict[Place, Bug] = {}
        for bug in self._breaking[symptom]:
            where = place(bug, self._level)
            if where not in self._places and bug.distance in distances and self._to_withhold(bug, symptom):
                by_place.setdefault(where, bug)
        return list(by_place.values())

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
            self._places.add(place(bug, self._level))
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
