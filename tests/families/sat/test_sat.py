import re
from collections import Counter
from itertools import product
from random import Random

import pytest

from ogive.core.errors import UsageError
from ogive.core.family import say
from ogive.families.registry import load_family
from ogive.families.sat.formulas import first_solution, random_formula
from testkit.play import case_of, play

CLAUSE = re.compile(r"\(x(\d+) (ON|OFF)\) or \(x(\d+) (ON|OFF)\) or \(x(\d+) (ON|OFF)\)")


def clauses_of(prompt):
    """Read apart from the product's own reader."""
    found = filter(None, map(CLAUSE.search, prompt.splitlines()))
    return [[(int(match[i]), match[i + 1] == "ON") for i in (1, 3, 5)] for match in found]


def holds(clauses, values):
    return all(any(values[number - 1] == on for number, on in clause) for clause in clauses)


def test_the_solver_agrees_with_brute_force():
    random, verdicts = Random(0), Counter()
    for _ in range(150):
        variables = random.randint(4, 8)
        formula = random_formula(variables, round(variables * random.uniform(1, 6.5)), random)
        clauses = [[(abs(literal), literal > 0) for literal in clause] for clause in formula]
        settings = map(list, product((False, True), repeat=variables))
        expected = next((values for values in settings if holds(clauses, values)), None)
        assert first_solution(formula, variables) == expected
        verdicts[expected is None] += 1
    assert min(verdicts[True], verdicts[False]) > 15


@pytest.mark.parametrize(
    ("spec", "level"), [("sat-size", 4), ("sat:variables=4", 2), ("sat:variables=4", 5.5)]
)
def test_exactly_the_satisfying_settings_pass(spec, level):
    family = load_family(spec)
    for index in range(3):
        case = case_of(family, level, index)
        outcomes = []
        for values in product((False, True), repeat=4):
            reply = "ANSWER: " + " ".join(f"x{i}={'FT'[value]}" for i, value in enumerate(values, 1))
            outcomes.append(play(family, case, say(reply))[1].outcome)
            assert outcomes[-1] == ("pass" if holds(clauses_of(case.brief.prompt), values) else "wrong")
        assert "pass" in outcomes


@pytest.mark.parametrize(
    ("spec", "level", "variables", "count"),
    [
        ("sat", 2, 20, 40),
        ("sat", 3.35, 20, 67),
        ("sat:high=7.2", 7.2, 20, 144),
        ("sat:variables=50", 4.26, 50, 213),
        ("sat-size", 4, 4, 17),
        ("sat-size", 150, 150, 639),
    ],
)
def test_a_prompt_has_the_stated_distinct_clauses_and_its_key_solves_them(spec, level, variables, count):
    case = case_of(load_family(spec), level)
    clauses = clauses_of(case.brief.prompt)
    assert len(clauses) == len(set(map(frozenset, clauses))) == count
    assert all(len({number for number, _ in clause}) == 3 for clause in clauses)
    assert list(case.key["assignment"]) == [f"x{i}" for i in range(1, variables + 1)]
    assert holds(clauses, list(case.key["assignment"].values()))


def test_clauses_are_drawn_uniformly():
    random = Random(1)
    counts = Counter(clause for _ in range(800) for clause in random_formula(5, 10, random))
    assert len(counts) == 80
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 112  # Chi-square's 99th percentile.


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("variables=100", "Almost no formula .* Use sat:variables=100,high=4.9"),
        ("variables=50,high=7.2", "Almost no formula"),
        ("variables=4,high=7.2", "Almost no formula"),
        ("variables=3", "variables"),
        ("variables=100000", "variables"),
        ("high=7.3", "7.2"),
        ("low=5,high=3", "no range"),
        ("low=3.01,high=3.06", "no range"),
        ("low=1e308", "low"),
    ],
)
def test_hopeless_options_are_refused(options, words):
    with pytest.raises(UsageError, match=words):
        load_family(f"sat:{options}")


@pytest.mark.parametrize(
    "spec", ["sat:variables=4,high=6.75", "sat:variables=5,high=7.2", "sat:variables=30,high=6.37"]
)
def test_the_highest_level_allowed_can_be_generated(spec):
    family = load_family(spec)
    assert case_of(family, family.dial.levels()[-1]).key["assignment"]
