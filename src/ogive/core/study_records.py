"""The records of a study: under what conditions trials were played, and what was paid for them."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ogive.core.cases import Dial
from ogive.core.caveats import Caveat
from ogive.core.family import Design, RowSchedule
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json, Move, Usage
from ogive.core.player import PlayerKind

Purpose: TypeAlias = Literal["move", "preflight", "consult"]


@dataclass(frozen=True)
class Condition:
    """One row of a card. Trials pool only within a condition."""

    player: str  # Its label, if it has one.
    kind: PlayerKind
    player_settings: Json
    max_tokens: int | None
    family: str  # With its options, as a user would type it.
    family_name: str  # What the registry loads it by.
    family_version: int
    options: Json
    facts: Json  # From the family's `prepare`, such as the sandbox image.
    schedule: RowSchedule
    levels: tuple[float, ...] | None  # Only where the user chose them.
    minutes: float | None
    episode_tokens: int | None
    # Kept so that a study can be read where its family is not installed.
    dial: Dial
    design: Design

    def distinctions(self) -> Json:
        """All that sets this condition apart from others of the same player and family."""
        own = {
            "max_tokens": self.max_tokens,
            "version": self.family_version,
            "schedule": self.schedule,
            "levels": self.levels and [float(level) for level in self.levels],
            "minutes": self.minutes and float(self.minutes),
            "episode_tokens": self.episode_tokens,
        }
        # Leaving out what is unset lets a later release add a setting without orphaning old trials.
        merged = {**self.facts, **self.player_settings, **own}
        return {name: value for name, value in merged.items() if value is not None}

    @property
    def played_by(self) -> str:
        """The player's own name, whatever its label."""
        return str(self.player_settings.get("played_by", self.player))

    @property
    def cases_id(self) -> str:
        """Equal for the rows of a study that share their cases."""
        return fingerprint([self.family, self.family_version, self.facts])

    @property
    def id(self) -> str:
        return fingerprint([self.player, self.family, self.distinctions()])


class Slot(NamedTuple):
    """A place in a schedule. It is filled by one scored trial, after any number of unscored ones."""

    level: float
    number: int  # The `Draw.index` of its case.
    repeat: int = 0


@dataclass(frozen=True)
class Call:
    """One attempt at a paid call, stored before it is sent."""

    player: str
    purpose: Purpose
    trial: int | None
    turn: int
    max_input_tokens: int
    max_output_tokens: int
    worst_usd: float | None
    row_name: str = field(default="", compare=False)  # For messages. It is not stored.

    @property
    def billable(self) -> bool:
        """False for a function's or an outside player's reply, which ogive records and does not pay for."""
        return self.max_input_tokens + self.max_output_tokens > 0


@dataclass(frozen=True)
class Receipt:
    """How an attempt ended: with a move, or with a fault."""

    move: Move | None = None
    fault: str = ""
    raw: str = ""
    usage: Usage = field(default_factory=Usage)
    cost_usd: float | None = None
    seconds: float | None = None  # How long a failed attempt had run.


@dataclass(frozen=True)
class Notice:
    """A caveat about a player, outside any trial. Once stored, its code is "stopped" or "warning"."""

    player: str
    caveat: Caveat

    @property
    def stopped(self) -> bool:
        return self.caveat.code == "stopped"

    def as_json(self) -> Json:
        kind = "stopped" if self.stopped else "warning"
        return {"player": self.player, "kind": kind, "text": self.caveat.text}


@dataclass(frozen=True)
class Spending:
    """What some calls cost."""

    cost_usd: float | None = 0.0  # None when a reply's price or usage is unknown.
    at_most_usd: float | None = 0.0  # With the worst case for each call whose usage never arrived.
    calls: int = 0
    failed_calls: int = 0
