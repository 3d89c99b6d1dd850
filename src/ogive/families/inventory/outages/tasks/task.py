"""What a kind of question provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import ClassVar, TypeAlias

from ogive.core.transcripts import Verdict
from ogive.families.inventory.outages.network import Network
from ogive.families.inventory.outages.scale import Scale

NONE = "none"
Names: TypeAlias = Callable[[int], list[str]]
"""Gives so many unused names for devices."""


@dataclass(frozen=True)
class Problem:
    network: Network
    question: str
    form: str  # How to write the answer.
    answer: str  # A right one, as the prompt asks for it.


class Task(ABC):
    name: ClassVar[str]
    blank: ClassVar[str]  # What stands for the answer at the end of its prompts.
    may_be_none: ClassVar[bool] = False

    @abstractmethod
    def draw(self, scale: Scale, names: Names, random: Random, *, none: bool) -> Problem:
        """A problem whose answer is certain, and is none if that is asked for."""

    @abstractmethod
    def solve(self, question: str, network: Network, effort: int | None) -> str:
        """Searches for the answer. After about `effort` steps, it guesses."""

    @abstractmethod
    def judge(self, reply: str, network: Network, answer: str) -> Verdict | None:
        """None if the reply gives no answer of the form asked for. `answer` is one right answer."""

    @abstractmethod
    def wrong_answers(self, network: Network, answer: str) -> Iterator[tuple[str, str]]:
        """Near misses and attempts to cheat, each after its name."""
