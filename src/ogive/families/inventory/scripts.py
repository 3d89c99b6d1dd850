"""Scripted plays: the baselines, which see what a model sees, and the grader's controls."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength, say
from ogive.core.moves import Move, ToolCall
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers.controls import reply_control
from ogive.families.inventory.grading import answer_of
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.tools import GET_OBJECTS
from ogive.families.inventory.plans import Answer, Unanswerable
from ogive.families.inventory.questions import LIMIT_FACTOR, offered_defects, read_prompt, written
from ogive.families.inventory.strata import AnswerType
from ogive.families.inventory.templates import recognise

# The calls that each baseline will make, and the rows that it can keep in mind, before it gives up.
_EFFORT = {Strength.WEAK: (2, 8), Strength.MEDIUM: (3, 18), Strength.STRONG: (math.inf, math.inf)}


def baseline(strength: Strength, brief: Brief, random: Random) -> Script:
    """Follow the plan that the question's wording calls for, and guess if that is too much or unknown."""
    question, kind = read_prompt(brief.prompt)
    answer = _guess(question, kind, random)
    if brief.tools and (known := recognise(question)):
        calls, rows = _EFFORT[strength]
        plan = known[0].solve(**known[1])
        try:
            name, arguments = next(plan)
            while calls > 0:
                seen = yield Move(calls=(ToolCall.of(name, **arguments),))
                result = json.loads(seen.results[0])
                calls, rows = calls - 1, rows - len(result.get("results", ()))
                if rows < 0:
                    break
                name, arguments = plan.send(result)
        except StopIteration as stop:
            answer = stop.value
        except Unanswerable:
            pass
    yield Move(_line(answer))


def _guess(question: str, kind: AnswerType, random: Random) -> Answer:
    if kind is AnswerType.EXPLANATION:
        return Answer(["unknown"], defect=random.choice(offered_defects(question)))
    guesses = {AnswerType.COUNT: random.randint(1, 5), AnswerType.BOOLEAN: random.random() < 0.5}
    return Answer({**guesses, AnswerType.VALUE: "unknown"}.get(kind, []))


def _line(answer: Answer) -> str:
    return f"ANSWER: {written(answer)}"


def controls(case: Case) -> Iterator[Control]:
    key, budget = answer_of(case), case.key["budget"]
    question, kind = read_prompt(case.brief.prompt)
    yield reply_control("the reference answer", Outcome.PASS, _line(key))
    yield reply_control("the same, in bold", Outcome.PASS, f"Found it.\n\n**ANSWER:** {written(key)}")
    if case.brief.tools and recognise(question):
        script = partial(baseline, Strength.STRONG, case.brief, Random(0))
        yield Control("solved through the tools", Outcome.PASS, script, partial(_budget_kept, True))
    dawdling = partial(_calls_then, budget + 1, _line(key))
    yield Control("right, but over budget", Outcome.PASS, dawdling, partial(_budget_kept, False))
    endless = partial(_calls_then, budget * LIMIT_FACTOR + 1, _line(key))
    yield Control("past the hard limit", Outcome.EXHAUSTED, endless)
    yield reply_control("silence", Outcome.UNREADABLE, "")
    yield reply_control("the prompt repeated", Outcome.UNREADABLE, case.brief.prompt)
    for name, wrong, worthless in _wrong_answers(key, kind, offered_defects(question)):
        yield Control(name, Outcome.WRONG, partial(say, _line(wrong)), _earned_nothing if worthless else None)


def _wrong_answers(key: Answer, kind: AnswerType, defects: list[str]) -> Iterator[tuple[str, Answer, bool]]:
    """Each with its name, and whether it must earn no partial credit either."""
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
        for other in [defect for defect in defects if defect != key.defect][:1]:
            yield "the right objects with another defect", replace(key, defect=other), False


def _calls_then(calls: int, reply: str) -> Script:
    call = ToolCall.of(GET_OBJECTS, object_type=schema.REGION, filters={}, fields=["id"], limit=1)
    yield Move(calls=(call,) * calls)
    yield Move(reply)


def _budget_kept(expected: bool, verdict: Verdict) -> str | None:
    kept = verdict.measures.get("within_budget")
    return None if kept is expected else f"within_budget is {kept}"


def _earned_nothing(verdict: Verdict) -> str | None:
    return f"it scored {verdict.score}" if verdict.score else None
