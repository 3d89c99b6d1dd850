"""A plain Inspect task: ready-made `sat` prompts, with each formula as its target, and ogive's reader."""

import json

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.solver import generate

from ogive import read_assignment

VARIABLES = 20


@scorer(metrics=[accuracy()])
def satisfies():
    async def score(state, target):
        values = read_assignment(state.output.completion, VARIABLES) or {}
        true = {number if on else -number for number, on in enumerate(values.values(), 1)}
        return Score(value=INCORRECT if any(map(true.isdisjoint, json.loads(target.text))) else CORRECT)

    return score


@task
def switches(samples):
    return Task(dataset=json_dataset(samples), solver=generate(), scorer=satisfies())
