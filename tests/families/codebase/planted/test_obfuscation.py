import ast
import re

import pytest

from ogive.families.codebase.planted.guest.obfuscate import obfuscated
from ogive.families.codebase.planted.guest.obfuscation_steps import steps

CODE = '''
"""The module's docstring."""
import os.path

STEP_SIZE = 2  # A comment.


def scaled(amount, *, by_factor=STEP_SIZE):
    """A docstring."""
    running_total = 0

    def add_one(extra):
        nonlocal running_total
        running_total += extra

    for each_part in range(amount):
        add_one(by_factor)
    try:
        return running_total // amount
    except ZeroDivisionError as problem:
        return f"{type(problem).__name__} {running_total!r:>3}"


def only_a_docstring():
    """Nothing else."""


def reflected(shown_name):
    return "{shown_name}".format(**locals())


class Circle:
    pass


class Walker:
    default_depth = 3

    def __init__(self, default_depth=default_depth):
        self.__hidden_depth = default_depth

    def visit_Circle(self):
        return self.__hidden_depth

    def dispatched(self, shape):
        return getattr(self, "visit_" + type(shape).__name__)()

    @property
    def width(self):
        return 1

    @width.setter
    def width(self, fresh_value):
        self.__hidden_depth = fresh_value


def entry(given):
    walker = Walker()
    walker.width = given
    match [given, 2]:
        case [first_item, *other_items]:
            matched = first_item + len(other_items)
    return scaled(given, by_factor=5), walker.dispatched(Circle()), reflected(7), matched, os.path.sep
'''
STEPS = steps({"code.py": ast.parse(CODE)}, "assert entry(given=1)", {"path", "sep", "setter", "format"})


def rewritten(seed, code=CODE):
    return obfuscated({"code.py": code.encode()}, STEPS, seed)["code.py"]


def results(code):
    names = {}
    exec(code, names)
    return [names["entry"](given=number) for number in (0, 4)]


@pytest.mark.parametrize("seed", "abcdef")
def test_the_code_does_the_same_without_its_labels(seed):
    code = rewritten(seed)
    assert results(code) == results(CODE)
    gone = (
        "docstring comment STEP_SIZE scaled amount by_factor running_total add_one each_part problem Walker "
        "hidden_depth dispatched shape width fresh_value walker matched"
    )
    assert [word for word in gone.split() if word in code] == []


def test_the_seed_decides_names_and_order():
    assert rewritten("a") == rewritten("a")
    assert len({re.findall(r"^(\w+) = 2", rewritten(seed), re.MULTILINE)[0] for seed in "abcdef"}) == 6
    shapes = {re.sub(r"\w+", "", rewritten(seed)) for seed in "abcdef"}
    assert len(shapes) > 1


def test_a_bug_changes_its_own_line_and_no_other():
    sound, faulty = rewritten("a"), rewritten("a", CODE.replace("    walker.width = given\n", ""))
    (missing,) = set(sound.splitlines()) - set(faulty.splitlines())
    assert missing.endswith(" = given") and faulty == sound.replace(f"{missing}\n", "")
