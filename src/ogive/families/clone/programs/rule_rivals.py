"""A program's rivals, which differ from it by one edit, and the probes that tell them from it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ogive.families.clone.programs.rule_batch import (
    ACTIONS,
    FILE_FACTS,
    FLAGS,
    TEST_OF,
    Batch,
    Coded,
    Program,
    Skips,
    coded,
    members,
    tests_of,
)


class Vocabulary:
    """What the rules of a tool with this many flags, beside `skip`, can be made of."""

    def __init__(self, flags: int) -> None:
        self.flags = [TEST_OF[name] for name in ("skip", *FLAGS[:flags])]
        positive = [TEST_OF[name] for name in (*FILE_FACTS, "after-skipped")] + self.flags
        self.tests = [test + negated for test in positive for negated in (0, 1)]


def without(program: Program, place: int) -> Program:
    return program[:place] + program[place + 1 :]


def with_rule(program: Program, place: int, rule: Coded) -> Program:
    return [*program[:place], rule, *program[place + 1 :]]


def inserted(program: Program, place: int, rule: Coded) -> Program:
    return [*program[:place], rule, *program[place:]]


def showing(program: Program, batch: Batch) -> list[int]:
    """For each rule, the trees whose answer would change without it."""
    skips = batch.skips(program)
    return [batch.differing(without(program, place), skips) for place in range(len(program))]


def loosened(rule: Coded) -> list[Coded]:
    """The rule less each of its tests, if it has more than one."""
    tests = tests_of(rule)
    return [coded([t for t in tests if t != gone], *rule[3:]) for gone in tests if len(tests) > 1]


def rivals(program: Program, vocabulary: Vocabulary) -> Iterator[Program]:
    """Every way to drop or move one rule, to drop, add or change one test, or to change one effect."""
    for place, rule in enumerate(program):
        rest = without(program, place)
        yield rest
        for edited in _edits(rule, vocabulary):
            yield with_rule(program, place, edited)
        for other, passed in enumerate(program):
            # Moving it past a rule that it does not interact with makes no new program.
            if other != place and _interact(rule, passed):
                yield inserted(rest, other, rule)


def consistent_rivals(program: Program, vocabulary: Vocabulary, asked: Batch, skips: Skips) -> list[Program]:
    return [rival for rival in rivals(program, vocabulary) if asked.agrees(rival, skips)]


def telling_probes(program: Program, others: Sequence[Program], pool: Batch) -> list[int]:
    """Few of the pool's trees, by number, that tell the program from each other one that any of them does."""
    skips = pool.skips(program)
    splits = {pool.differing(other, skips) for other in others} - {0}
    left = [set(members(trees)) for trees in sorted(splits)]
    chosen = []
    while left:
        counts = Counter(number for numbers in left for number in numbers)
        best = max(sorted(counts), key=counts.__getitem__)
        chosen.append(best)
        left = [numbers for numbers in left if best not in numbers]
    return chosen


def _edits(rule: Coded, vocabulary: Vocabulary) -> Iterator[Coded]:
    tests = tests_of(rule)
    yield from loosened(rule)
    bases = [[test for test in tests if test != gone] for gone in tests]
    if len(tests) < 3:
        bases.append(tests)
    for base in bases:
        yield from (coded([*base, test], *rule[3:]) for test in vocabulary.tests if test not in tests)
    effects = ((action, flag) for action in range(len(ACTIONS)) for flag in vocabulary.flags)
    yield from (coded(tests, *effect) for effect in effects if effect != rule[3:])


def _interact(one: Coded, other: Coded) -> bool:
    def reads(reader: Coded, writer: Coded) -> bool:
        return writer[4] in reader[:3] or writer[4] + 1 in reader[:3]

    return reads(one, other) or reads(other, one) or (one[4] == other[4] and one[3] != other[3])
