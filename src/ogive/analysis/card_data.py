"""The card as data: every number that a report shows is here, already calculated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ogive.analysis.study import Study, StudyRow
from ogive.core.cases import Dial
from ogive.core.caveats import WithCaveats
from ogive.core.findings import Block, Difference, Estimate, Quantity, Threshold
from ogive.core.moves import Usage
from ogive.core.transcripts import Outcome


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
class Fit:
    """A row's psychometric curve."""

    threshold: Threshold  # At the stated cap: truncations are failures.
    sharpness: Estimate
    tried: tuple[float, float]  # The lowest and highest level played: what "below" and "above" refer to.
    band: Sequence[tuple[float, Estimate]]  # The fitted pass rate across the levels tried.
    # The threshold after so many trials. Each point is a fit, so they wait until a figure asks.
    narrowing: Callable[[], Sequence[tuple[int, Threshold]]]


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


@dataclass(frozen=True)
class FamilyCard(WithCaveats):
    family: str  # With its options, and with its version where the card holds several.
    version: int
    summary: str
    dial: Dial
    rows: Sequence[Row]
    blocks: Sequence[Block]
    differences: Sequence[Difference]  # Between the rows' labels.


@dataclass(frozen=True)
class CardData:
    studies: Sequence[Study]
    families: Sequence[FamilyCard]

    @property
    def rows(self) -> list[Row]:
        return [row for family in self.families for row in family.rows]
