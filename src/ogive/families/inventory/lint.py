"""Checks questions, generated or a user's own, against the authoring rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ogive.families.inventory.questions import Question, answer_line, is_number, mentions
from ogive.families.inventory.reply_scoring import matches_key
from ogive.families.inventory.strata import AnswerType

_QUOTED = re.compile(r'"[^"]*"')
_RELATIVE = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|(?<!most )recent(?:ly)?|lately|ago|to date"
    r"|(?:this|last|past|next|previous|coming|current) (?:\w+ )?"
    r"(?:minute|hour|day|night|morning|week|weekend|fortnight|month|quarter|year|[a-z]{3,6}day)s?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Problem:
    question: str
    rule: str
    message: str
    error: bool = True  # A warning is something that could not be checked.


def lint(questions: Iterable[Question]) -> list[Problem]:
    problems, seen = [], dict[str, str]()
    for question in questions:
        first = seen.setdefault(" ".join(re.findall(r"\w+", question.text.casefold())), question.name)
        if first != question.name:
            problems.append(Problem(question.name, "duplicate", f"It repeats {first}. Remove one of them."))
        problems += [Problem(question.name, rule, message) for rule, message in broken_rules(question)]
    return problems


def broken_rules(question: Question) -> Iterator[tuple[str, str]]:
    relative = _RELATIVE.search(_QUOTED.sub("", question.text))
    if relative:
        yield "relative-time", f"The answer to {relative[0]!r} changes by the day. Name a date or an event."
    if question.type is AnswerType.ABSENCE and question.entities:
        yield "entities-on-absence", "A right reply names nothing, so it can cover no entity. Remove them."
        return
    for entity in question.entities:
        if is_number(entity):
            yield "bare-number", f"The entity {entity!r} could be in a reply by chance. Use a name, or none."
        if not mentions(question.reference, entity):
            message = f"The reference itself lacks {entity!r}. Put it in, or remove it."
            yield "entity-not-in-reference", message
        if mentions(question.text, entity):
            yield "entity-in-question", f"Repeating the question would cover {entity!r}. Reword the question."
    if not matches_key(answer_line(question.answer), question.type, question.answer):
        yield "unreadable-answer", "Its own answer would be marked wrong, as when a name holds a comma."
