"""Turns a file's rows into questions, and refuses what could be meant in two ways."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.tables.spreadsheets import SPREADSHEET_SUFFIXES
from ogive.core.text import clip
from ogive.families.questions.choices import Answered, Choices, read_choices, right_choices
from ogive.families.questions.columns import Columns, find_columns, header_names, unsent_context
from ogive.families.questions.levels import read_levels
from ogive.families.questions.numbers import is_plain_number, key_number
from ogive.families.questions.options import QuestionOptions
from ogive.families.questions.question import Question
from ogive.families.questions.records import DATES, Record, cell_text, is_blank, read_file

_MAX_TAG_LENGTH = 100  # A column with longer text, such as a worked solution, is no stratum.
_MAX_SHEET_DIGITS = 15
_WORKED_ANSWER = re.compile(r"(?s).+\n#### *([^\n]+)")  # The result follows the working, as in GSM8K.
_SHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!)")  # It stands for no answer.
_LIST_AS_TEXT = re.compile(r"""(?s)\[\s*["'].*["']\s*\]""")
_VALUE_AS_TEXT = re.compile(r"-?\d+/\d+$|-?[\d.,]+ [a-z]+$|.*\\(?:[dt]?frac|sqrt|pi)\b")
# An export gives these names to other things.
_RESERVED = (
    *("item", "cluster", "level", "player", "family", "trial", "case", "outcome", "score", "label"),
    *("condition", "schedule", "repeat", "reason", "content", "seconds", "turns", "guess_rate"),
)


@dataclass(frozen=True)
class QuestionSet:
    questions: Sequence[Question]
    warnings: Sequence[str]


def read_questions(path: Path, options: QuestionOptions) -> QuestionSet:
    records = read_file(path, header_names(options), options.sheet)
    rows = [row for row in records.rows if row.fields]
    if not rows:
        raise UsageError(f"{path} holds no questions. Give it a row with a prompt and an answer.")
    columns = find_columns(path, records.columns, options)
    reader = _Reader(columns, options, from_sheet=path.suffix.lower() in SPREADSHEET_SUFFIXES)
    try:
        questions = reader.questions(rows)
    except UsageError as error:
        raise UsageError(f"{path}, {error}") from None
    warnings = [f"{path.name}: {warning}" for warning in reader.warnings.values()]
    if not options.prompt:
        filled = [name for name in records.columns if any(name in row.fields for row in rows)]
        warnings += unsent_context(path, filled, columns)
    return QuestionSet(questions, [*(caveat.text for caveat in records.caveats), *warnings])


class _Reader:
    def __init__(self, columns: Columns, options: QuestionOptions, from_sheet: bool) -> None:
        self.warnings: dict[str, str] = {}  # The first of each kind.
        self._columns, self._options, self._from_sheet = columns, options, from_sheet

    def questions(self, rows: Sequence[Record]) -> list[Question]:
        levels = read_levels(rows, self._columns.level)
        if levels is None and any(self._columns.level in row.fields for row in rows):
            self.warnings["levels"] = (
                "its levels are words, so they are a stratum. Number them to get a dial."
            )
        strata = self._strata(rows, with_level=levels is None)
        questions, choices = [], []
        for row, level in zip(rows, levels or [0] * len(rows), strict=True):
            try:
                choices.append(self._choices(row))
                questions.append(replace(self._question(row, choices[-1], strata), level=level))
            except ValueError as error:
                raise UsageError(f"{row.place}: {error}.") from None
        return _with_ids(_with_letters(questions, choices, self._options))

    def _question(self, row: Record, choices: Choices | None, strata: Mapping[str, str]) -> Question:
        columns = self._columns
        name = " ".join(self._text(row.fields.get(columns.id, ""), "id").split()) if columns.id else ""
        if columns.id and not name:
            raise ValueError("the id is empty. Give every question one, or set the option id=none")
        prompt, answers = self._prompt(row), self._answers(row)
        if self._options.grader in ("auto", "choice") and not choices and _names_a_line(prompt, answers):
            grader, answers = "choice", tuple(answer.strip("()") for answer in answers)
        else:
            grader = self._grader(answers, choices)
        tags = {tag: _tag(row.fields[column]) for column, tag in strata.items() if column in row.fields}
        if columns.cluster and columns.cluster in row.fields:
            tags["cluster"] = _cluster(row.fields[columns.cluster])
        texts = choices.texts if choices else ()
        return Question(name, row.place, prompt, grader, answers, texts, tags=tags)

    def _prompt(self, row: Record) -> str:
        parts: list[str] = []
        for value in (row.fields[name] for name in self._columns.prompt if name in row.fields):
            parts += self._messages(value) if isinstance(value, list) else [self._text(value, "prompt")]
        text = "\n\n".join(parts)
        if not text.strip():
            raise ValueError(f"the {self._columns.prompt[-1]} is empty. Fill it in, or remove the row")
        return text

    def _messages(self, messages: Sequence[Any]) -> Iterator[str]:
        for message in messages:
            role = message.get("role") if isinstance(message, Mapping) else None
            if role not in ("system", "developer", "user"):
                raise ValueError(
                    "a prompt may hold only system and user messages. Write any earlier turns into its text"
                )
            if role != "user":
                self.warnings["system"] = (
                    "system messages are sent at the top of the user's message. To send one as a system "
                    "prompt, take it out of the file and give it with --system."
                )
            content = message.get("content")
            for part in content if isinstance(content, list) else [content]:
                text = part.get("text") if isinstance(part, Mapping) else part
                if not isinstance(text, str):
                    raise ValueError("a message holds something other than text. Remove it")
                yield text

    def _choices(self, row: Record) -> Choices | None:
        columns = self._columns
        if columns.choices and columns.choices in row.fields:
            return read_choices(row.fields[columns.choices])
        texts = [self._text(row.fields.get(name, ""), "choice") for name in columns.choice_columns]
        while texts and not texts[-1]:
            texts.pop()
        return read_choices(texts) if texts else None

    def _answers(self, row: Record) -> tuple[Any, ...]:
        values = [row.fields[name] for name in self._columns.answers if name in row.fields]
        if self._options.function:
            if not values:
                return ("",)
            value = values[0] if len(values) == 1 else values
            if isinstance(value, list | Mapping):
                return (json.loads(json.dumps(value, default=str), parse_constant=str),)
            return (self._text(value, "answer"),)
        listed = [each for value in values for each in _accepted(value)]
        texts = [self._text(each, "answer").strip() for each in listed if not is_blank(each)]
        texts = [text.replace("\u200b", "") for text in texts if not _SHEET_ERROR.fullmatch(text)]
        if len(listed) > 1 and not any(isinstance(each, str) for each in listed):
            self.warnings.setdefault(
                "list", f"on {row.place} any one of the listed answers passes. To ask for a list, quote it."
            )
        if any(map(_LIST_AS_TEXT.fullmatch, texts)):
            self.warnings.setdefault(
                "list as text",
                f"the answer on {row.place} is one text, brackets and all. To accept several, give a JSON "
                f"list, or add columns such as {self._columns.answers[0]}_2.",
            )
        return tuple(dict.fromkeys(found[1] if (found := _WORKED_ANSWER.fullmatch(t)) else t for t in texts))

    def _grader(self, answers: Sequence[str], choices: Choices | None) -> str:
        grader = "function" if self._options.function else self._options.grader
        if grader == "auto" and choices:
            return "choice"
        if grader == "auto":
            if any(re.fullmatch(r"-?\d+,(\d\d?|\d{4,})|-?\d{1,3}(\.\d{3}){2,}", each) for each in answers):
                self.warnings.setdefault(
                    "comma", f"the answer {answers[0]} is graded as text. Write a number as in 1234.5."
                )
            if answers and all(map(is_plain_number, answers)):
                return "number"
            if any(map(_VALUE_AS_TEXT.match, answers)):
                self.warnings.setdefault(
                    "value",
                    f"the answer {clip(answers[0], 40)} is graded as text, so an equal value in another form "
                    "fails. Use grader=number for fractions, drop units, or give a function for formulas.",
                )
            return "exact"
        if grader == "choice" and not choices and not all(re.fullmatch("[A-Za-z]", each) for each in answers):
            raise ValueError("there are no choices, and the answer is not a letter. Add a column choices")
        if choices and grader not in ("choice", "function"):
            raise ValueError(f"it has choices, which grader={grader} cannot grade. Leave that option out")
        for answer in answers:
            if grader == "number" and key_number(answer) is None:
                raise ValueError(
                    f"the answer {clip(answer, 40)!r} is not a number. Write it as in -1234.5, 3/4 or 12%, "
                    "with no unit"
                )
            if grader == "regex":
                _check_pattern(answer)
        return grader

    def _text(self, value: object, what: str) -> str:
        if self._from_sheet and isinstance(value, DATES):
            raise ValueError(
                f"the {what} is the date or time {value}, which a spreadsheet also makes of 1/2 or 3-4. "
                "Format the column as text, and type it again"
            )
        if self._from_sheet and isinstance(value, float) and abs(value) >= 10**_MAX_SHEET_DIGITS:
            raise ValueError(
                f"the {what} is a number of over {_MAX_SHEET_DIGITS} digits, which a spreadsheet rounds. "
                "Format the column as text, and type it again"
            )
        text = cell_text(value)
        if text is None:
            raise ValueError(f"the {what} is neither text nor a number. Write it as text")
        return text

    def _strata(self, rows: Sequence[Record], with_level: bool) -> dict[str, str]:
        """The tag for each other column that holds only short values."""
        short: dict[str, bool] = {}
        for row in rows:
            for name, value in row.fields.items():
                text = cell_text(value)
                short[name] = short.get(name, True) and text is not None and len(text) <= _MAX_TAG_LENGTH
        used = self._columns.used - ({self._columns.level} if with_level else set())
        names = [name for name in short if short[name] and name not in used]
        return {name: f"question_{name}" if name in _RESERVED else name for name in names}


def _accepted(value: Any) -> list[Any]:
    """The answers in one cell. TriviaQA and SQuAD keep theirs in a record."""
    match value:
        case {"value": str(main), "aliases": list(aliases)}:
            return [main, *aliases]
        case {"text": list(texts)} | list(texts):
            return texts
    return [value]


def _names_a_line(prompt: str, answers: Sequence[str]) -> bool:
    """Whether the answers are letters of choices that the prompt itself lists, as in BIG-Bench Hard."""
    listed = re.findall(r"(?m)^\(?([A-Z])[.)] ", prompt)
    keys = {form for letter in listed for form in (letter, f"({letter})")}
    return listed[:2] == ["A", "B"] and bool(answers) and keys.issuperset(answers)


def _tag(value: object) -> str:
    return " ".join((cell_text(value) or "").split())


def _cluster(value: object) -> str:
    """A long one, such as the passage that its questions share, goes by a hash."""
    text = _tag(value)
    return text if 0 < len(text) <= _MAX_TAG_LENGTH else fingerprint(str(value))


def _check_pattern(answer: str) -> None:
    try:
        re.compile(answer)
    except re.error as error:
        raise ValueError(
            f"the answer {clip(answer, 40)!r} is no regular expression ({error}). Fix it"
        ) from None


def _with_letters(
    questions: Sequence[Question], choices: Sequence[Choices | None], options: QuestionOptions
) -> Iterator[Question]:
    """With a letter for each answer to a choice, and for each other choice that reads the same."""
    answered = [
        Answered(question.place, own, answer)
        for question, own in zip(questions, choices, strict=True)
        if own and question.grader == "choice"
        for answer in question.answers
    ]
    indexes = iter(right_choices(answered, options.answer_form))
    for question in questions:
        if question.grader != "choice":
            yield question
        elif question.choices:
            right = {question.choices[next(indexes)] for _ in question.answers}
            letters = [ascii_uppercase[i] for i, text in enumerate(question.choices) if text in right]
            yield replace(question, answers=tuple(letters))
        else:
            yield replace(question, answers=tuple(answer.upper() for answer in question.answers))


def _with_ids(questions: Iterator[Question]) -> list[Question]:
    """A question with no id is named by its text, so that moving it changes nothing."""
    named: dict[str, Question] = {}
    copies: Counter[str] = Counter()
    for question in questions:
        name = question.id
        if name in named:
            raise UsageError(
                f"{question.place}: the id {clip(name, 40)!r} is also on {named[name].place}. "
                "Give each question its own, or set the option id=none."
            )
        if not name:
            name = f"q-{fingerprint([question.text, question.choices])[:10]}"
            copies[name] += 1
            if copies[name] > 1:
                name = f"{name}-{copies[name]}"
        named[name] = replace(question, id=name)
    return list(named.values())
