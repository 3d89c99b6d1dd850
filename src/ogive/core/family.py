"""The protocol of a kind of task."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any, ClassVar, Literal, Protocol, TypeAlias

from pydantic import BaseModel, ConfigDict

from ogive.core.cases import Brief, Case, Dial, Draw, Item
from ogive.core.findings import Difference, Estimate, Findings, Section, Threshold
from ogive.core.moves import Json, Move, Observation
from ogive.core.text_moves import read_text_move, typing_help
from ogive.core.transcripts import Ending, Outcome, Step, Transcript, Trial, Turn, Verdict

ScheduleName: TypeAlias = Literal["adaptive", "sweep", "staircase"]
# How a row's cases were chosen: by a schedule, or by an item bank.
RowSchedule: TypeAlias = Literal["adaptive", "sweep", "staircase", "bank"]

Script: TypeAlias = Generator[Move, Observation, None]
"""A scripted play: `observation = yield move`. Once it returns, the player makes empty moves."""


class Strength(StrEnum):
    WEAK = "weak"
    MEDIUM = "medium"
    STRONG = "strong"


@dataclass(frozen=True)
class Control:
    """A scripted play that the grader must pass, or must fail. Unlike a baseline, it may use the key."""

    name: str
    expected: Outcome
    script: Callable[[], Script]
    # A further demand on the verdict: what is wrong with it, or None.
    objection: Callable[[Verdict], str | None] | None = None
    repeats: int = 1  # How often an audit plays it, where a verdict might vary.
    any_failure: bool = False  # Whether every kind of failure will do, and not only the one expected.

    def expected_given(self, outcome: Outcome) -> Outcome:
        return outcome if self.any_failure and outcome.failed else self.expected


@dataclass(frozen=True)
class Design:
    """How a family is measured unless the user says otherwise."""

    schedule: ScheduleName = "adaptive"
    trials: int = 60
    levels: tuple[float, ...] | None = None  # A sweep cycles through these; by default ten across the dial.
    start: float | None = None  # A staircase's first level; by default the middle.
    curve: bool = True  # Whether a threshold on this dial means anything.
    guess: float = 0.0  # The pass rate that guessing earns.
    dealt: bool = False  # Whether `Draw.index` counts trials at all levels, not at its own level.
    shuffled: bool = False  # Whether listed cases are played in an order drawn from the seed.
    multi_turn: bool = False
    minutes: float | None = None
    episode_tokens: int = 2_000_000  # A model's allowance for one multi-turn episode.
    sandboxed: bool = False
    cluster: str | None = None  # The tag whose trials are not independent of each other.
    harder: str = ""  # What to run next when a player never broke.
    easier: str = ""  # What to run next when a player never passed.


@dataclass(frozen=True)
class Host:
    """What the machine lends a family."""

    sandbox: str | None = None  # The back end that the user named, if any.
    # Asks one of the family's `consultants` a question, under the spend cap. Raises Fault.
    consult: Callable[[str, str], Awaitable[Move]] | None = None


class World(Protocol):
    """One episode's rules and hidden state. It raises Fault when the harness fails."""

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        """Carry out a complete move. Whatever a player sends gets an answer, never an exception."""

    async def collect(self) -> Json:
        """What the player left behind, once the episode is over."""


class Options(BaseModel):
    """A family's options, as in `-f name:option=value`. Give each field a description."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Played:
    """One player's scored trials on a family."""

    player: str
    schedule: RowSchedule
    trials: Sequence[Trial]
    threshold: Threshold | None = None  # Given to `measure`, where the family has a curve.
    listed: int | None = None  # How many cases it could have been given, where the family lists them.
    estimated_score: Estimate | None = None  # On all of those, where a bank chose among them.


class Family(ABC):
    """A versioned kind of task. Building one is cheap and touches no file, server or sandbox.

    The defaults describe a single-turn task: a prompt, a reply, and a verdict.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    version: ClassVar[int] = 1  # Raise it when a prompt, the rules or the generator changes.
    grader_version: ClassVar[int] = 1  # Raise it when a stored transcript could get another verdict.
    Options: ClassVar[type[Options]] = Options
    # Released versions, kept so that the studies which began with them can be regraded and resumed.
    earlier_versions: ClassVar[tuple[type["Family"], ...]] = ()

    dial: Dial
    design: Design = Design()
    knows_solutions = True  # If not, an audit does without a control that passes.
    consultants: tuple[str, ...] = ()  # Models that `examine` asks, named as players are.

    def __init__(self, options: Any) -> None:
        self.options = options

    @property
    def seed_version(self) -> int:
        """The version that seeds are made from. A version that only presents its cases anew may keep it."""
        return self.version

    async def prepare(self, host: Host) -> Json:
        """Get ready to generate and play, or raise UsageError. What it returns joins the condition."""
        return {}

    async def prepare_dry_run(self, host: Host) -> Json:
        """Like `prepare`, but it may leave out a slow set-up, since only cases' briefs will be read."""
        return await self.prepare(host)

    def catalogue(self) -> Sequence[Item] | None:
        """After `prepare`: every case, if they are listed and not drawn."""
        return None

    @abstractmethod
    def generate(self, draw: Draw) -> Case:
        """The same case for the same draw, on every machine. It may run in a thread."""

    def stamped_functions(self) -> Sequence[Callable[..., object]]:
        """A plugin's code that stored trials rest on. After an edit of it, a resume checks them all."""
        return [self.generate]

    async def replay_difference(self, case: Case, turns: Sequence[Turn]) -> str:
        """How a plugin's rules now answer stored turns differently, as words to follow "it now"."""
        return ""

    def describe_limits(self, seconds: float | None, tokens: int | None) -> str:
        """A last paragraph for the prompt, on an episode's limits. None is no limit.

        It cannot be part of a case, which rows with different limits share.
        """
        return ""

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        return _one_reply()

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        """Run what was submitted, after the world has closed. The result joins the evidence."""
        return {}

    @abstractmethod
    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        """A pure judgement, which needs no `prepare`.

        It is not asked about faults. After a truncation or a refusal only its measures are kept.
        """

    def controls(self, case: Case) -> Sequence[Control]:
        return ()

    def objections(self, case: Case, verdicts: Mapping[str, Sequence[Verdict]]) -> Sequence[str]:
        """What an audit should hold against a case, given the verdicts of each control's plays."""
        return ()

    async def play_objections(self, case: Case, draw: Draw) -> Sequence[str]:
        """What an audit should hold against a case, from plays of the family's own."""
        return ()

    def catalogue_objections(self) -> Sequence[str]:
        """After `prepare`: what an audit should hold against the listed cases as a whole."""
        return ()

    def record_audit(self, case: Case, sound: bool) -> None:
        """Told each audit's result, for `needs_audit` and `require_admission` to go by."""
        return

    def needs_audit(self, item: Item) -> bool:
        """After `prepare`: whether a listed case has yet to pass an audit. A study then runs one first."""
        return False

    async def require_admission(self, host: Host) -> None:
        """Asked by a study before `prepare`. Raise UsageError if a case must pass an audit first."""
        return

    @property
    def has_baselines(self) -> bool:
        return type(self).baseline is not Family.baseline

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """An algorithm of bounded effort, which sees only what a model sees."""
        raise NotImplementedError

    def read_typed(self, brief: Brief, text: str) -> Move:
        """The move that a person, or a learner with no tool calls, means by some text."""
        return read_text_move(brief, text)

    def typing_help(self, brief: Brief) -> str:
        """How to write what `read_typed` reads, where the prompt does not say."""
        return typing_help(brief)

    def measure(self, played: Played) -> Findings:
        return Findings()

    def section(self, players: Sequence[Played]) -> Section:
        return Section()

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        """Pairs, in the players' order, in a measure of its own. With none, scores or thresholds decide.

        The trials may have been read back from an export, which keeps only scalar tags and measures.
        """
        return ()


def draw_for(family: Family, secret: str, level: float, index: int) -> Draw:
    return Draw.of(secret, family.name, family.seed_version, level, index)


class _OneReply:
    async def act(self, move: Move, seconds_left: float | None) -> Step:
        return Step(ending=Ending.FINISHED)

    async def collect(self) -> Mapping[str, Any]:
        return {}


@asynccontextmanager
async def _one_reply() -> AsyncIterator[World]:
    yield _OneReply()


def say(text: str) -> Script:
    """The script of a single reply."""
    yield Move(text)
