"""A warning that goes with a result: about a row, an input file, a server or a machine."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    code: str  # A stable name, such as "budget-limited".
    sentence: str  # What is the matter.
    cure: str = ""  # What to do about it, if anything can be done.
    flagged: bool = False  # Whether the code is one of its row's `flags`.
    # The card's summary gives these once for all the rows with the flag, whose names replace "{rows}".
    heading: str = "Read the notes"
    next_step: str = ""

    @property
    def text(self) -> str:
        return f"{self.sentence} {self.cure}".strip()


@dataclass(frozen=True, kw_only=True)
class WithCaveats:
    """A result that has caveats, from which its flags and notes are derived."""

    caveats: Sequence[Caveat] = ()

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(caveat.code for caveat in self.caveats if caveat.flagged))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(caveat.text for caveat in self.caveats)


def context_limited(sentence: str, cure: str = "") -> Caveat:
    """The one flag that both the analysis and a family can raise."""
    heading = "The server refused or cut the longest prompts"
    return Caveat("context-limited", sentence, cure, flagged=True, heading=heading)
