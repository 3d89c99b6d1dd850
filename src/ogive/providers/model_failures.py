"""The model's own failures that servers report as errors. They are scored, and never retried."""

from collections.abc import Sequence
from enum import StrEnum

from ogive.core.errors import Fault
from ogive.core.moves import Finish, Move, ToolCall

NOTICE_KEY = "notice"  # In a move's echo: what to tell the model about a reply that the server withheld.


class Reason(StrEnum):
    REFUSAL = "The request was refused under the provider's policy."
    BROKEN_CALL = "Your tool call could not be parsed, so nothing was run."
    REPETITION = "Your reply was stopped because it kept repeating itself, so nothing was run."


class ModelFailure(Fault):
    """Raised while a response is read, and turned into a move before it leaves the player."""

    def __init__(self, reason: Reason, fault: Fault) -> None:
        super().__init__(str(fault), free=fault.free, usage=fault.usage, raw=fault.raw)
        self.reason = reason

    def move(self, tools: Sequence[str]) -> Move:
        """It holds no answer. With tools it is a malformed call, so the family's rule for those applies."""
        if self.reason is Reason.REFUSAL:
            return Move(finish=Finish.REFUSED, usage=self.usage)
        calls = (ToolCall("", tools[0], f"[{self.reason}]"),) if tools else ()
        return Move(calls=calls, usage=self.usage, echo={NOTICE_KEY: self.reason.value})
