"""The scorer of a plain lm-eval task on ready-made `sat` prompts, with ogive's reader."""

import json

from ogive import read_assignment

VARIABLES = 20


def process_results(sample, replies):
    values = read_assignment(replies[0], VARIABLES) or {}
    true = {number if on else -number for number, on in enumerate(values.values(), 1)}
    return {"acc": float(not any(map(true.isdisjoint, json.loads(sample["target"]))))}
