"""The card's data for one row and for one family, with all that a report needs derived from it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import Any

from ogive.analysis.curve_results import CurveResults
from ogive.analysis.decisions import Decision
from ogive.analysis.level_bins import Bin, level_bins
from ogive.analysis.study import StudyRow
from ogive.analysis.token_caps import SmallerCaps
from ogive.core.cases import Dial, has_levels
from ogive.core.caveats import WithCaveats
from ogive.core.findings import Block, Difference, Estimate, Quantity, Threshold
from ogive.core.moves import Usage
from ogive.core.transcripts import Outcome
from ogive.stats.curve import Curve, threshold_rate
from ogive.stats.curve_comparison import narrowing
from ogive.stats.missing_trials import Play

_MAX_BINS = 10


@dataclass(frozen=True)
class LevelSummary:
    level: float
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    pass_rate: Estimate
    # Means over the scored trials that reported them.
    input_tokens: float | None
    output_tokens: float | None
    reasoning_tokens: float | None


@dataclass(frozen=True)
class Fit(CurveResults):
    """A row's psychometric curve, at the stated cap: truncations are failures."""

    tried: tuple[float, float]  # The lowest and highest level played: what "below" and "above" refer to.
    band: Sequence[tuple[float, Estimate]]  # The fitted pass rate by level. Empty where it would mislead.
    curve: Curve
    plays: Sequence[Play]  # The scored ones.

    @cached_property
    def narrowing(self) -> list[tuple[int, Threshold]]:
        """The threshold after so many trials. Each point is a fit, so they wait until a figure asks."""

        def unplaced(step: tuple[int, Threshold]) -> bool:
            _, threshold = step
            return threshold.value is None or (threshold.low is None and threshold.high is None)

        return list(dropwhile(unplaced, narrowing(self.curve, self.plays)))


@dataclass(frozen=True)
class ContextLimit:
    """Where a row's server refused prompts as too long. It says nothing of the model's skill."""

    refused: int
    lowest_refused_level: float
    highest_scored_level: float | None
    longest_input_tokens: int | None  # Of a prompt that it took. Unknown for an episode of several turns.


@dataclass(frozen=True)
class Row(WithCaveats):
    source: StudyRow  # Its label, condition, plan, spending and trials.
    trials: int  # Scored.
    outcomes: Mapping[Outcome, int]
    headline: Quantity  # Its estimate is a Threshold where the headline is one.
    fit: Fit | None  # None with no scored trial, or where the family has no curve.
    # With truncations as successes: the threshold, or the mean score where there is no curve.
    # None where nothing was truncated.
    untruncated: Quantity | None
    context_limit: ContextLimit | None
    levels: Sequence[LevelSummary]
    usage: Usage
    measures: Mapping[str, Any]  # The family's own.
    smaller_caps: SmallerCaps | None = None

    @property
    def is_baseline(self) -> bool:
        return self.source.condition.kind == "baseline"

    @property
    def headline_is_threshold(self) -> bool:
        return isinstance(self.headline.estimate, Threshold)

    @property
    def at_best(self) -> Quantity | None:
        """`untruncated`, unless it is the lower. One success at a far level can flatten a curve that much."""
        if self.untruncated is None:
            return None
        best, stated = self.untruncated.estimate.value, self.headline.estimate.value
        if self.headline_is_threshold and best is not None and stated is not None and best < stated:
            return None
        return self.untruncated

    @property
    def cost_per_trial(self) -> float | None:
        """All that the row spent, over the trials that were scored."""
        cost = self.source.spending.cost_usd
        return cost / self.trials if cost is not None and self.trials else None

    @cached_property
    def bins(self) -> list[Bin]:
        return level_bins(self.source, _MAX_BINS)

    @property
    def binnings(self) -> Iterator[list[Bin]]:
        """`bins`, then ever fewer down to one, for a report to take the first that fits."""
        yield self.bins
        for count in range(len(self.bins) - 1, 0, -1):
            yield level_bins(self.source, count)


@dataclass(frozen=True)
class FamilyCard(WithCaveats):
    family: str  # With its options, and with its version where the card holds several.
    version: int
    summary: str
    dial: Dial
    rows: Sequence[Row]
    blocks: Sequence[Block]
    differences: Sequence[Difference]  # Between the rows' labels.
    at: float | None = None  # The pass rate whose level the user asked for.
    decisions: Sequence[Decision] = ()

    @property
    def has_levels(self) -> bool:
        return has_levels(self.dial)

    @property
    def guess_rate(self) -> float:
        return self.rows[0].source.condition.design.guess

    @property
    def threshold_rate(self) -> float:
        return threshold_rate(self.guess_rate, self.at)

    @property
    def ranked_rows(self) -> list[Row]:
        """From the highest headline to the lowest, and then those with none."""
        return sorted(self.rows, key=_rank)

    @property
    def rows_by_headline(self) -> dict[str, list[Row]]:
        """The scored rows, ranked. Schedules can give them different headlines, which do not compare."""
        groups = defaultdict(list)
        for row in self.ranked_rows:
            if row.trials:
                groups[row.headline.label].append(row)
        return dict(groups)

    @cached_property
    def differences_by_measure(self) -> dict[str, list[Difference]]:
        """Each with the higher player first."""
        groups = defaultdict(list)
        for difference in self.differences:
            groups[difference.quantity.label].append(_higher_first(difference))
        return dict(groups)

    def neighbour_differences(self, measure: str) -> list[Difference]:
        """The differences between rows that stand next to each other when ranked."""
        pairs = {frozenset((each.a, each.b)): each for each in self.differences_by_measure[measure]}
        labels = [row.source.label for row in self.ranked_rows]
        return [pairs[pair] for pair in map(frozenset, pairwise(labels)) if pair in pairs]


def _rank(row: Row) -> tuple[bool, float]:
    estimate = row.headline.estimate
    if isinstance(estimate, Threshold):
        if estimate.beyond:
            return False, -math.inf if estimate.beyond == "above" else math.inf
    elif estimate.value is None and estimate.low is not None:
        return False, -math.inf  # Only a lower bound, as for flawless play.
    return estimate.value is None, -(estimate.value or 0)


def _higher_first(difference: Difference) -> Difference:
    estimate = difference.quantity.estimate
    return difference if (estimate.value or estimate.high or estimate.low or 0) >= 0 else difference.flipped()
