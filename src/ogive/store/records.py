"""What the store gives back, beyond the records of `core`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from ogive.core.cases import Dial, Item
from ogive.core.family import Design
from ogive.core.moves import Json, Move, Usage
from ogive.core.row_meta import Meta
from ogive.core.study_records import Call, Condition, Receipt, Slot
from ogive.core.transcripts import Outcome, Transcript


@dataclass(frozen=True)
class StoredSlot:
    """A trial's place in its schedule."""

    id: int
    draw: str  # The key that its case is stored under.
    slot: Slot
    item: str | None  # Its name in the family's catalogue.
    outcome: Outcome | None  # None while it is open.
    labelled: bool
    too_long: bool  # Whether the server refused its prompt.
    score: float | None = None


@dataclass(frozen=True)
class OpenTrial:
    id: int
    condition: str
    level: float
    started: str
    turn: int | None  # That of its latest call, from 0.


@dataclass(frozen=True)
class FailedCall:
    player: str
    trial: int | None  # None for a preflight's.
    sent: str
    fault: str


@dataclass(frozen=True)
class StoredPlan:
    """What the latest run asked of a condition."""

    settings: Json
    tariff: Json | None
    version: str  # Of ogive.
    row_name: str | None = None  # What that run's notices call the row, if more than its player.
    grid: Sequence[tuple[str, str]] | None = None  # Each axis of its grid, and the name of its value there.
    meta: Meta | None = None


@dataclass(frozen=True)
class RowState:
    """What a run saw of a row that is no part of its condition."""

    condition: str
    player: Mapping[str, str] | None = None  # The hashes of a `PlayerState`.
    family_stamp: str = ""
    guess: float = 0.0


@dataclass(frozen=True)
class Listing:
    """A family's listed cases as a run found them. The latest holds for every row that shares those cases."""

    cases_id: str
    items: Sequence[Item]
    # What may change with the list, or with where it is kept, and is no part of a condition's id.
    family_name: str
    options: Json
    dial: Dial
    design: Design

    @classmethod
    def of(cls, condition: Condition, items: Sequence[Item]) -> "Listing":
        described = condition.family_name, condition.options, condition.dial, condition.design
        return cls(condition.cases_id, items, *described)

    def updated(self, condition: Condition) -> Condition:
        return replace(
            condition, family_name=self.family_name, options=self.options, dial=self.dial, design=self.design
        )


@dataclass(frozen=True)
class Attempt:
    call: Call
    receipt: Receipt | None  # None if the run died first.


@dataclass(frozen=True)
class Digest:
    """A transcript's totals, stored with its ending so that a card need not read any text."""

    usage: Usage
    turns: int
    tool_calls: int
    reply_chars: int
    models: Sequence[str]
    upstreams: Sequence[str]
    anomalies: Sequence[str]

    @classmethod
    def of(cls, transcript: Transcript) -> "Digest":
        moves: list[Move] = [turn.move for turn in transcript.turns]
        return cls(
            usage=total_usage([move.usage for move in moves]),
            turns=len(moves),
            tool_calls=sum(len(move.calls) for move in moves),
            reply_chars=len(transcript.reply),
            models=_distinct(move.model for move in moves),
            upstreams=_distinct(move.upstream for move in moves),
            anomalies=_distinct(anomaly for move in moves for anomaly in move.anomalies),
        )


def total_usage(usages: Sequence[Usage]) -> Usage:
    """Each count summed, or unknown if any part of it is."""
    totals = {}
    for field in fields(Usage):
        parts = [getattr(usage, field.name) for usage in usages]
        totals[field.name] = sum(parts) if parts and None not in parts else None
    return Usage(**totals)


def _distinct(values: Iterable[str]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]


@dataclass(frozen=True)
class Unmeasured:
    """A warning that holds until its row has a score at `level` or above."""

    condition: str
    level: float
    text: str
