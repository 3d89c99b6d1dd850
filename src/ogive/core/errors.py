"""What can go wrong, sorted by whose fault it is."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum

from ogive.core.moves import Usage


class UsageError(ValueError):
    """A user's mistake. The message gives the cause and the cure."""

    @classmethod
    def unknown(cls, kind: str, name: str, known: Iterable[str]) -> "UsageError":
        choices = [str(choice) for choice in known]
        close = get_close_matches(name, choices, n=1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        cure = f"Choose from: {', '.join(choices)}." if choices else "There are none."
        return cls(f"Unknown {kind} {name!r}.{guess} {cure}")


class Stopped(Exception):
    """Play cannot go on for now, as at the spend cap. Unfinished trials stay open for a resume."""


class FaultKind(StrEnum):
    """What to do about a fault."""

    TRANSIENT = "transient"  # Try the call again.
    THROTTLED = "throttled"  # Wait, lower concurrency, and try again.
    REJECTED = "rejected"  # This request will never work: the trial is a fault.
    OVERFLOW = "overflow"  # The conversation alone, whatever the cap, no longer fits the context.
    TOO_LARGE = "too-large"  # The server refuses or cuts a request of this size. Never the player's failure.
    FATAL = "fatal"  # No request will work (key, quota, model): stop the player.


class Fault(Exception):
    """The provider or the harness failed. It is never the player's failure, and has no score.

    `free` is true only when it is certain that nothing was billed, as after an HTTP error status.
    """

    def __init__(
        self,
        message: str,
        kind: FaultKind = FaultKind.REJECTED,
        *,
        retry_after: float | None = None,
        free: bool = False,
        usage: Usage | None = None,
        raw: str = "",
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.free = free
        self.usage = usage or Usage()
        self.raw = raw
