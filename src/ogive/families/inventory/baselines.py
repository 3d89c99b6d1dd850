"""The baseline players, which see only what a model sees."""

import json
import math
from random import Random

from ogive.core.cases import Brief
from ogive.core.family import Script, Strength
from ogive.core.moves import Move, ToolCall
from ogive.families.inventory.plans.plan import Answer, Unanswerable
from ogive.families.inventory.questions import answer_line, offered_defects, read_prompt
from ogive.families.inventory.strata import AnswerType
from ogive.families.inventory.templates import recognise

# The calls that each baseline will make, and the rows that it can keep in mind, before it gives up.
_LIMITS = {Strength.WEAK: (2, 8), Strength.MEDIUM: (3, 18), Strength.STRONG: (math.inf, math.inf)}


def baseline(strength: Strength, brief: Brief, random: Random) -> Script:
    """Follow the plan that the question's wording calls for, and guess if that is too much or unknown."""
    question, kind = read_prompt(brief.prompt)
    answer = _guess(question, kind, random)
    recognised = recognise(question)
    if brief.tools and recognised:
        template, values = recognised
        plan = template.solve(**values)
        calls_left, rows_left = _LIMITS[strength]
        try:
            name, arguments = next(plan)
            while calls_left > 0:
                seen = yield Move(calls=(ToolCall.of(name, **arguments),))
                result = json.loads(seen.results[0])
                calls_left, rows_left = calls_left - 1, rows_left - len(result.get("results", ()))
                if rows_left < 0:
                    break
                name, arguments = plan.send(result)
        except StopIteration as stop:
            answer = stop.value
        except Unanswerable:
            pass
    yield Move(answer_line(answer))


def _guess(question: str, kind: AnswerType, random: Random) -> Answer:
    if kind is AnswerType.EXPLANATION:
        return Answer(["unknown"], defect=random.choice(offered_defects(question)))
    guesses = {AnswerType.COUNT: random.randint(1, 5), AnswerType.BOOLEAN: random.random() < 0.5}
    return Answer({**guesses, AnswerType.VALUE: "unknown"}.get(kind, []))
