"""The interface of a player, and the records that pass through it."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from random import Random
from typing import Literal, Protocol, Self, TypeAlias

from ogive.core.cases import Brief
from ogive.core.caveats import Caveat
from ogive.core.family import Script, Strength, World
from ogive.core.moves import Json, Move, Usage
from ogive.core.text import row_name
from ogive.core.transcripts import Turn

PlayerKind: TypeAlias = Literal["model", "baseline", "agent", "function", "person", "outside", "imported"]


@dataclass(frozen=True)
class Reply:
    move: Move
    raw: str = ""  # What the server sent, or a stream's events merged into one object.
    cost_usd: float | None = None  # Only where the player states it.


@dataclass(frozen=True)
class Request:
    """One paid call, not yet sent."""

    send: Callable[[], Awaitable[Reply]]  # One attempt, with no retries. Raises Fault.
    max_input_tokens: int  # Bounds that hold for certain: the spend cap rests on them.
    max_output_tokens: int


class Tariff(Protocol):
    """What a model's tokens cost, in dollars."""

    def cost(self, usage: Usage) -> float | None:
        """None where the usage is unknown."""

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call within these counts can cost, whatever the cache does."""

    def describe(self) -> Json:
        """The `input` and `output` prices per million tokens, any others, and their `source`."""


PaidCall: TypeAlias = Callable[[Request], Awaitable[Move]]
"""The one way to make a paid call: it reserves the cost, sends, stores and retries. Raises Fault."""


@dataclass(frozen=True)
class View:
    """The visible history. Its turns hold no facts."""

    turns: Sequence[Turn]
    seconds_left: float | None = None


Mover: TypeAlias = Callable[[View], Awaitable[Move]]


@dataclass(frozen=True)
class PlayerContext:
    """What a player is given for one episode."""

    trial: int
    brief: Brief
    call: PaidCall
    random: Random
    multi_turn: bool
    baseline: Callable[[Strength, Brief, Random], Script]
    read_typed: Callable[[Brief, str], Move]
    world: World | None = None  # Only for a player that works from inside the world's sandbox.
    typing_help: str = ""  # For a player that writes its tool calls as text.


@dataclass(frozen=True)
class Check:
    """The result of one test of a machine or an endpoint."""

    name: str
    status: Literal["ok", "warning", "failed"]
    finding: str | Caveat  # A caveat unless the status is ok.

    @classmethod
    def warning(cls, name: str, sentence: str, cure: str = "") -> Self:
        return cls(name, "warning", Caveat(name, sentence, cure))

    @classmethod
    def failed(cls, name: str, sentence: str, cure: str = "") -> Self:
        return cls(name, "failed", Caveat(name, sentence, cure))

    @property
    def detail(self) -> str:
        return self.finding.text if isinstance(self.finding, Caveat) else self.finding


@dataclass(frozen=True)
class PlayerState:
    """What is no part of a function's condition, and might yet make it another player."""

    hashes: Mapping[str, str]  # By the name that its code uses.
    unreadable: Sequence[str] = ()  # The names whose hashes hold in this process alone.
    in_condition: bool = False  # Whether its condition shows all this anyway.


class Player(ABC):
    """Whatever makes moves. Building one checks its settings and its key, and calls nothing."""

    name: str  # Its label, if it has one.
    played_by: str | None = None  # The name that a label has replaced.
    kind: PlayerKind
    max_tokens: int | None = None
    tariff: Tariff | None = None  # None where the price is unknown, or nothing is paid for.
    paid: bool = False  # Whether it calls a model.
    resumable: bool = True  # Whether it can take over an episode from the visible history alone.
    state: PlayerState | None = None
    qualifiers: Mapping[str, str] = {}  # What tells it from its namesakes in a run, by setting.

    @property
    def row_name(self) -> str:
        """What messages call it."""
        return row_name(self.name, self.qualifiers)

    def condition(self) -> Json:
        """Every setting that could change its moves. Never a key."""
        return {}

    def identity(self) -> Json:
        """Its condition, with its own name where a label has replaced that."""
        if self.played_by is None:
            return self.condition()
        return {"played_by": self.played_by, **self.condition()}

    async def preflight(self, call: PaidCall, *, tools: bool) -> Sequence[Check]:
        """A few tiny calls that show whether measuring would be sound."""
        return ()

    def learnt(self) -> Json:
        """What preflight found out, for copies of this player on other machines to `learn`."""
        return {}

    def learn(self, lessons: Json) -> None:  # noqa: B027
        """Play as if this copy had been through that preflight."""

    @abstractmethod
    def join(self, context: PlayerContext) -> AbstractAsyncContextManager[Mover]: ...

    async def close(self) -> None:  # noqa: B027
        """Release connections."""
