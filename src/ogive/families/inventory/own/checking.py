"""Turns a user's entries into questions, finding their answers and their authoring errors."""

import re
from collections.abc import Iterator
from pathlib import Path

from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.lint import Problem, lint
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.netbox.embedded import Embedded
from ogive.families.inventory.netbox.filters import filters_of
from ogive.families.inventory.own.files import OwnQuestion, read_entries
from ogive.families.inventory.plans import Answer, Tie, Unanswerable, carry_out, fact
from ogive.families.inventory.questions import Question, entities_of, written
from ogive.families.inventory.reading import matches_key
from ogive.families.inventory.strata import AnswerType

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


class _Flaw(Exception):
    """A rule and a message: the entry has no answer that can be used."""


def check_file(path: Path, api: Api) -> tuple[list[Question], list[Problem]]:
    """The questions that have an answer, and every problem, in the file's order."""
    entries, questions, problems = read_entries(path), [], list[Problem]()
    for entry in entries:
        problems += _doubts(entry, api)
        try:
            questions.append(_question(entry, _answer(entry, api)))
        except _Flaw as flaw:
            problems.append(Problem(entry.id, *flaw.args))
    places = {entry.id: place for place, entry in enumerate(entries)}
    return questions, sorted(problems + lint(questions), key=lambda problem: places[problem.question])


def _doubts(entry: OwnQuestion, api: Api) -> Iterator[Problem]:
    if entry.query:
        for name, value in entry.query.filters.items():
            if value in ("", []):
                message = f"NetBox ignores an empty filter. Give {name!r} a value, or use {name}__empty."
                yield Problem(entry.id, "unknown-filter", message)
            elif name not in filters_of(entry.query.object_type):
                # A real NetBox has more filters than the embedded one knows of.
                message = f"A filter that NetBox lacks is ignored, and every object matches. Check {name!r}."
                yield Problem(entry.id, "unknown-filter", message, error=isinstance(api, Embedded))
    elif entry.type is AnswerType.VALUE and _SUPERLATIVE.search(entry.question):
        message = "Nothing shows that the maximum is unique. Give a query with largest or commonest."
        yield Problem(entry.id, "maximum-unchecked", message, error=False)


def _answer(entry: OwnQuestion, api: Api) -> Answer:
    _check_defect(entry)
    stated = None if entry.answer is None and entry.query else _typed(entry, entry.answer)
    if entry.query is None:
        assert stated
        return stated
    try:
        found = carry_out(entry.query.answer(entry.type, entry.defect), api, entry.tier.budget)
    except Tie:
        raise _Flaw(
            "maximum-not-unique", "No one object has the most. Ask for a list, or break the tie."
        ) from None
    except Unanswerable as why:
        raise _Flaw(
            "unanswerable", f"Its query gives no answer: {str(why).rstrip('.')}. Mend the query."
        ) from None
    if stated and not matches_key(f"ANSWER: {written(stated)}", entry.type, found):
        raise _Flaw(
            "stale-answer", f"The file says {written(stated)}, and the data {written(found)}. Mend one."
        )
    return _typed(entry, found.value)


def _check_defect(entry: OwnQuestion) -> None:
    if entry.type is not AnswerType.EXPLANATION:
        if entry.defect or entry.defects:
            raise _Flaw("bad-answer", "Only an explanation has a defect. Remove it, or change the type.")
    elif entry.defect not in (kinds := entry.defects or DEFECTS) or len(kinds) < 2:
        raise _Flaw("bad-answer", f"An explanation names its defect, one of two or more: {', '.join(kinds)}.")


def _typed(entry: OwnQuestion, value: object) -> Answer:
    """An answer in its type's own form."""
    kind, text = entry.type, str(value).strip().lower()
    plain = isinstance(value, str | int | float) and not isinstance(value, bool) and text != ""
    if kind is AnswerType.COUNT and plain and re.fullmatch(r"\d{1,30}(?:\.0)?", text):
        return Answer(int(text.removesuffix(".0")))
    if kind is AnswerType.BOOLEAN and text in ("true", "yes", "false", "no"):
        return Answer(text in ("true", "yes"))
    if kind is AnswerType.VALUE and plain:
        return fact(value.strip() if isinstance(value, str) else value)
    if kind is AnswerType.ABSENCE and text in ("none", "[]"):
        return Answer([])
    names = value if isinstance(value, list) else []
    listed = names and all(isinstance(name, str | int) and str(name).strip() for name in names)
    if kind in (AnswerType.LIST, AnswerType.EXPLANATION) and listed:
        return Answer(sorted({str(name).strip() for name in names}), defect=entry.defect)
    given = "It has neither an answer nor a query" if value is None else f"Its answer is {value!r}"
    raise _Flaw("bad-answer", f"{given}. For the type {kind}, the answer must be {_FORMS[kind]}.")


def _question(entry: OwnQuestion, answer: Answer) -> Question:
    text = entry.question
    if entry.type is AnswerType.EXPLANATION:
        meanings = (entry.defects or DEFECTS).items()
        text += "\nThe defect is one of these:" + "".join(
            f"\n- {kind}: {meaning}" for kind, meaning in meanings
        )
    return Question(
        name=entry.id,
        template=entry.template or entry.id,
        tier=entry.tier,
        domain=entry.domain,
        type=entry.type,
        text=text,
        answer=answer,
        reference=entry.reference or written(answer),
        entities=entities_of(answer) if entry.entities is None else tuple(entry.entities),
        tenant=entry.tenant or "",
        query=entry.query.model_dump(mode="json") if entry.query else None,
    )
