"""What a report may show of a bank: numbers alone, with no item's id and no player's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ogive.core.bank_file import BankRecord, Checkpoint

_BINS = 20


@dataclass(frozen=True)
class BankSummary:
    digest: str
    helps: bool
    items: int
    difficulties: Sequence[int]  # How many items lie in each of some equal steps from 0 to 1.
    scores: Sequence[float]  # Of its players, in rising order.
    validation: Sequence[Checkpoint]

    @classmethod
    def of(cls, record: BankRecord) -> Self:
        counts = [0] * _BINS
        for item in record.items:
            if item.difficulty is not None:
                counts[min(int(item.difficulty * _BINS), _BINS - 1)] += 1
        scores = sorted(player.score for player in record.players)
        return cls(record.digest, record.helps, len(record.items), counts, scores, record.validation)
