"""Turns a user's entries into questions, finding their answers and their authoring errors."""

import re
from collections.abc import Iterator
from pathlib import Path

from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.lint import Problem, lint
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.filters import filters_of
from ogive.families.inventory.plans import answers
from ogive.families.inventory.plans.plan import Answer, Tie, Unanswerable, run_plan
from ogive.families.inventory.questions import Question, answer_line, entities_of, format_answer
from ogive.families.inventory.reply_scoring import matches_key
from ogive.families.inventory.strata import AnswerType
from ogive.families.inventory.user_questions.files import QuestionEntry, read_entries

_SUPERLATIVE = re.compile(
    r"(?<!at )\b(?:most|least|fewest|largest|smallest|highest|lowest|biggest|longest|shortest|busiest|fullest"
    r"|fastest|slowest|greatest|commonest|maximum|minimum)\b",
    re.IGNORECASE,
)
_FORMS = {
    AnswerType.COUNT: "a whole number",
    AnswerType.LIST: "a list of names (if it is empty, the type is absence)",
    AnswerType.VALUE: "some text or a number",
    AnswerType.BOOLEAN: "true or false",
    AnswerType.EXPLANATION: "a list of the objects at fault",
    AnswerType.ABSENCE: "an empty list, or left out",
}


class _BadEntry(Exception):
    """Raised with a lint rule and a message, when an entry has no usable answer."""


def check_file(path: Path, api: Api) -> tuple[list[Question], list[Problem]]:
    """The questions that have an answer, and every problem, in the file's order."""
    entries = read_entries(path)
    questions, problems = [], list[Problem]()
    for entry in entries:
        problems += _query_problems(entry, api)
        try:
            questions.append(_build_question(entry, _find_answer(entry, api)))
        except _BadEntry as bad:
            problems.append(Problem(entry.id, *bad.args))
    positions = {entry.id: position for position, entry in enumerate(entries)}
    return questions, sorted(problems + lint(questions), key=lambda problem: positions[problem.question])


def _query_problems(entry: QuestionEntry, api: Api) -> Iterator[Problem]:
    if entry.query:
        for name, value in entry.query.filters.items():
            if value in ("", []):
                message = f"NetBox ignores an empty filter. Give {name!r} a value, or use {name}__empty."
                yield Problem(entry.id, "unknown-filter", message)
            elif name not in filters_of(entry.query.object_type):
                # A real NetBox has more filters than the embedded one knows of.
                message = f"A filter that NetBox lacks is ignored, and every object matches. Check {name!r}."
                yield Problem(entry.id, "unknown-filter", message, error=isinstance(api, EmbeddedNetBox))
    elif entry.type is AnswerType.VALUE and _SUPERLATIVE.search(entry.question):
        message = "Nothing shows that the maximum is unique. Give a query with largest or commonest."
        yield Problem(entry.id, "maximum-unchecked", message, error=False)


def _find_answer(entry: QuestionEntry, api: Api) -> Answer:
    _check_defect(entry)
    if entry.query is None:
        return _typed_answer(entry, entry.answer)
    stated = None if entry.answer is None else _typed_answer(entry, entry.answer)
    try:
        found = run_plan(entry.query.plan(entry.type, entry.defect), api, entry.tier.budget)
    except Tie:
        message = "No one object has the most. Ask for a list, or break the tie."
        raise _BadEntry("maximum-not-unique", message) from None
    except Unanswerable as error:
        message = f"Its query gives no answer: {str(error).rstrip('.')}. Fix the query."
        raise _BadEntry("unanswerable", message) from None
    if stated and not matches_key(answer_line(stated), entry.type, found):
        message = f"The file says {format_answer(stated)}, and the data {format_answer(found)}. Fix one."
        raise _BadEntry("stale-answer", message)
    return _typed_answer(entry, found.value)


def _check_defect(entry: QuestionEntry) -> None:
    kinds = entry.defects or DEFECTS
    if entry.type is not AnswerType.EXPLANATION:
        if entry.defect or entry.defects:
            raise _BadEntry("bad-answer", "Only an explanation has a defect. Remove it, or change the type.")
    elif entry.defect not in kinds or len(kinds) < 2:
        raise _BadEntry(
            "bad-answer", f"An explanation names its defect, one of two or more: {', '.join(kinds)}."
        )


def _typed_answer(entry: QuestionEntry, value: object) -> Answer:
    """A value converted to the entry's answer type."""
    kind, text = entry.type, str(value).strip().lower()
    plain = isinstance(value, str | int | float) and not isinstance(value, bool) and text != ""
    if kind is AnswerType.COUNT and plain and re.fullmatch(r"\d{1,30}(?:\.0)?", text):
        return Answer(int(text.removesuffix(".0")))
    if kind is AnswerType.BOOLEAN and text in ("true", "yes", "false", "no"):
        return Answer(text in ("true", "yes"))
    if kind is AnswerType.VALUE and plain:
        return answers.value(value.strip() if isinstance(value, str) else value)
    if kind is AnswerType.ABSENCE and text in ("none", "[]"):
        return Answer([])
    names = value if isinstance(value, list) else []
    listed = names and all(isinstance(name, str | int) and str(name).strip() for name in names)
    if kind in (AnswerType.LIST, AnswerType.EXPLANATION) and listed:
        return Answer(sorted({str(name).strip() for name in names}), defect=entry.defect)
    given = "It has neither an answer nor a query" if value is None else f"Its answer is {value!r}"
    raise _BadEntry("bad-answer", f"{given}. For the type {kind}, the answer must be {_FORMS[kind]}.")


def _build_question(entry: QuestionEntry, answer: Answer) -> Question:
    text = entry.question
    if entry.type is AnswerType.EXPLANATION:
        text += "\nThe defect is one of these:"
        for kind, meaning in (entry.defects or DEFECTS).items():
            text += f"\n- {kind}: {meaning}"
    return Question(
        name=entry.id,
        template=entry.template or entry.id,
        tier=entry.tier,
        domain=entry.domain,
        type=entry.type,
        text=text,
        answer=answer,
        reference=entry.reference or format_answer(answer),
        entities=entities_of(answer) if entry.entities is None else tuple(entry.entities),
        tenant=entry.tenant or "",
        query=entry.query.model_dump(mode="json") if entry.query else None,
    )
