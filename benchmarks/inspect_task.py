"""A plain Inspect task: ready-made `sat` prompts, with each formula as its target, and ogive's reader."""

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.solver import generate
from sat_scoring import solves  # Copied beside the task.


@scorer(metrics=[accuracy()])
def satisfies():
    async def score(state, target):
        return Score(value=CORRECT if solves(state.output.completion, target.text) else INCORRECT)

    return score


@task
def switches(samples):
    return Task(dataset=json_dataset(samples), solver=generate(), scorer=satisfies())
