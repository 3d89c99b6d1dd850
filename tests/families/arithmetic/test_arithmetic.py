import re
from collections import Counter
from itertools import pairwise

import pytest

from ogive.families.registry import load_family
from testkit.play import case_of

FAMILY = load_family("arithmetic")


def result(prompt, slip_at=None):
    """Runs the prompt's own lines as Python, apart from the product's reader."""
    modulus, values = int(re.search(r"modulo (\d+)", prompt)[1]), {}
    for number, name, expression in re.findall(r"^(?:(\d+)\. )?([a-z]) = (.+)$", prompt, re.MULTILINE):
        values[name] = (eval(expression, {}, values) + (number == str(slip_at))) % modulus
    return values[re.search(r"final value of ([a-z])", prompt)[1]]


@pytest.mark.parametrize(
    ("spec", "level"),
    [
        *(("arithmetic", level) for level in (1, 2, 5, 77, 2000)),
        ("arithmetic:registers=1", 50),
        ("arithmetic:registers=26,width=3", 300),
    ],
)
def test_the_key_is_the_result_of_the_prompt(spec, level):
    for index in range(3):
        case = case_of(load_family(spec), level, index)
        assert case.key["answer"] == result(case.brief.prompt)


def test_a_slip_at_any_step_changes_the_result():
    for index in range(10):
        case = case_of(FAMILY, 150, index)
        for step in range(1, case.tags["steps"] + 1):
            assert result(case.brief.prompt, slip_at=step) != case.key["answer"]


def test_the_numbers_widen_while_the_prompt_stays_short():
    sizes = [FAMILY.size(level) for level in FAMILY.dial.levels()]
    assert all(a <= b for lower, higher in pairwise(sizes) for a, b in zip(lower, higher, strict=True))
    assert (sizes[0], sizes[-1]) == ((1, 2, 1), (21, 206, 5))


def test_a_fixed_width_makes_steps_the_dial():
    family = load_family("arithmetic:width=4,registers=3")
    assert family.dial.name == "steps"
    assert case_of(family, 120).tags == {"steps": 120, "width": 4, "registers": 3}


@pytest.mark.parametrize("level", [1, 5])
def test_no_constant_guess_passes_three_in_a_hundred(level):
    answers = Counter(case_of(FAMILY, level, index).key["answer"] for index in range(1500))
    assert max(answers.values()) / 1500 < 0.03
