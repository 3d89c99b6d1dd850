"""The grader's controls: scripted plays whose outcome is known."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from ogive.core.cases import Case
from ogive.core.family import Control, Script, Strength, say
from ogive.core.moves import Move, ToolCall
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers.controls import reply_control
from ogive.families.inventory.baselines import baseline
from ogive.families.inventory.grading import reference_answer
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.tools import GET_OBJECTS
from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.questions import (
    LIMIT_FACTOR,
    answer_line,
    format_answer,
    offered_defects,
    read_prompt,
)
from ogive.families.inventory.strata import AnswerType
from ogive.families.inventory.templates import recognise


def controls(case: Case) -> Iterator[Control]:
    key = reference_answer(case)
    question, kind = read_prompt(case.brief.prompt)
    yield reply_control("the reference answer", Outcome.PASS, answer_line(key))
    yield reply_control("the same, in bold", Outcome.PASS, f"Found it.\n\n**ANSWER:** {format_answer(key)}")
    if case.brief.tools and recognise(question):
        script = partial(baseline, Strength.STRONG, case.brief, Random(0))
        yield Control("solved through the tools", Outcome.PASS, script, partial(check_within_budget, True))
    yield from budget_controls(case, answer_line(key))
    yield reply_control("silence", Outcome.UNREADABLE, "")
    yield reply_control("the prompt repeated", Outcome.UNREADABLE, case.brief.prompt)
    for name, wrong, worthless in _wrong_answers(key, kind, offered_defects(question)):
        objection = _check_no_credit if worthless else None
        yield Control(name, Outcome.WRONG, partial(say, answer_line(wrong)), objection)


def budget_controls(case: Case, right_reply: str) -> Iterator[Control]:
    over_budget = partial(_call_then_reply, case.key["budget"] + 1, right_reply)
    yield Control("right, but over budget", Outcome.PASS, over_budget, partial(check_within_budget, False))
    over_limit = partial(_call_then_reply, case.key["budget"] * LIMIT_FACTOR + 1, right_reply)
    yield Control("past the hard limit", Outcome.EXHAUSTED, over_limit)


def _wrong_answers(key: Answer, kind: AnswerType, defects: list[str]) -> Iterator[tuple[str, Answer, bool]]:
    """Wrong answers, each with its name and whether it must earn no partial credit."""
    if kind is AnswerType.COUNT:
        yield "off by one", Answer(key.value + 1), True
        if key.unfiltered is not None:
            yield "the unfiltered total", Answer(key.unfiltered), True
    elif kind is AnswerType.BOOLEAN:
        yield "the opposite", Answer(not key.value), True
    elif kind is AnswerType.VALUE:
        yield "a value that only begins alike", Answer(f"{key.value}1"), True
    else:
        yield "one name too many", replace(key, value=[*key.value, "no-such-object"]), key.unfiltered is None
        if key.value:
            yield "none", replace(key, value=[]), True
        if key.unfiltered:
            yield "listing everything", replace(key, value=key.unfiltered), True
        others = [defect for defect in defects if defect != key.defect]
        if others:
            yield "the right objects with another defect", replace(key, defect=others[0]), False


def _call_then_reply(calls: int, reply: str) -> Script:
    call = ToolCall.of(GET_OBJECTS, object_type=schema.REGION, filters={}, fields=["id"], limit=1)
    yield Move(calls=(call,) * calls)
    yield Move(reply)


def check_within_budget(expected: bool, verdict: Verdict) -> str | None:
    kept = verdict.measures.get("within_budget")
    return None if kept is expected else f"within_budget is {kept}"


def _check_no_credit(verdict: Verdict) -> str | None:
    return f"it scored {verdict.score}" if verdict.score else None
