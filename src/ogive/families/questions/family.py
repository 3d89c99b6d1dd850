"""The family that asks the questions in a file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import ClassVar

from ogive.core.cases import Brief, Case, Dial, Draw, Item, has_levels
from ogive.core.errors import UsageError
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, say
from ogive.core.findings import Findings, Section
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.questions import checks
from ogive.families.questions.graders import grade_reply
from ogive.families.questions.levels import dial_of
from ogive.families.questions.options import QuestionOptions
from ogive.families.questions.question import Question
from ogive.families.questions.question_set import read_questions
from ogive.families.questions.user_grader import UserGrader

_GRADERS_VERSION = 1  # Raise it when a reading in this package changes.

_log = logging.getLogger(__name__)


def family_of_file(path: Path) -> type["Questions"]:
    """Named after the file alone, so that a study goes on when its folder moves."""
    return type("Questions", (Questions,), {"name": path.name, "path": path})


class Questions(Family):
    """It reads its file when first asked for a question, its dial or its design. Grading needs none."""

    path: ClassVar[Path]
    summary = "Questions from a file"
    grader_version = 100 * READER_VERSION + _GRADERS_VERSION
    Options = QuestionOptions
    options: QuestionOptions

    def __init__(self, options: QuestionOptions) -> None:
        super().__init__(options)
        _check_options(options)
        self._user_grader = UserGrader(*options.function) if options.function else None
        if self._user_grader:
            self.grader_version = self._user_grader.version()  # type: ignore[misc]
        self.knows_solutions = not (options.function or options.pattern or options.grader == "regex")

    @cached_property
    def _questions(self) -> dict[int, Question]:
        """By case index."""
        found = read_questions(self.path, self.options)
        for warning in found.warnings:
            _log.warning("%s", warning)
        return {question.item.index: question for question in found.questions}

    @cached_property
    def dial(self) -> Dial:  # type: ignore[override]
        return dial_of({question.level for question in self._questions.values()}, self.options.log)

    @cached_property
    def design(self) -> Design:  # type: ignore[override]
        questions, guess = list(self._questions.values()), self.options.guess_rate
        design = Design(
            guess=checks.guess_rate(questions) if guess is None else guess,
            shuffled=True,
            cluster="cluster" if any("cluster" in question.tags for question in questions) else None,
            harder="Add harder questions.",
            easier="Add easier questions.",
        )
        if has_levels(self.dial):
            return design
        return replace(design, schedule="sweep", trials=len(questions), curve=False)

    async def require_admission(self, host: Host) -> None:
        if problem := checks.empty_keys(list(self._questions.values())):
            raise UsageError(f"{self.path} has {problem}")

    async def prepare(self, host: Host) -> Json:
        if self._user_grader:
            _ = self._user_grader.function  # A broken file shows before any reply is paid for.
        return {}

    def catalogue(self) -> Sequence[Item]:
        """The longest first, since the worst case of a run is forecast from that one."""
        return [question.item for question in sorted(self._questions.values(), key=_longest_first)]

    def generate(self, draw: Draw) -> Case:
        if draw.index not in self._questions:
            raise UsageError(
                f"{self.path} has changed during the run, or differs between machines. Run again."
            )
        return self._questions[draw.index].case(self.options.instruction and not self.options.pattern)

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return self._grade(case, transcript.reply)

    def _grade(self, case: Case, reply: str) -> Verdict:
        if self._user_grader:
            return self._user_grader.grade(reply, case.key["answers"][0])
        return grade_reply(reply, case.key, self.options)

    def controls(self, case: Case) -> Sequence[Control]:
        if not case.key["answers"]:
            return ()
        if self.knows_solutions:
            return checks.reader_controls(case, self.options)
        return checks.failing_controls(case, partial(self._grade, case))

    def catalogue_objections(self) -> Sequence[str]:
        return list(checks.file_objections(list(self._questions.values())))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """No algorithm knows a user's answers, so each strength guesses among the choices."""
        letters = re.findall(r"^([A-Z])\) ", brief.prompt, re.MULTILINE)
        return say(f"ANSWER: {random.choice(letters)}" if letters else "I do not know.")

    def measure(self, played: Played) -> Findings:
        from ogive.families.questions.card import findings  # It imports numpy.

        return findings(played, self.design)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.questions.card import section

        return section(players, self.design)


def _longest_first(question: Question) -> tuple[int, str]:
    return -len("".join([question.text, *question.choices]).encode(errors="replace")), question.id


def _check_options(options: QuestionOptions) -> None:
    if options.tolerance != "0" and options.grader not in ("auto", "number"):
        raise UsageError("The option tolerance is for numbers. Leave it out, or set grader=number.")
    if options.function and (options.pattern or options.match_case):
        raise UsageError("A function reads the whole reply itself. Leave out pattern and match-case.")
