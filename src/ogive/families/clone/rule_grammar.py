"""Draws a hidden program: rules of up to three tests and one effect, every part of which matters."""

from random import Random

from ogive.families.clone.programs.rule_batch import (
    AFTER_SKIPPED,
    CLEAR,
    FILE_FACTS,
    SET,
    SKIP,
    TEST_OF,
    TOGGLE,
    Batch,
    Coded,
    Program,
    coded,
)
from ogive.families.clone.programs.rule_rivals import Vocabulary, loosened, with_rule, without

PATH_FACTS = FILE_FACTS[: FILE_FACTS.index("executable")]

MIN_SHOWN = 0.08  # The share of trees whose answer each rule, and each of its tests, must change.
_SKIPPED_FILES = (0.15, 0.75)  # Outside these shares, an answer says too little.
_STATE_TESTS = 0.7  # The share of second and third tests that look at a flag, or at the last line's verdict.
_OVERRULING = 6  # About as many rules as may set or clear `skip`. More would mask the rules before them.
_ROUNDS = 60


def flag_count(rules: int) -> int:
    """The flags that carry state from line to line."""
    return 0 if rules < 3 else 1 + rules // 8


def draw_program(random: Random, rules: int, survey: Batch, *, path_only: bool) -> Program:
    """Draw rules, and draw again those that hardly show on the survey's trees, until none is left."""
    grammar = _Grammar(random, rules, path_only)
    while True:
        program = [grammar.rule(flag) for flag in grammar.targets()]
        for _ in range(_ROUNDS):
            idle = _idle_rules(program, survey)
            if not idle:
                break
            for place in idle:
                grammar.redraw(program, place)
        if not idle and _SKIPPED_FILES[0] <= _share_skipped(program, survey) <= _SKIPPED_FILES[1]:
            return program


class _Grammar:
    def __init__(self, random: Random, rules: int, path_only: bool) -> None:
        flags = flag_count(rules)
        self._random = random
        self._rules = rules
        self._facts = [TEST_OF[name] for name in (PATH_FACTS if path_only else FILE_FACTS)]
        self._carried = Vocabulary(flags).flags[1:]
        self._state = [AFTER_SKIPPED, SKIP, *self._carried, *self._carried] if flags else []

    def targets(self) -> list[int]:
        """The flag that each rule changes. Half of them change `skip`."""
        carrying = self._rules // 2 if self._carried else 0
        flags = [self._carried[n % len(self._carried)] for n in range(carrying)]
        flags += [SKIP] * (self._rules - carrying)
        self._random.shuffle(flags)
        return flags

    def rule(self, flag: int, reading: int | None = None) -> Coded:
        random = self._random
        # Every rule tests the file, so that a probe can stop it from firing.
        names = {random.choice(self._facts)} | ({reading} if reading else set())
        size = random.choice((1, 2, 2, 2, 2, 3, 3, 3))
        while len(names) < size:
            on_state = self._state and random.random() < _STATE_TESTS
            names.add(random.choice(self._state if on_state else self._facts))
        tests = [name + (random.random() < 0.3) for name in sorted(names)]
        overruling = min(0.5, 2 * _OVERRULING / self._rules) if flag == SKIP else 0.6
        action = random.choice((SET, CLEAR)) if random.random() < overruling else TOGGLE
        return coded(tests, action, flag)

    def redraw(self, program: Program, place: int) -> None:
        flag = program[place][4]
        program[place] = self.rule(flag)
        # No change to a flag can show unless some other rule reads it.
        others = [rule for rule in program if rule[4] != flag]
        if flag != SKIP and not any(flag in rule[:3] or flag + 1 in rule[:3] for rule in others):
            reader = program.index(self._random.choice(others))
            program[reader] = self.rule(program[reader][4], reading=flag)


def _idle_rules(program: Program, survey: Batch) -> list[int]:
    """The rules that hardly show; or if all do, those with a test that hardly does."""
    skips = survey.skips(program)

    def shows(edited: Program) -> bool:
        return survey.differs_often(edited, skips, MIN_SHOWN * len(survey.trees))

    return [place for place in range(len(program)) if not shows(without(program, place))] or [
        place
        for place, rule in enumerate(program)
        if not all(shows(with_rule(program, place, looser)) for looser in loosened(rule))
    ]


def _share_skipped(program: Program, survey: Batch) -> float:
    return sum(trees.bit_count() for trees in survey.run(program)) / sum(map(len, survey.trees))
