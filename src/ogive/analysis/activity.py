"""What a run is doing now: the trials in flight, the latest to end, and the latest faults."""

from collections.abc import Sequence
from dataclasses import dataclass

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.core.transcripts import Outcome, Trial
from ogive.store.reader import StoreReader
from ogive.store.records import FailedCall, OpenTrial

MAX_SHOWN = 5
_MAX_FAULTS = 3


@dataclass(frozen=True)
class Activity:
    scored: int
    faults: int  # Trials that ended in one.
    open_trials: Sequence[tuple[Row, OpenTrial]]  # Of the latest run, the oldest first.
    latest: Sequence[tuple[Row, Trial]]  # The last to end comes first.
    failed_calls: Sequence[FailedCall]  # Likewise.


def activity_of(card: CardData, store: StoreReader) -> Activity:
    """`card` is of that store alone."""
    rows = {row.source.id: row for row in card.rows}
    latest = [store.trial(number) for number in store.latest_ended(MAX_SHOWN)]
    return Activity(
        scored=sum(row.trials for row in card.rows),
        faults=sum(row.outcomes[Outcome.FAULT] for row in card.rows),
        open_trials=[(rows[each.condition], each) for each in store.open_trials()],
        latest=[(rows[condition], trial) for condition, trial in latest],
        failed_calls=store.latest_failed_calls(_MAX_FAULTS),
    )
