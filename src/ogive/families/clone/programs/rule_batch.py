"""Runs rules on many trees at once, with one bit of an integer for each tree."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.rule_tool import listing, parse_rules

FILE_FACTS = tuple(next(listing({"a": ["", 0o644]}))[1])
FLAGS = tuple("ABCDEFGHIJKLMNOPQ")
ACTIONS = ("set", "clear", "toggle")

# A test is a number: twice the place of its name here, and one more for "not".
NAMES = ("always", *FILE_FACTS, "after-skipped", "skip", *FLAGS)
TEST_OF = {name: 2 * place for place, name in enumerate(NAMES)}
ALWAYS, AFTER_SKIPPED, SKIP = TEST_OF["always"], TEST_OF["after-skipped"], TEST_OF["skip"]
SET, CLEAR, TOGGLE = range(3)

# Three tests, of which the spare ones are ALWAYS, then an action and the test of its flag.
Coded: TypeAlias = tuple[int, int, int, int, int]
Program: TypeAlias = list[Coded]
# For each line of the listings, the trees in which that line's file is skipped.
Skips: TypeAlias = list[int]


def coded(tests: Sequence[int], action: int, flag: int) -> Coded:
    first, second, third = sorted([*tests, ALWAYS, ALWAYS, ALWAYS], reverse=True)[:3]
    return first, second, third, action, flag


def tests_of(rule: Coded) -> list[int]:
    return [test for test in rule[:3] if test != ALWAYS]


def written(program: Program) -> str:
    """The rules as `parse_rules` reads them."""
    lines = []
    for rule in program:
        tests = " and ".join("not " * (test % 2) + NAMES[test // 2] for test in reversed(tests_of(rule)))
        lines.append(f"if {tests}: {ACTIONS[rule[3]]} {NAMES[rule[4] // 2]}\n")
    return "".join(lines)


def read_program(text: str) -> Program:
    return [
        coded([TEST_OF[name] + (not wanted) for name, wanted in tests], ACTIONS.index(action), TEST_OF[flag])
        for tests, action, flag in parse_rules(text)
    ]


def members(trees: int) -> list[int]:
    """The places of the bits that are set."""
    return [place for place, bit in enumerate(reversed(f"{trees:b}")) if bit == "1"]


class Batch:
    def __init__(self, trees: Sequence[Tree]) -> None:
        self.trees = trees
        self._paths = [sorted(tree) for tree in trees]
        rows = [[(True, *facts.values()) for _, facts in listing(tree)] for tree in trees]
        absent = (False,) * (1 + len(FILE_FACTS))
        # For each line, and each test of a file's facts, the trees that pass it.
        self._lines: list[list[int]] = []
        for line in range(max(map(len, trees), default=0)):
            columns = zip(*(row[line] if line < len(row) else absent for row in rows), strict=True)
            true = list(map(_bits, columns))
            self._lines.append([passing for each in true for passing in (each, each ^ true[0])])

    def run(self, program: Program) -> Iterator[int]:
        """Line by line, the trees in which that file is skipped."""
        everyone = (1 << len(self.trees)) - 1
        passes = [0, everyone] * len(NAMES)
        for facts in self._lines:
            passes[:AFTER_SKIPPED] = facts
            passes[AFTER_SKIPPED : SKIP + 2] = passes[SKIP], passes[SKIP + 1], 0, everyone
            for first, second, third, action, flag in program:
                changed = passes[first] & passes[second] & passes[third]
                if action == SET:
                    changed &= passes[flag + 1]
                elif action == CLEAR:
                    changed &= passes[flag]
                passes[flag] ^= changed
                passes[flag + 1] ^= changed
            yield passes[SKIP] & facts[ALWAYS]

    def skips(self, program: Program) -> Skips:
        return list(self.run(program))

    def agrees(self, program: Program, skips: Skips) -> bool:
        return all(map(int.__eq__, self.run(program), skips))

    def differing(self, program: Program, skips: Skips) -> int:
        """The trees on which the program gives another answer."""
        trees = 0
        for got, expected in zip(self.run(program), skips, strict=True):
            trees |= got ^ expected
        return trees

    def differs_often(self, program: Program, skips: Skips, count: float) -> bool:
        """Whether it gives another answer on at least this many trees. It stops as soon as that is known."""
        trees = 0
        for got, expected in zip(self.run(program), skips, strict=True):
            trees |= got ^ expected
            if trees.bit_count() >= count:
                return True
        return False

    def answers(self, skips: Skips) -> list[list[str]]:
        """For each tree, the paths skipped."""
        found: list[list[str]] = [[] for _ in self.trees]
        for line, trees in enumerate(skips):
            for number in members(trees):
                found[number].append(self._paths[number][line])
        return found

    def skips_of(self, answers: Sequence[list[str]]) -> Skips:
        skips = [0] * len(self._lines)
        for number, answer in enumerate(answers):
            for path in answer:
                skips[self._paths[number].index(path)] |= 1 << number
        return skips


_DIGITS = bytes.maketrans(b"\0\1", b"01")


def _bits(column: Sequence[bool]) -> int:
    return int(bytes(column)[::-1].translate(_DIGITS), 2)
