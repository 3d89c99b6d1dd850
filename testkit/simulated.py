"""A simulated model on `sat`, whose true threshold is known, and runs against it."""

import math
import re
import warnings
from collections import Counter
from random import Random

from pysat.solvers import Solver

import ogive
from testkit.server import PLAYERS

VARIABLES = 20


def clauses_of(prompt):
    lines = (re.findall(r"\(x(\d+) (ON|OFF)\)", line) for line in prompt.splitlines())
    return [[int(n) if state == "ON" else -int(n) for n, state in line] for line in lines if len(line) == 3]


def level_of(prompt):
    return len(clauses_of(prompt)) / VARIABLES


def answer(prompt, right=True):
    clauses = clauses_of(prompt)
    if right:
        with Solver(bootstrap_with=clauses) as solver:
            assert solver.solve()
            on = set(solver.get_model())
    else:
        on = {-literal for literal in clauses[0]}
    return "ANSWER: " + " ".join(f"x{n}={'T' if n in on else 'F'}" for n in range(1, VARIABLES + 1))


def solving(asked):
    return answer(asked.prompt)


def observer(threshold, scale=0.2):
    """Passes with a logistic chance, and always answers one prompt in the same way."""

    def script(asked):
        chance = 1 / (1 + math.exp((level_of(asked.prompt) - threshold) / scale))
        return answer(asked.prompt, Random(asked.prompt).random() < chance)

    return script


def chances_by_attempt(seed=0):
    """Gives each request a Random, which does not depend on the order in which the prompts arrive."""
    attempts = Counter()

    def random_for(asked):
        attempts[asked.prompt] += 1
        return Random(f"{seed} {attempts[asked.prompt]} {asked.prompt}")

    return random_for


def measure(server, out, families="sat", players=PLAYERS["chat"], **settings):
    """`ogive.run` against a server. A stop is in the card, so its warning is not needed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return ogive.run(players, families, out=out, base_url=server.url, **{"seed": "test", **settings})
