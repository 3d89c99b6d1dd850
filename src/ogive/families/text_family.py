"""The base of a user's own family: a prompt, a reply, and a check."""

import logging
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import cached_property, partial
from numbers import Real
from random import Random
from typing import Any, SupportsFloat

from ogive.core.cases import Brief, Case, Draw
from ogive.core.errors import UsageError
from ogive.core.exits import exits_as_errors
from ogive.core.family import Control, Design, Family, Host, Script, Strength, say
from ogive.core.fingerprint import code_fingerprint
from ogive.core.json_encoding import as_stored, fingerprint
from ogive.core.moves import Json
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import visible_text

_SAMPLE_CASES = 3

_log = logging.getLogger(__name__)


class TextFamily(Family):
    """A single-turn task with a dial. Set `name` and `dial`, and write `pose`, `check` and `solution`.

    `summary`, `version`, `guess_rate`, an inner `Options` class, `mistakes` and `attempt` are optional.
    Its other attributes are private.
    """

    summary = ""
    guess_rate: float = 0.0  # The pass rate that guessing earns: 0.25 for a choice among four.

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        # An edited check is a new grader, so that verdicts of the old one are noticed.
        self.grader_version = int(code_fingerprint(self.check)[:8], 16)  # type: ignore[misc]

    @cached_property
    def design(self) -> Design:  # type: ignore[override]
        rate = self.guess_rate
        if not (isinstance(rate, Real) and 0 <= rate < 1):
            raise UsageError(
                f"The family {self.name} has the guess_rate {rate!r}. Give a number from 0 to below 1, "
                "such as 0.25 for a choice among four."
            )
        return Design(guess=float(rate))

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

    async def prepare(self, host: Host) -> Json:
        """A fingerprint of sample cases, so that an edited prompt never pools with the old one."""
        try:
            first, again = self._sample_cases(), self._sample_cases()
        except UsageError:
            raise
        except Exception as error:
            _log.error("%s cannot pose a case.", self.name, exc_info=error)
            raise UsageError(
                f"{self.name} cannot pose a case: {type(error).__name__}: {error}. Fix its `pose`."
            ) from error
        if first != again:
            raise UsageError(
                f"The family {self.name} gives different cases for one seed. "
                "Take all randomness from the `random` that `pose` is given."
            )
        return {"cases": fingerprint(first)}

    def generate(self, draw: Draw) -> Case:
        with exits_as_errors():
            posed = self.pose(draw.level, draw.random())
        match posed:
            case [str(prompt), key]:
                return Case(Brief(prompt), key=as_stored({"key": key}))
        raise TypeError("it must return two things, the prompt as text and the key")

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        score = self._score(transcript.reply, case)
        if score is None:
            return Verdict(Outcome.UNREADABLE, 0.0, "No answer could be read.")
        return Verdict(Outcome.PASS if score == 1 else Outcome.WRONG, score)

    def controls(self, case: Case) -> Sequence[Control]:
        key = case.key["key"]
        with exits_as_errors():
            solution, mistakes = self.solution(deepcopy(key)), list(self.mistakes(deepcopy(key)))
        failing = {"a blank reply": "", "no idea": "I do not know."}
        failing |= {f"mistake {number}": reply for number, reply in enumerate(mistakes, 1)}
        controls = [Control("the solution", Outcome.PASS, partial(say, solution))]
        for name, reply in failing.items():
            expected = Outcome.UNREADABLE if self._score(reply, case) is None else Outcome.WRONG
            controls.append(Control(name, expected, partial(say, reply)))
        return controls

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        with exits_as_errors():
            reply = self.attempt(strength.value, brief.prompt, random)
        yield from say(reply)

    def _sample_cases(self) -> list[Case]:
        levels = self.dial.spread(_SAMPLE_CASES)
        return [
            self.generate(Draw.of("specimen", self.name, self.seed_version, level, 0)) for level in levels
        ]

    def _score(self, reply: str, case: Case) -> float | None:
        text = visible_text(reply)
        if not text.strip():
            return None
        # A check may pop from its key or sort it, and the case is graded again and stored.
        with exits_as_errors():
            score = self.check(text, deepcopy(case.key["key"]))
        if score is None:
            return None
        if not (isinstance(score, SupportsFloat) and 0 <= float(score) <= 1):
            raise ValueError(f"`check` gave {score!r}, not True, False, None or a score from 0 to 1")
        return float(score)
