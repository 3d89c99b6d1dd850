"""Players' scores on one family, aligned item by item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ogive.analysis.importers.player_runs import PlayerRun
from ogive.core.caveats import Caveat
from ogive.stats.standard_errors import Floats, Mask


@dataclass(frozen=True)
class Grouping:
    """A column that sorts the items into groups."""

    name: str
    groups: Sequence[str]
    codes: NDArray[np.intp]  # Each item's group.


@dataclass(frozen=True, eq=False)
class ScoreMatrix:
    """Each matrix has a row for each player and a column for each item, with NaN for what is missing."""

    family: str
    name: str  # The column of scores.
    players: Sequence[str]
    runs: Sequence[PlayerRun]  # One for each player; the first, where families are pooled.
    items: Sequence[str]
    values: Floats  # Repeats are averaged.
    bounded: bool  # Whether they run from 0 to full marks of 1.
    spending: bool  # Whether they are something spent, such as tokens.
    lower_is_better: bool
    cost_name: str | None
    costs: Floats | None
    lengths: Floats | None
    clusters: Grouping | None
    by: Sequence[Grouping]
    caveats: Sequence[Caveat]
    unanswered: Mask  # Where marks were lost mostly to replies that were cut off or could not be parsed.
    as_on_card: bool  # Whether the user left the measure and the method to ogive.

    @property
    def adaptive(self) -> bool:
        return any(run.adaptive for run in self.runs)

    @property
    def by_bank(self) -> bool:
        return any(run.by_bank for run in self.runs)

    @cached_property
    def present(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def common(self) -> Mask:
        """The items that every player has."""
        return np.asarray(self.present.all(axis=0))

    def shared(self, a: int, b: int) -> Mask:
        return np.asarray(self.present[a] & self.present[b])

    def clusters_of(self, items: Mask) -> NDArray[np.intp] | None:
        return self.clusters.codes[items] if self.clusters else None

    def only(self, kept: Mask) -> "ScoreMatrix":
        """The scores on some of the items, without costs, lengths or groups."""
        return replace(
            self,
            items=[self.items[place] for place in np.flatnonzero(kept).tolist()],
            values=self.values[:, kept],
            unanswered=self.unanswered[:, kept],
            costs=None,
            lengths=None,
            clusters=self.clusters and replace(self.clusters, codes=self.clusters.codes[kept]),
            by=(),
        )
