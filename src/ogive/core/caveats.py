"""The one type for every warning to a user: about a row, an input file, a server or a machine."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    code: str  # A stable name, such as "budget-limited".
    sentence: str  # What is the matter.
    cure: str = ""  # What to do about it, if anything can be done.
    flagged: bool = False  # Whether the code is one of its row's `flags`.

    @property
    def text(self) -> str:
        return f"{self.sentence} {self.cure}".strip()
