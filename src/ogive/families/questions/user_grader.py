"""A user's own function as the grader."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsFloat

from ogive.core.errors import UsageError
from ogive.core.files import refuse_huge
from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Verdict
from ogive.core.user_code import import_user_code
from ogive.families.answers import visible_text
from ogive.families.questions.graders import UNREADABLE

_CURE = "Fix it, and run `ogive regrade`, which scores the stored replies with no model call."


class UserGrader:
    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name

    def version(self) -> int:
        """A hash of its file, which is not run, since a study may be someone else's. 0 if it is missing."""
        with suppress(OSError, UsageError):
            if self._path.is_file():
                refuse_huge(self._path, "Python file")
                return int(hashlib.sha256(self._path.read_bytes()).hexdigest()[:8], 16)
        return 0

    @cached_property
    def function(self) -> Callable[[str, Any], object]:
        found: Callable[[str, Any], object] | None = getattr(
            import_user_code(str(self._path)), self._name, None
        )
        if not callable(found):
            raise UsageError(f"{self._path} has no function {self._name}. Write {self._name}(reply, answer).")
        return found

    def grade(self, reply: str, answer: Any) -> Verdict:
        text, function = visible_text(reply), self.function
        if not text.strip():
            return UNREADABLE
        try:
            score = function(text, deepcopy(answer))
        except (Exception, SystemExit) as error:
            problem = f"{type(error).__name__}: {clip(str(error), 200)}"
            raise UsageError(f"The grader {self._name} failed with {problem}. {_CURE}") from error
        if score is None:
            return UNREADABLE
        if not (isinstance(score, SupportsFloat) and 0 <= float(score) <= 1):
            raise UsageError(
                f"The grader {self._name} gave {clip(repr(score), 60)}, and not True, False, None or a score "
                f"from 0 to 1. {_CURE}"
            )
        return Verdict(Outcome.PASS if float(score) == 1 else Outcome.WRONG, float(score))
