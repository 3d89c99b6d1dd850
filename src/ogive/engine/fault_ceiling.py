"""Keeps a search below the levels at which every case ends in a fault."""

from collections.abc import Sequence
from dataclasses import dataclass

# Each time that the hard levels are tried again in vain, they are avoided this many times as long.
_BACKOFF = 4


@dataclass(frozen=True)
class _Loss:
    level: float
    scored: int  # The trials scored before it.


class FaultCeiling:
    """An outage looks like a level that always faults, so no level is ruled out for good."""

    def __init__(self, levels: Sequence[float]) -> None:
        self._levels = sorted(levels)
        self._highest_safe = self._levels[0]
        self._scored = 0
        self._losses: list[_Loss] = []  # Only those above every scored level.

    @property
    def awaits_score(self) -> bool:
        """Whether nothing has been scored since the last loss, so that the server may be down."""
        return bool(self._losses) and self._losses[-1].scored == self._scored

    @property
    def unmeasured_from(self) -> float | None:
        """The lowest lost level, once cases were lost both before and after others were scored."""
        if self._occasions() < 2:
            return None
        return min(loss.level for loss in self._losses)

    def is_above_scored(self, level: float) -> bool:
        return level > self._highest_safe

    def scored(self, level: float) -> None:
        self._scored += 1
        self._highest_safe = max(self._highest_safe, level)
        self._losses = [loss for loss in self._losses if self.is_above_scored(loss.level)]

    def lost(self, level: float) -> None:
        if self.is_above_scored(level):
            self._losses.append(_Loss(level, self._scored))

    def lowered(self, level: float, in_flight: Sequence[float]) -> float:
        """The level to play in place of the one that the schedule wants."""
        if not self._losses:
            return level
        # One case at a time is risked above the scored levels.
        if self.awaits_score or any(map(self.is_above_scored, in_flight)):
            return min(level, self._highest_safe)
        ceiling = min(loss.level for loss in self._losses)
        time_to_retry = self._scored - self._losses[-1].scored >= _BACKOFF ** (self._occasions() - 1)
        if level < ceiling or time_to_retry:
            return level
        untried = [each for each in self._levels if self._highest_safe < each < ceiling]
        if not untried:
            return self._highest_safe
        return untried[len(untried) // 2]

    def _occasions(self) -> int:
        """Losses with no score between them may be one outage, and count once."""
        return len({loss.scored for loss in self._losses})
