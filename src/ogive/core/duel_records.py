"""The records of a duel: its terms, the cases that were dealt, and what each pair of results shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ogive.core.study_records import Slot

DuelVerdict: TypeAlias = Literal["better", "worse", "equivalent"]
# How the cases are found: at random, near the thresholds, or by a bank.
DuelOrder: TypeAlias = Literal["random", "dial", "bank"]

IN_A_DUEL = "duel"  # The fact that marks a row whose questions a bank chose for a pair of players.


@dataclass(frozen=True)
class DuelTerms:
    """What a run asked of the duel on one family."""

    id: str
    new: str  # The ids of the two conditions.
    old: str
    old_player: str
    stored_old: bool  # Whether the old results come from another study.
    order: DuelOrder
    margin: float | None
    families: int  # How many duels share the error rate.
    max_pairs: int
    available: int | None = None  # The pairs that exist, unless there is no end to them.
    largest_deal: int = 1
    left_out: int = 0  # The listed cases that the stored study never played.

    @property
    def played(self) -> tuple[str, ...]:
        """The conditions that are rows of this study."""
        return (self.new,) if self.stored_old else (self.new, self.old)


@dataclass(frozen=True)
class SlotResult:
    """How a slot's trials have ended. With no score, every one was a fault or invalid."""

    score: float | None
    too_long: bool = False  # Whether the server refused the prompt.


PairedResults: TypeAlias = Sequence[tuple[SlotResult, SlotResult]]  # New and old, on each slot of a deal.


@dataclass(frozen=True)
class Deal:
    """Slots that both sides play, and that count as one observation: a case's repeats, or a cluster."""

    slots: tuple[Slot, ...]  # None are left once its cases have been edited or removed.
    weight: float = 1.0  # Its number of cases, over that of the largest cluster.
    rank: int | None = None  # Its place in a random order of the whole set, where a bank chooses.
    stored_old: tuple[SlotResult, ...] | None = None  # Copied, so that the study can be read alone.
    unlike_bank: bool = False  # Whether a side had been seen to answer unlike the bank's players.


@dataclass(frozen=True)
class DuelPlan:
    terms: DuelTerms
    listed: Sequence[Deal] | None  # All that can be dealt, unless cases are drawn without end.
    in_given_order: bool = False


@dataclass(frozen=True)
class ScoreGap:
    """New minus old on one deal. The ends differ where a missing score could have been anything."""

    low: float
    high: float
    weight: float = 1.0
    pairs: int = 1  # Those with both scores.
    rank: int | None = None
    unlike_bank: bool = False


@dataclass(frozen=True)
class StoredDuel:
    terms: DuelTerms
    run: int  # The latest that asked for it.
    deals: Sequence[Deal]
    gaps: Sequence[ScoreGap]  # Of the deals before the first that still awaits a result.

    @property
    def dealt(self) -> int:
        return sum(len(deal.slots) for deal in self.deals)


def paired_results(
    deal: Deal, new: Mapping[Slot, SlotResult], old: Mapping[Slot, SlotResult]
) -> PairedResults | None:
    """Both sides' results on each of a deal's slots, or None while one is awaited."""
    if deal.stored_old is not None:
        old = dict(zip(deal.slots, deal.stored_old, strict=True))
    if not all(slot in new and slot in old for slot in deal.slots):
        return None
    return [(new[slot], old[slot]) for slot in deal.slots]


def gaps_so_far(
    deals: Sequence[Deal], new: Mapping[Slot, SlotResult], old: Mapping[Slot, SlotResult]
) -> Iterator[ScoreGap]:
    """In the order dealt, up to the first that is awaited: quick answers must not count before slow ones."""
    for deal in deals:
        results = paired_results(deal, new, old)
        if results is None:
            return
        yield score_gap(deal, results)


def score_gap(deal: Deal, results: PairedResults) -> ScoreGap:
    # A prompt that is too long for both says nothing of either.
    kept = [(new, old) for new, old in results if not (new.too_long and old.too_long)]
    if not kept:
        return ScoreGap(0.0, 0.0, weight=0.0, pairs=0, rank=deal.rank, unlike_bank=deal.unlike_bank)
    low = sum(_lowest(new) - _highest(old) for new, old in kept) / len(kept)
    high = sum(_highest(new) - _lowest(old) for new, old in kept) / len(kept)
    pairs = sum(new.score is not None and old.score is not None for new, old in kept)
    return ScoreGap(low, high, deal.weight * len(kept) / len(results), pairs, deal.rank, deal.unlike_bank)


def _lowest(result: SlotResult) -> float:
    return 0.0 if result.score is None else result.score


def _highest(result: SlotResult) -> float:
    return 1.0 if result.score is None else result.score
