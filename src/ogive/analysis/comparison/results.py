"""A comparison as data: every number that its reports show is here, already calculated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.findings import Estimate, Threshold


@dataclass(frozen=True)
class Standing:
    player: str
    n: int  # Items with a score.
    unshared: int  # Those of them that some other player lacks.
    mean: Estimate | None  # None under an adaptive schedule, where everyone scores about half.
    threshold: Threshold | None = None
    tried: tuple[float, float] | None = None  # The lowest and highest level played.
    ranks: tuple[int, int] | None = None  # The best and the worst place that the resolved pairs allow.


@dataclass(frozen=True)
class Pair:
    """Player `a` less player `b`."""

    a: str
    b: str
    on: Literal["score", "threshold"]  # What `diff` and `p` are of.
    diff: Estimate
    p: float | None
    method: str
    n: int  # Shared items.
    only_a: int
    only_b: int
    wins: int  # Items on which `a` has the larger value.
    losses: int
    ties: int
    plain_t: Estimate | None = None  # Beside the padded interval of graded scores.
    plain_t_p: float | None = None
    threshold_diff: Estimate | None = None
    p_holm: float | None = None
    resolved: bool = False

    def flipped(self) -> "Pair":
        return replace(
            self,
            a=self.b,
            b=self.a,
            diff=_negated(self.diff),
            only_a=self.only_b,
            only_b=self.only_a,
            wins=self.losses,
            losses=self.wins,
            plain_t=self.plain_t and _negated(self.plain_t),
            threshold_diff=self.threshold_diff and _negated(self.threshold_diff),
        )

    def led(self, *, lower_is_better: bool = False) -> "Pair":
        """The same pair with the better player first. Of thresholds, only one end may be known."""
        known = (part for part in (self.diff.value, self.diff.low, self.diff.high) if part is not None)
        return self if (next(known, 0) >= 0) != lower_is_better else self.flipped()


def _negated(estimate: Estimate) -> Estimate:
    return Estimate(*(None if x is None else 0 - x for x in (estimate.value, estimate.high, estimate.low)))


@dataclass(frozen=True)
class Group:
    name: str
    items: int
    players: Sequence[Standing]
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Reversal:
    """A player who scores higher on the group that most players score lower on."""

    player: str
    higher: str
    lower: str
    resolved: bool  # Whether the two intervals are apart.


@dataclass(frozen=True)
class Breakdown:
    column: str
    groups: Sequence[Group]
    order: Sequence[str]  # By the players' average, highest first.
    reversals: Sequence[Reversal]  # The plainest of each player who has any.


@dataclass(frozen=True)
class Saturation:
    """Of the items that every player has. The counts are None where scores have no full marks."""

    items: int
    solved_by_all: int | None
    solved_by_none: int | None
    informative: int  # Those on which the players' scores are not all the same.


@dataclass(frozen=True)
class Discrimination:
    item: str
    mean: float
    correlation: float | None  # With the players' means on the other items.
    backward: bool  # Whether that is negative beyond chance, as when an answer key is wrong.


@dataclass(frozen=True)
class LengthEffect:
    """The correlation of score with reply length."""

    between_players: float | None  # On the same item.
    between_items: float | None  # For the same player.
    warning: bool


@dataclass(frozen=True)
class Health:
    saturation: Saturation
    resolution: float | None  # The least difference that a typical pair would show four times in five.
    discriminating: Sequence[Discrimination]  # The informative items, the best first.
    added: Mapping[str, Sequence[str]]  # The items that are informative only with this player.
    length: LengthEffect | None


@dataclass(frozen=True)
class Route:
    name: str
    score: Estimate
    cost: Estimate | None  # For one item.
    strong_share: float


@dataclass(frozen=True)
class Routing:
    cheap: str
    strong: str
    column: str
    cost_column: str | None
    tolerance: float
    items: int
    policy: Mapping[str, str]  # Each group's player, chosen on all the items.
    routes: Sequence[Route]
    loss: Estimate  # The routed score less the strong player's.


@dataclass(frozen=True)
class Comparison:
    """One family's."""

    scores: ScoreMatrix
    on: Literal["score", "threshold"]
    players: Sequence[Standing]
    ranking: Sequence[int]  # Places in `players`, the best first.
    pairs: Sequence[Pair]
    breakdowns: Sequence[Breakdown]
    health: Health
    routing: Routing | None
    notes: Sequence[str]

    @cached_property
    def ranked(self) -> list[Standing]:
        return [self.players[place] for place in self.ranking]

    @cached_property
    def ranked_pairs(self) -> dict[tuple[int, int], Pair]:
        """Each pair with the better ranked player first, under the two players' places in the ranking."""
        places = {standing.player: place for place, standing in enumerate(self.ranked)}
        turned = (pair if places[pair.a] < places[pair.b] else pair.flipped() for pair in self.pairs)
        return dict(sorted(((places[pair.a], places[pair.b]), pair) for pair in turned))
