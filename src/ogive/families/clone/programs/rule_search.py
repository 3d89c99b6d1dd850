"""A baseline's search: it anneals a list of rules until they fit its probes, then tests them with more."""

import math
from random import Random

from ogive.families.clone.programs.client import ask
from ogive.families.clone.programs.random_trees import random_tree
from ogive.families.clone.programs.rule_batch import (
    ACTIONS,
    SKIP,
    Batch,
    Coded,
    Program,
    Skips,
    coded,
    tests_of,
    written,
)
from ogive.families.clone.programs.rule_rivals import (
    Vocabulary,
    consistent_rivals,
    inserted,
    telling_probes,
    with_rule,
    without,
)

_POOL = 1000
_COOLING_STEPS = 4000  # For each rule. Then it heats up again, and every other time starts afresh.
_CHECKS = 20  # Fresh trees that a program must predict before it is believed.


class Annealer:
    def __init__(self, random: Random, vocabulary: Vocabulary, rules: int, work: int) -> None:
        self._random = random
        self._vocabulary = vocabulary
        self._rules = rules
        self._steps_left = work // (rules + 4)  # A step takes longer with more rules.

    def fit(self, program: Program, asked: Batch, skips: Skips) -> Program:
        """The program that got fewest files wrong, by the time that none is or the work is used up."""
        wrong = least = _files_wrong(program, asked, skips, math.inf)
        best, step, period = program, 0, _COOLING_STEPS * self._rules
        while least and step < self._steps_left:
            if step % (2 * period) == 2 * period - 1:
                program, wrong = [], _files_wrong([], asked, skips, math.inf)
            heat = len(asked.trees) / 20 * 0.4 ** (step % period / period)
            edited = self._edited(program)
            while self._random.random() < 0.3:
                edited = self._edited(edited)
            slack = _size(program) - _size(edited) + self._random.expovariate(1)
            limit = wrong + heat * slack
            if (now_wrong := _files_wrong(edited, asked, skips, limit)) <= limit:
                program, wrong = edited, now_wrong
                if wrong < least:
                    best, least = program, wrong
            step += 1
        self._steps_left -= step
        return best

    def _edited(self, program: Program) -> Program:
        random = self._random
        if not program or (random.random() < 0.25 and len(program) < self._rules * 1.3 + 2):
            return inserted(program, random.randint(0, len(program)), self._rule())
        place = random.randrange(len(program))
        rule, rest, choice = program[place], without(program, place), random.random()
        if choice < 0.07:
            return rest
        if choice < 0.22:
            return inserted(rest, random.randint(0, len(rest)), rule)
        if choice < 0.3:
            return with_rule(program, place, self._rule())
        if choice < 0.45:
            return with_rule(program, place, coded(rule[:3], *self._rule()[3:]))
        tests = [test for test in random.sample(rule[:3], 2) if test]
        if not tests or choice < 0.9:
            tests.append(random.choice(self._vocabulary.tests))
        return with_rule(program, place, coded(tests, *rule[3:]))

    def _rule(self) -> Coded:
        random = self._random
        tests = random.sample(self._vocabulary.tests, random.choice((1, 1, 2)))
        flag = random.choice((SKIP, random.choice(self._vocabulary.flags)))
        return coded(tests, random.randrange(len(ACTIONS)), flag)


def _size(program: Program) -> float:
    return sum(0.4 + 0.4 * len(tests_of(rule)) for rule in program)


def _files_wrong(program: Program, asked: Batch, skips: Skips, limit: float) -> int:
    """It stops counting once past the limit."""
    wrong = 0
    for got, expected in zip(asked.run(program), skips, strict=True):
        wrong += (got ^ expected).bit_count()
        if wrong > limit:
            break
    return wrong


def discover(rules: int, flags: int, budget: int, work: int, seed: int) -> str:
    random, vocabulary = Random(seed), Vocabulary(flags)
    annealer = Annealer(random, vocabulary, rules, work)
    trees = [random_tree(random) for _ in range(budget * 3 // 5)]
    pool = Batch([random_tree(random) for _ in range(_POOL)])
    program: Program = []
    while True:
        asked = Batch(trees)
        skips = asked.skips_of(list(map(ask, trees)))
        if program and asked.agrees(program, skips):
            return written(program)
        program = annealer.fit(program, asked, skips)
        if not asked.agrees(program, skips):
            return written(program)
        telling = telling_probes(program, consistent_rivals(program, vocabulary, asked, skips), pool)
        further = [pool.trees[number] for number in telling] + [random_tree(random) for _ in range(_CHECKS)]
        trees = (trees + further)[:budget]
