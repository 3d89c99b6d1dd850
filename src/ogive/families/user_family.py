"""What `TextFamily` and `ToolFamily` share: a user's `pose` and `check`, and the tests of them."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, SupportsFloat

from ogive.core.cases import Case
from ogive.core.errors import UsageError
from ogive.core.family import Design, Family, Host, draw_for
from ogive.core.fingerprint import code_fingerprint, package_of
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers import READER_VERSION

_log = logging.getLogger(__name__)


class UserFamily(Family):
    summary = ""
    guess_rate: float = 0.0  # The pass rate that guessing earns: 0.25 for a choice among four.
    check: Callable[..., bool | float | None]

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        if package_of(self.check) == "ogive":
            version = READER_VERSION
        else:
            # An edited check is a new grader, so that verdicts of the old one are noticed.
            version = int(code_fingerprint(self.check)[:8], 16)
        self.grader_version = version  # type: ignore[misc]

    @cached_property
    def design(self) -> Design:  # type: ignore[override]
        return self._default_design()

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

    def _default_design(self) -> Design:
        rate = self.guess_rate
        if not (isinstance(rate, Real) and 0 <= rate < 1):
            raise UsageError(
                f"The family {self.name} has the guess_rate {rate!r}. Give a number from 0 to below 1, "
                "such as 0.25 for a choice among four."
            )
        return Design(guess=float(rate))

    def _specimen_levels(self) -> Sequence[float]:
        return self.dial.spread(3)

    def _sample_cases(self) -> list[Case]:
        return [self._specimen_case(level) for level in self._specimen_levels()]

    def _specimen_case(self, level: float, index: int = 0) -> Case:
        return self.generate(draw_for(self, "specimen", level, index))


def verdict_of(score: object) -> Verdict:
    """The verdict that a `check` means by its result."""
    if score is None:
        return Verdict(Outcome.UNREADABLE, 0.0, "No answer could be read.")
    if not (isinstance(score, SupportsFloat) and 0 <= float(score) <= 1):
        raise ValueError(f"`check` gave {score!r}, not True, False, None or a score from 0 to 1")
    return Verdict(Outcome.PASS if float(score) == 1 else Outcome.WRONG, float(score))
