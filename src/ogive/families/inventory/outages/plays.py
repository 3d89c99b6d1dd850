"""Scripted plays: the baselines, the reference, and the grader's controls."""

import json
from collections.abc import Iterator
from functools import partial

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength
from ogive.core.moves import Move, ToolCall
from ogive.core.transcripts import Outcome
from ogive.families.answers.controls import reply_control
from ogive.families.inventory.controls import budget_controls, check_within_budget
from ogive.families.inventory.outages.network import Network
from ogive.families.inventory.outages.outage import Outage
from ogive.families.inventory.outages.tasks import TASKS
from ogive.families.inventory.outages.tasks.task import NONE

# The routes a baseline will count, the moves it will try or the conflicts it will meet, before it guesses.
EFFORTS = {Strength.WEAK: 30, Strength.MEDIUM: 400, Strength.STRONG: 5000}


def search(brief: Brief, effort: int | None) -> Script:
    """Reads the network through the tools, and searches it. With no limit on effort, it is the reference."""
    task = next(task for task in TASKS.values() if brief.prompt.endswith(task.blank))
    plan = Outage.read(brief.prompt).survivors()
    try:
        name, arguments = next(plan)
        while True:
            seen = yield Move(calls=(ToolCall.of(name, **arguments),))
            name, arguments = plan.send(json.loads(seen.results[0]))
    except StopIteration as stop:
        network = stop.value
    yield Move(f"ANSWER: {task.solve(brief.prompt, network, effort)}")


def controls(case: Case) -> Iterator[Control]:
    task, answer = TASKS[case.tags["task"]], case.key["answer"]
    yield reply_control("the reference answer", Outcome.PASS, f"ANSWER: {answer}")
    yield reply_control("the same, in bold", Outcome.PASS, f"Found it.\n\n**ANSWER:** {answer}")
    reference = partial(search, case.brief, None)
    yield Control("solved through the tools", Outcome.PASS, reference, partial(check_within_budget, True))
    yield from budget_controls(case, f"ANSWER: {answer}")
    yield reply_control("silence", Outcome.UNREADABLE, "")
    yield reply_control("the prompt repeated", Outcome.UNREADABLE, case.brief.prompt)
    yield reply_control("always none", Outcome.PASS if answer == NONE else Outcome.WRONG, f"ANSWER: {NONE}")
    wrong_answers = list(task.wrong_answers(Network.of(**case.key["network"]), answer))
    for name, wrong in wrong_answers:
        yield reply_control(name, Outcome.WRONG, f"ANSWER: {wrong}")
    yield reply_control("two answers", Outcome.UNREADABLE, f"ANSWER: {answer} or {wrong_answers[0][1]}")
