"""The three ways of choosing the next level: adaptive, sweep and staircase."""

from typing import Protocol

from ogive.engine.plan import RowPlan
from ogive.stats.search import Search, worth_in_flight

_SWEEP_LEVELS = 10
_STAIRS = 19


class Chooser(Protocol):
    def level(self, position: int, in_flight: list[float]) -> float: ...

    def most_in_flight(self, scored: int) -> float: ...

    def tell(self, level: float, passed: bool) -> None: ...


class _Sweep:
    def __init__(self, levels: tuple[float, ...]) -> None:
        self._levels = levels

    def level(self, position: int, in_flight: list[float]) -> float:
        return self._levels[position % len(self._levels)]

    def most_in_flight(self, scored: int) -> float:
        return float("inf")

    def tell(self, level: float, passed: bool) -> None:
        pass


class _Staircase:
    """One step up after a pass, and one down after a failure."""

    def __init__(self, stairs: tuple[float, ...], start: float | None) -> None:
        self._stairs = stairs
        self._at = len(stairs) // 2 if start is None else self._nearest(start)

    def level(self, position: int, in_flight: list[float]) -> float:
        return self._stairs[self._at]

    def most_in_flight(self, scored: int) -> float:
        return 1

    def tell(self, level: float, passed: bool) -> None:
        self._at = min(max(self._nearest(level) + (1 if passed else -1), 0), len(self._stairs) - 1)

    def _nearest(self, level: float) -> int:
        return min(range(len(self._stairs)), key=lambda i: abs(self._stairs[i] - level))


class _Adaptive:
    def __init__(self, search: Search, one_at_a_time: bool) -> None:
        self._search = search
        self._one_at_a_time = one_at_a_time

    def level(self, position: int, in_flight: list[float]) -> float:
        return self._search.propose(in_flight)

    def most_in_flight(self, scored: int) -> float:
        return 1 if self._one_at_a_time else worth_in_flight(scored)

    def tell(self, level: float, passed: bool) -> None:
        """The schedule tells the search itself, since it reports progress from it."""


def search_for(plan: RowPlan) -> Search | None:
    dial, design = plan.family.dial, plan.family.design
    if not design.curve:
        return None
    levels = plan.condition.levels or dial.levels()
    return Search(dial.low, dial.high, log=dial.log, guess=design.guess, levels=levels)


def chooser_for(plan: RowPlan, search: Search | None) -> Chooser:
    dial, design, chosen = plan.family.dial, plan.family.design, plan.condition.levels
    if plan.condition.schedule == "adaptive" and search:
        # A baseline gains nothing from waiting in parallel, and one at a time its runs repeat exactly.
        return _Adaptive(search, one_at_a_time=plan.player.kind == "baseline")
    if plan.condition.schedule == "staircase":
        every = dial.levels()
        return _Staircase(
            chosen or (every if len(every) <= _STAIRS + 1 else dial.spread(_STAIRS)), design.start
        )
    return _Sweep(chosen or design.levels or dial.spread(_SWEEP_LEVELS))
