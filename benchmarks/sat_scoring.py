"""How the peers score a reply to a ready-made `sat` prompt: with ogive's reader, against its formula."""

import json

from ogive import read_assignment

VARIABLES = 20


def solves(reply, formula):
    values = read_assignment(reply, VARIABLES) or {}
    true = {number if on else -number for number, on in enumerate(values.values(), 1)}
    return not any(map(true.isdisjoint, json.loads(formula)))


def process_results(sample, replies):
    """In the form that lm-eval calls."""
    return {"acc": float(solves(replies[0], sample["target"]))}
