"""Levels that keep a learner near one pass rate while it improves."""

from bisect import bisect_left
from statistics import fmean

from ogive.core.cases import Dial
from ogive.core.errors import UsageError
from ogive.families.registry import load_family
from ogive.stats.dial_range import DialRange

_MAX_STEP = 0.15  # The furthest that one batch of results can move the level, as a share of the dial.
_WEIGHT = 0.15  # Of one result, against all that came before.


class Curriculum:
    """Ask for a level, and tell how it went. Unlike `Search` it forgets, so it follows a learner.

    It starts at the easy end. Any number of trials may be asked for, or told, at once.

    >>> import ogive
    >>> curriculum = ogive.Curriculum("arithmetic", pass_rate=0.7)
    >>> for _ in range(300):
    ...     level = curriculum.ask()
    ...     curriculum.tell(level, passed=level <= 40)
    >>> 30 < curriculum.level < 50
    True
    """

    def __init__(self, family: str | Dial, pass_rate: float = 0.5) -> None:
        if not 0 < pass_rate < 1:
            raise UsageError(f"A pass rate of {pass_rate!r} cannot be held. Give one between 0 and 1.")
        dial = family if isinstance(family, Dial) else load_family(family).dial
        self._pass_rate = pass_rate
        self._range = DialRange(dial.low, dial.high, dial.log)
        self._levels = dial.levels()
        self._positions: list[float] = self._range.position(self._levels).tolist()
        self._position: float = self._positions[0]
        self._targets: list[float] = []
        self._rounding = 0.0

    @property
    def level(self) -> float:
        """Where the learner stands now, which may be between two levels."""
        return float(self._range.level(self._update_position()))

    def ask(self) -> float:
        # Carrying the rounding forward mixes two neighbouring levels in the right proportion.
        wanted = self._update_position() + self._rounding
        above = min(bisect_left(self._positions, wanted), len(self._positions) - 1)
        nearest = min({max(above - 1, 0), above}, key=lambda i: abs(self._positions[i] - wanted))
        self._rounding = wanted - self._positions[nearest]
        return self._levels[nearest]

    def tell(self, level: float, passed: bool) -> None:
        # Relative to the level played and not to the present one, so late results cannot overshoot.
        self._range.check(level)
        result = 1.0 if passed else 0.0
        self._targets.append(float(self._range.position(level)) + _MAX_STEP * (result - self._pass_rate))

    def _update_position(self) -> float:
        if self._targets:
            weight = 1 - (1 - _WEIGHT) ** len(self._targets)
            moved = self._position + weight * (fmean(self._targets) - self._position)
            self._position = min(max(moved, self._positions[0]), self._positions[-1])
            self._targets.clear()
        return self._position
