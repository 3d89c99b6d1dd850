"""Which of a question file's columns holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from ogive.core.errors import UsageError
from ogive.families.questions.options import QuestionOptions
from ogive.families.questions.records import column_key

_PROMPT = ("prompt", "question", "input", "problem")
_ANSWER = ("answer", "target", "ideal", "answerkey", "answer_key", "answers", "correct_answer")
_ID = ("id", "item", "item_id", "question_id", "sample_id", "task_id", "doc_id", "qid")
_CHOICES = ("choices", "options")
_CONTEXT = ("context", "passage", "paragraph", "article", "story", "instruction", "system", "image")
# Letters alone, or letters or numbers after a word.
_CHOICE_COLUMN = re.compile(r"(?:(?:choice|option)_?)?([a-z])|(?:choice|option)_?(\d{1,2})")


@dataclass(frozen=True)
class Columns:
    prompt: Sequence[str]  # They are joined.
    answers: Sequence[str]  # The first, and any `answer_2` and so on with more that are accepted.
    id: str | None
    level: str | None
    cluster: str | None
    choices: str | None  # A column of lists.
    choice_columns: Sequence[str]  # Or one column for each choice.

    @property
    def used(self) -> set[str | None]:
        return {
            *self.prompt,
            *self.answers,
            self.id,
            self.level,
            self.cluster,
            self.choices,
            *self.choice_columns,
        }


def header_names(options: QuestionOptions) -> list[str]:
    given = [*(options.prompt or "").split("+"), options.answer]
    named = [column_key(name) for name in given if name]
    return [*_PROMPT, *_ANSWER, *_ID, *_CHOICES, *named]


def find_columns(path: Path, names: Sequence[str], options: QuestionOptions) -> Columns:
    def named(column: str) -> str:
        if column_key(column) not in names:
            raise UsageError.unknown(f"column of {path.name}", column, names)
        return column_key(column)

    def required(option: str, given: str | None, usual: Sequence[str]) -> str:
        found = [named(given)] if given else [name for name in usual if name in names]
        if len(found) == 1:
            return found[0]
        problem = f"both {' and '.join(found)}" if found else f"no column {', '.join(usual[:2])} or the like"
        raise UsageError(
            f"{path} has {problem}. Name the {option}'s column, as in -f {path.name}:{option}=COLUMN. "
            f"It has: {', '.join(names[:30])}."
        )

    def optional(given: str | None, usual: Sequence[str]) -> str | None:
        if given:
            return None if given == "none" else named(given)
        return next((name for name in usual if name in names), None)

    if options.prompt and column_key(options.prompt) not in names:
        prompt = [named(part) for part in options.prompt.split("+")]
    else:
        prompt = [required("prompt", options.prompt, _PROMPT)]
    answer = required("answer", options.answer, _ANSWER)
    more = [name for name in names if re.fullmatch(rf"{re.escape(answer)}_\d+", name)]
    choices = optional(None, _CHOICES)
    return Columns(
        prompt,
        [answer, *more],
        optional(options.id, _ID),
        optional(options.level, ["level"]),
        optional(options.cluster, ["cluster"]),
        choices,
        [] if choices else _choice_columns([name for name in names if name not in (*prompt, answer)]),
    )


def unsent_context(path: Path, names: Sequence[str], columns: Columns) -> list[str]:
    """A warning for each column that a question may need, and that the player does not get."""
    warnings = []
    for name in _CONTEXT:
        if name in names and name not in columns.used:
            cure = f"To send it, write -f {path.name}:prompt={name}+{columns.prompt[0]}."
            if name == "image":
                cure = "Only text can be sent, so remove the questions that need it."
            warnings.append(f"{path.name}: the column {name} is not sent to the player. {cure}")
    return warnings


def _choice_columns(names: Sequence[str]) -> list[str]:
    """Those of an unbroken run, such as A, B, C or choice_1, choice_2."""
    by_label = {found[1] or found[2]: name for name in names if (found := _CHOICE_COLUMN.fullmatch(name))}
    numbers = [str(number) for number in range(len(ascii_lowercase) + 1)]
    for labels in (ascii_lowercase, numbers, numbers[1:]):
        run = []
        for label in labels:
            if label not in by_label:
                break
            run.append(by_label[label])
        if len(run) > 1:
            return run
    return []
