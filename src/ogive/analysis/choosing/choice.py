"""The cheapest row that meets every need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ogive.analysis.card_parts import Row
from ogive.analysis.choosing.evidence import Evidence, evidence_for
from ogive.analysis.choosing.needs import Need
from ogive.analysis.like_costs import CostUnit, TrialCost, trial_cost
from ogive.core.findings import Estimate

USUAL_CHANCE = 0.8


@dataclass(frozen=True)
class Candidate:
    """A player with its settings, and so one row on each family that is needed."""

    row: Row  # On the first need's family.
    evidence: Sequence[Evidence | None]  # For each need. None where it did not play that family.
    set_aside: str
    cost: TrialCost | None = None

    @property
    def label(self) -> str:
        return self.row.source.label

    @property
    def chance(self) -> float | None:
        """That it meets every need."""
        chances = [each.chance for each in self.evidence if each and each.chance is not None]
        return math.prod(chances) if len(chances) == len(self.evidence) else None

    @property
    def flags(self) -> list[str]:
        return list(dict.fromkeys(flag for each in self.evidence if each for flag in each.row.flags))

    @property
    def amount(self) -> float:
        """Its cost, for ranking: an unknown one comes last."""
        value = self.cost.estimate.value if self.cost else None
        return math.inf if value is None else value


@dataclass(frozen=True)
class Choice:
    needs: Sequence[Need]
    min_chance: float
    unit: CostUnit
    candidates: Sequence[Candidate]  # The cheapest first, and of equals the surest.

    def meets(self, candidate: Candidate) -> bool:
        return not candidate.set_aside and (candidate.chance or 0) >= self.min_chance

    @property
    def chosen(self) -> Candidate | None:
        return next(filter(self.meets, self.candidates), None)

    @property
    def cost_levels(self) -> dict[str, float | None]:
        return _cost_levels(self.needs)


def choose(needs: Sequence[Need], min_chance: float = USUAL_CHANCE) -> Choice:
    with_models = any(not row.is_baseline for row in needs[0].family.rows)
    evidence = [
        evidence_for(need, [row for row in need.family.rows if not (with_models and row.is_baseline)])
        for need in needs
    ]
    candidates = [_candidate(first.row, needs, evidence) for first in evidence[0]]
    unit: CostUnit = "usd"
    priced = _priced(candidates, needs, unit)
    # Local models are all free, or all unpriced.
    if {each.amount for each in priced if each.row.trials} in ({0.0}, {math.inf}):
        by_tokens = _priced(candidates, needs, "output_tokens")
        if any(each.cost for each in by_tokens):
            unit, priced = "output_tokens", by_tokens
    return Choice(
        needs, min_chance, unit, sorted(priced, key=lambda each: (each.amount, -(each.chance or 0)))
    )


def _candidate(row: Row, needs: Sequence[Need], evidence: Sequence[Sequence[Evidence]]) -> Candidate:
    own = [_counterpart(row, rows) for rows in evidence]
    reasons = [
        each.set_aside if each else f"it did not play {need.family.family}"
        for need, each in zip(needs, own, strict=True)
    ]
    return Candidate(row, own, next(filter(None, reasons), ""))


def _counterpart(row: Row, evidence: Sequence[Evidence]) -> Evidence | None:
    """Of the same player with the same settings: that row or its namesake, or else the best measured."""

    def player(each: Row) -> tuple[object, ...]:
        return each.source.condition.player, each.source.condition.player_settings

    def rank(each: Evidence) -> tuple[bool, bool, int]:
        return each.row is row, each.row.source.label == row.source.label, each.row.trials

    return max((each for each in evidence if player(each.row) == player(row)), key=rank, default=None)


def _cost_levels(needs: Sequence[Need]) -> dict[str, float | None]:
    """For each family, the bar's level, or None for the mean over the cases of a score."""
    levels: dict[str, float | None] = {need.family.family: None for need in needs}
    return levels | {need.family.family: need.bar for need in needs if need.on_threshold}


def _priced(candidates: Sequence[Candidate], needs: Sequence[Need], unit: CostUnit) -> list[Candidate]:
    return [replace(each, cost=_cost(each, needs, unit)) for each in candidates]


def _cost(candidate: Candidate, needs: Sequence[Need], unit: CostUnit) -> TrialCost | None:
    """Of one trial on each family."""
    evidence = {need.family.family: each for need, each in zip(needs, candidate.evidence, strict=True)}
    parts = []
    for family, level in _cost_levels(needs).items():
        found = evidence[family]
        # Without a score, its mean cost is over other work than the rest's.
        comparable = found and (level is not None or found.chance is not None)
        part = trial_cost(found.row, level, unit) if found and comparable else None
        if part is None:
            return None
        parts.append(part)
    columns = zip(*((p.estimate.value, p.estimate.low, p.estimate.high) for p in parts), strict=True)
    totals = [None if None in column else sum(column) for column in columns]
    return TrialCost(Estimate(*totals), any(part.extrapolated for part in parts))
