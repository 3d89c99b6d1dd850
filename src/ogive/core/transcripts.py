"""What happened in an episode, and what it was worth."""

from dataclasses import dataclass, field
from enum import StrEnum

from ogive.core.cases import Brief
from ogive.core.moves import Json, Move, Observation, Usage

TOO_LONG = "prompt_too_long"  # The measure that marks a trial whose prompt the server would not take.
WILL_RECUR = "fault_will_recur"  # The evidence that marks a fault which another play would meet too.
STATED_LIMITS = "stated_limits"  # The evidence that holds what the prompt said of the episode's limits.
TYPING_HELP = "typing_help"  # The evidence that holds what a function was told of typing its calls.
CHECKPOINT = "checkpoint"  # The fact that describes a world's state after a turn, to check a replay by.


class Outcome(StrEnum):
    PASS = "pass"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    EXHAUSTED = "exhausted"
    TRUNCATED = "truncated"
    FAULT = "fault"
    INVALID = "invalid"

    @property
    def scored(self) -> bool:
        """Whether a trial with this outcome counts, as a success or as a failure."""
        return self not in (Outcome.FAULT, Outcome.INVALID)

    @property
    def failed(self) -> bool:
        return self.scored and self is not Outcome.PASS


class Ending(StrEnum):
    """Why an episode stopped."""

    FINISHED = "finished"  # By the family's rules: an answer, a submission, or no further action.
    OUT_OF_ACTIONS = "out-of-actions"
    OUT_OF_TIME = "out-of-time"
    OUT_OF_TOKENS = "out-of-tokens"
    OUT_OF_CONTEXT = "out-of-context"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    FAULT = "fault"
    PROMPT_TOO_LONG = "prompt-too-long"  # For the server, before the player had said anything.
    INVALID = "invalid"  # The world was not what the case says, as when a live server's data changed.

    @property
    def scored(self) -> bool:
        return self not in (Ending.FAULT, Ending.PROMPT_TOO_LONG, Ending.INVALID)

    @property
    def exhausted(self) -> bool:
        return self.startswith("out-of-")


@dataclass(frozen=True)
class Step:
    """A world's answer to one move."""

    observation: Observation = field(default_factory=Observation)
    facts: Json = field(default_factory=dict)  # Recorded for the grader, and hidden from the player.
    ending: Ending | None = None


@dataclass(frozen=True)
class Turn:
    move: Move
    observation: Observation = field(default=Observation())
    facts: Json = field(default_factory=dict)
    at: float = 0.0  # Seconds on the episode's clock when the turn was over.


@dataclass(frozen=True)
class Transcript:
    """A finished episode. A last move that was cut off, refused or late has no observation or facts."""

    turns: tuple[Turn, ...]
    ending: Ending
    why: str = ""  # Detail of an unusual ending.
    seconds: float = 0.0
    time_limit: float | None = None  # Seconds.
    evidence: Json = field(default_factory=dict)  # What the player left behind, and what running it gave.

    @property
    def reply(self) -> str:
        """The visible text of the last move."""
        return self.turns[-1].move.text if self.turns else ""

    def as_shown(self, brief: Brief) -> Brief:
        """Its case's brief, as the player saw it."""
        return brief.followed_by(self.evidence.get(STATED_LIMITS, ""))

    @property
    def fault_will_recur(self) -> bool:
        return self.ending is Ending.FAULT and WILL_RECUR in self.evidence


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    score: float | None  # From 0 to 1, and None where the outcome has no score.
    reason: str = ""
    measures: Json = field(default_factory=dict)  # The family's own. Scalars become export columns.

    @classmethod
    def of(cls, passed: bool, reason: str = "") -> "Verdict":
        """A verdict on an answer that is simply right or wrong."""
        return cls(Outcome.PASS if passed else Outcome.WRONG, float(passed), reason)


@dataclass(frozen=True)
class Trial:
    """A graded episode without its text: what analysis works from."""

    id: int
    case: str  # Equal for two trials exactly when they played the same case.
    level: float
    repeat: int
    outcome: Outcome
    score: float | None
    reason: str = ""
    measures: Json = field(default_factory=dict)
    tags: Json = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    cost_usd: float | None = None
    seconds: float = 0.0
    turns: int = 0
    tool_calls: int = 0
    reply_chars: int = 0
    lost_turns: int = 0  # Those at which a call for a move failed or was dropped, and had to be made again.
    lost_seconds: float | None = None  # The longest that such a call had run.
    # Equal for trials whose cases have the same brief and world, which are repeats of one item.
    content: str = ""
    longest_reply_tokens: int | None = None  # The most output tokens of one call, which is what a cap limits.

    def __post_init__(self) -> None:
        if not self.content:  # As in an Inspect log of the first release.
            object.__setattr__(self, "content", self.case)

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def too_long(self) -> bool:
        return self.outcome is Outcome.FAULT and TOO_LONG in self.measures
