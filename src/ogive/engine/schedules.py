"""The three ways of choosing the next level: adaptive, sweep and staircase."""

import math
from typing import Protocol

from ogive.engine.plan import RowPlan
from ogive.stats.search import Search, useful_in_flight

_SWEEP_LEVELS = 10
_STAIRS = 19
_LISTED_LEVELS = 121


class LengthLimit:
    """Keeps a run below the lowest level whose prompt the server has refused as too long."""

    def __init__(self, plan: RowPlan) -> None:
        self.lowest_refused = math.inf
        self._levels = sorted(set(levels_on_offer(plan)))
        self._accepted: set[float] = set()

    @property
    def rules_out_all(self) -> bool:
        return self.lowest_refused <= self._levels[0]

    def accepted(self, level: float) -> None:
        self._accepted.add(level)

    def refused(self, level: float) -> None:
        self.lowest_refused = min(self.lowest_refused, level)

    def allowed(self) -> list[float]:
        return [level for level in self._levels if level < self.lowest_refused]

    def highest_worth_trying(self) -> float:
        """Halfway from the longest prompt that was taken to the shortest refused, to find the limit fast."""
        allowed = self.allowed()
        taken = [level for level in self._accepted if level < self.lowest_refused]
        untried = [level for level in allowed if level > max(taken, default=-math.inf)]
        return untried[len(untried) // 2] if untried else allowed[-1]


class Schedule(Protocol):
    def level(self, position: int, in_flight: list[float], limit: LengthLimit) -> float: ...

    def max_in_flight(self, scored: int) -> float: ...

    def tell(self, level: float, passed: bool) -> None: ...


class _Sweep:
    def __init__(self, levels: tuple[float, ...]) -> None:
        self._levels = levels

    def level(self, position: int, in_flight: list[float], limit: LengthLimit) -> float:
        levels = [level for level in self._levels if level < limit.lowest_refused]
        return levels[position % len(levels)]

    def max_in_flight(self, scored: int) -> float:
        return float("inf")

    def tell(self, level: float, passed: bool) -> None:
        pass


class _Staircase:
    """One step up after a pass, and one down after a failure."""

    def __init__(self, stairs: tuple[float, ...], start: float | None) -> None:
        self._stairs = stairs
        self._at = len(stairs) // 2 if start is None else self._nearest(start)

    def level(self, position: int, in_flight: list[float], limit: LengthLimit) -> float:
        return min(self._stairs[self._at], limit.allowed()[-1])

    def max_in_flight(self, scored: int) -> float:
        return 1

    def tell(self, level: float, passed: bool) -> None:
        if passed:
            self._at = min(self._nearest(level) + 1, len(self._stairs) - 1)
        else:
            self._at = max(self._nearest(level) - 1, 0)

    def _nearest(self, level: float) -> int:
        return min(range(len(self._stairs)), key=lambda i: abs(self._stairs[i] - level))


class _Adaptive:
    def __init__(self, search: Search, one_at_a_time: bool) -> None:
        self._search = search
        self._one_at_a_time = one_at_a_time

    def level(self, position: int, in_flight: list[float], limit: LengthLimit) -> float:
        level = self._search.propose(in_flight)
        return level if level < limit.lowest_refused else limit.highest_worth_trying()

    def max_in_flight(self, scored: int) -> float:
        return 1 if self._one_at_a_time else useful_in_flight(scored)

    def tell(self, level: float, passed: bool) -> None:
        """The schedule tells the search itself, since it reports progress from it."""


def search_for(plan: RowPlan) -> Search | None:
    dial, design = plan.family.dial, plan.family.design
    if not design.curve or plan.chooser:
        return None
    levels = plan.condition.levels or _listed_levels(plan) or dial.levels()
    return Search(dial.low, dial.high, log=dial.log, guess=design.guess, levels=levels)


def schedule_for(plan: RowPlan, search: Search | None) -> Schedule:
    if plan.condition.schedule == "adaptive" and search:
        # A baseline gains nothing from waiting in parallel, and one at a time its runs repeat exactly.
        return _Adaptive(search, one_at_a_time=plan.player.kind == "baseline")
    if plan.condition.schedule == "staircase":
        return _Staircase(levels_on_offer(plan), plan.family.design.start)
    return _Sweep(levels_on_offer(plan))


def levels_on_offer(plan: RowPlan) -> tuple[float, ...]:
    dial, schedule = plan.family.dial, plan.condition.schedule
    if plan.condition.levels:
        return plan.condition.levels
    if listed := _listed_levels(plan):
        return listed
    if schedule == "sweep":
        return plan.family.design.levels or dial.spread(_SWEEP_LEVELS)
    # A family that names its first stair has levels that are made to be climbed one by one.
    if schedule == "staircase" and plan.family.design.start is None and len(dial.levels()) > _STAIRS + 1:
        return dial.spread(_STAIRS)
    return dial.levels()


def _listed_levels(plan: RowPlan) -> tuple[float, ...]:
    """The levels of the listed cases that a search draws from: all of them, or an even sample of many."""
    if plan.condition.schedule == "sweep":
        return ()
    levels = sorted({item.level for item in plan.items or ()})
    count = min(len(levels), _STAIRS if plan.condition.schedule == "staircase" else _LISTED_LEVELS)
    return tuple(levels[round(i * (len(levels) - 1) / max(count - 1, 1))] for i in range(count))
