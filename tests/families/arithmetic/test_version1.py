import re
from collections import Counter

import pytest

from ogive.families.registry import load_family
from testkit.play import case_of

FAMILY = load_family("arithmetic@1")


def program_of(prompt):
    """Read apart from the product's own reader."""
    steps = re.findall(r"^\d+\. (\w+)\D+(\d+)\.$", prompt, re.MULTILINE)
    return int(re.search(r"Start with the number (\d+)", prompt)[1]), [(verb, int(n)) for verb, n in steps]


def result(value, steps):
    for verb, operand in steps:
        value = {"Add": value + operand, "Subtract": value - operand, "Multiply": value * operand}[verb]
    return value % 1000


@pytest.mark.parametrize("level", [1, 2, 5, 77, 2000])
def test_the_key_is_the_result_of_the_prompt(level):
    for index in range(10):
        case = case_of(FAMILY, level, index)
        start, steps = program_of(case.brief.prompt)
        assert len(steps) == level
        assert case.key["answer"] == result(start, steps)


def test_a_slip_or_a_skip_at_any_step_changes_the_result():
    for index in range(10):
        case = case_of(FAMILY, 30, index)
        start, steps = program_of(case.brief.prompt)
        for at in range(30):
            assert result(start, steps[:at] + steps[at + 1 :]) != case.key["answer"]
            for slip in (1, 10, 100, 125, 200, 500):
                assert result(start, [*steps[:at], ("Add", slip), *steps[at:]]) != case.key["answer"]


@pytest.mark.parametrize("level", [1, 5, 20])
def test_no_constant_guess_passes_two_in_a_hundred(level):
    answers = Counter(case_of(FAMILY, level, index).key["answer"] for index in range(1500))
    assert max(answers.values()) / 1500 < 0.01
