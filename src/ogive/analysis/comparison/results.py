"""A comparison as data: the means, differences and tests that its reports lay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.caveats import Caveat
from ogive.core.findings import ComparedOn, Estimate, Threshold, negated
from ogive.stats.paired import significant


@dataclass(frozen=True)
class PlayerResult:
    player: str
    n: int  # Items with a score.
    unshared: int  # Those of them that some other player lacks.
    mean: Estimate | None  # None under an adaptive schedule, where everyone scores about half.
    failures: int = 0  # Items short of full marks, where scores have them.
    unanswered: int = 0  # Those of them on which its reply was cut off or could not be parsed.
    threshold: Threshold | None = None
    tried: tuple[float, float] | None = None  # The lowest and highest level played.
    ranks: tuple[int, int] | None = None  # The best and the worst place that the resolved pairs allow.


@dataclass(frozen=True)
class Pair:
    """Player `a` minus player `b`."""

    a: str
    b: str
    on: ComparedOn  # What `diff` and `p` are of.
    diff: Estimate
    p: float | None
    method: str
    n: int  # Shared items.
    only_a: int
    only_b: int
    wins: int  # Items on which `a` has the larger value.
    losses: int
    ties: int
    unanswered_wins: int  # Those wins on which `b`'s reply was cut off or could not be parsed.
    unanswered_losses: int  # Those losses on which `a`'s was.
    measure: str  # The name of what `diff` is of.
    share: bool  # Whether that runs from 0 to full marks of 1.
    lower_is_better: bool
    score_diff: Estimate  # On the shared items, whatever `diff` is of.
    bonett_price: Estimate | None = None  # Beside the exact interval of passes and failures.
    plain_t: Estimate | None = None  # Beside the padded interval of graded scores.
    plain_t_p: float | None = None
    threshold_diff: Estimate | None = None
    p_holm: float | None = None
    resolved: bool = False

    @property
    def significant(self) -> bool:
        """Whether `p` is significant before Holm's correction."""
        return significant(self.p)

    @property
    def lost_to_correction(self) -> bool:
        return self.significant and not self.resolved

    @property
    def is_effort(self) -> bool:
        """Whether it is of time or cost that a family compares beside skill, and so decides no ranking."""
        return self.on == "measure" and self.lower_is_better

    def flipped(self) -> "Pair":
        return replace(
            self,
            a=self.b,
            b=self.a,
            diff=negated(self.diff),
            only_a=self.only_b,
            only_b=self.only_a,
            wins=self.losses,
            losses=self.wins,
            unanswered_wins=self.unanswered_losses,
            unanswered_losses=self.unanswered_wins,
            score_diff=negated(self.score_diff),
            bonett_price=self.bonett_price and negated(self.bonett_price),
            plain_t=self.plain_t and negated(self.plain_t),
            threshold_diff=self.threshold_diff and negated(self.threshold_diff),
        )

    def higher_first(self) -> "Pair":
        """The same pair with the higher player first. Of thresholds, only one end may be known."""
        known = (part for part in (self.diff.value, self.diff.low, self.diff.high) if part is not None)
        return self if next(known, 0) >= 0 else self.flipped()

    def better_first(self) -> "Pair":
        return self.higher_first().flipped() if self.lower_is_better else self.higher_first()


class RankedPair(NamedTuple):
    """A pair with the better ranked player first, after the two players' places in the ranking."""

    first: int
    second: int
    pair: Pair


@dataclass(frozen=True)
class UnansweredLosses:
    """A player most of whose losses are replies that were cut off or could not be parsed."""

    player: str
    rival: str | None  # Whom it lost those items to, or None where they are all its failures.
    unanswered: int
    losses: int


@dataclass(frozen=True)
class Group:
    name: str
    items: int
    players: Sequence[PlayerResult]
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
    reversals: Sequence[Reversal]  # The clearest of each player who has any.


@dataclass(frozen=True)
class Saturation:
    """Counts of the items that every player has. None where scores have no full marks."""

    items: int
    solved_by_all: int | None
    solved_by_none: int | None
    informative: int  # Those on which the players' scores are not all the same.


def total_saturation(parts: Sequence[Saturation]) -> dict[str, int | None]:
    counts = {name: [getattr(part, name) for part in parts] for name in vars(parts[0])}
    return {name: None if None in values else sum(values) for name, values in counts.items()}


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
class ItemQuality:
    saturation: Saturation
    resolution: float | None  # The smallest difference that a typical pair would show four times in five.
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
    loss: Estimate  # The routed score minus the strong player's.


@dataclass(frozen=True)
class Comparison:
    """The comparison of the players on one family."""

    scores: ScoreMatrix
    on: Literal["score", "threshold"]  # What the players are ranked by.
    log: bool  # Whether it compares thresholds on a logarithmic dial.
    players: Sequence[PlayerResult]
    ranking: Sequence[int]  # Places in `players`, the best first.
    pairs: Sequence[Pair]  # A family's own measures may give two players several.
    unanswered: Sequence[UnansweredLosses]
    breakdowns: Sequence[Breakdown]
    quality: ItemQuality
    routing: Routing | None
    caveats: Sequence[Caveat]

    @cached_property
    def ranked(self) -> list[PlayerResult]:
        return [self.players[place] for place in self.ranking]

    @cached_property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(pair.measure for pair in self.pairs))

    @cached_property
    def ranked_pairs(self) -> list[RankedPair]:
        places = {result.player: place for place, result in enumerate(self.ranked)}
        turned = (pair if places[pair.a] < places[pair.b] else pair.flipped() for pair in self.pairs)
        found = (RankedPair(places[pair.a], places[pair.b], pair) for pair in turned)
        return sorted(found, key=lambda each: (self.measures.index(each.pair.measure), each[:2]))
