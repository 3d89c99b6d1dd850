"""The base of a user's own family: a prompt, a reply, and a check."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any

from ogive.core.cases import Brief, Case, Draw
from ogive.core.exits import exits_as_errors
from ogive.core.family import Control, Script, Strength, say
from ogive.core.json_encoding import as_stored
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import visible_text
from ogive.families.user_family import UserFamily, verdict_of


class TextFamily(UserFamily):
    """A single-turn task with a dial. Set `name` and `dial`, and write `pose`, `check` and `solution`.

    `summary`, `version`, `guess_rate`, an inner `Options` class, `mistakes` and `attempt` are optional.
    Its other attributes are private.
    """

    @abstractmethod
    def pose(self, level: Any, random: Random) -> tuple[str, Any]:
        """A prompt and its key, which is any JSON value. Take all randomness from `random`."""

    @abstractmethod
    def check(self, reply: str, key: Any) -> bool | float | None:
        """True, False, a score from 0 to 1 of which only 1 passes, or None if no answer can be read."""

    @abstractmethod
    def solution(self, key: Any) -> str:
        """A reply that must pass."""

    def mistakes(self, key: Any) -> Iterable[str]:
        """Replies that must fail."""
        return ()

    def attempt(self, strength: str, prompt: str, random: Random) -> str:
        """The reply of the baseline called "weak", "medium" or "strong"."""
        raise NotImplementedError

    @property
    def has_baselines(self) -> bool:
        return type(self).attempt is not TextFamily.attempt

    def generate(self, draw: Draw) -> Case:
        with exits_as_errors():
            posed = self.pose(draw.level, draw.random())
        match posed:
            case [str(prompt), key]:
                return Case(Brief(prompt), key=as_stored({"key": key}))
        raise TypeError("it must return two things, the prompt as text and the key")

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return self._verdict_on_reply(transcript.reply, case)

    def controls(self, case: Case) -> Sequence[Control]:
        key = case.key["key"]
        with exits_as_errors():
            solution, mistakes = self.solution(deepcopy(key)), list(self.mistakes(deepcopy(key)))
        failing = {"a blank reply": "", "no idea": "I do not know."}
        failing |= {f"mistake {number}": reply for number, reply in enumerate(mistakes, 1)}
        controls = [Control("the solution", Outcome.PASS, partial(say, solution))]
        for name, reply in failing.items():
            unreadable = self._verdict_on_reply(reply, case).outcome is Outcome.UNREADABLE
            expected = Outcome.UNREADABLE if unreadable else Outcome.WRONG
            controls.append(Control(name, expected, partial(say, reply)))
        return controls

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        with exits_as_errors():
            reply = self.attempt(strength.value, brief.prompt, random)
        yield from say(reply)

    def _verdict_on_reply(self, reply: str, case: Case) -> Verdict:
        text = visible_text(reply)
        if not text.strip():
            return verdict_of(None)
        # A check may pop from its key or sort it, and the case is graded again and stored.
        with exits_as_errors():
            return verdict_of(self.check(text, deepcopy(case.key["key"])))
