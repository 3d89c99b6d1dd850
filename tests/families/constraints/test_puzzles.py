import re
from collections import Counter
from itertools import pairwise
from random import Random

import pysat.solvers
import pytest

from ogive.core.cases import Draw
from ogive.families.constraints.levels import LEVELS
from ogive.families.puzzles.class_balance import should_be_solvable
from ogive.families.puzzles.generators.by_search import generate_by_search
from ogive.families.puzzles.puzzle import Kind, Puzzle
from ogive.families.puzzles.reference_solver import ReferenceSolver, measure_search
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead
from ogive.families.puzzles.wording import describe, read_puzzle
from testkit import puzzle_checker as checker
from testkit.play import case_of, prepared

FAMILY = prepared("constraints")
COUNTS = {**dict.fromkeys(range(1, 11), 10), 11: 5, 12: 5, 14: 5}


@pytest.fixture(scope="module")
def cases():
    return {level: [case_of(FAMILY, level, i) for i in range(count)] for level, count in COUNTS.items()}


def puzzle_of(case):
    return Puzzle.from_json(case.world["puzzle"])


def test_labels_agree_with_brute_force(cases):
    for case in cases[1] + cases[2] + cases[3]:
        assert any(checker.brute_force(case.brief.prompt)) == case.key["solvable"]


@pytest.mark.parametrize("level", COUNTS)
def test_an_independent_checker_confirms_each_key(cases, level):
    assert {case.key["solvable"] for case in cases[level]} == {True, False}
    for case in cases[level]:
        assert checker.key_is_right(case.brief.prompt, case.key)
        assert case.tags["solvable"] is case.key["solvable"]
        if not case.key["solvable"]:
            assert case.key["minimal_core"] == (level <= 7)
            assert level > 7 or checker.core_is_minimal(case.brief.prompt, case.key)


def test_each_case_needs_the_search_that_its_level_and_its_tag_say(cases):
    for level in COUNTS:
        fewest, most = LEVELS[level].dead_ends
        for case in cases[level]:
            measured = measure_search(read_puzzle(case.brief.prompt), 0, 100_000).dead_ends
            assert fewest <= measured == case.tags["dead_ends"] <= most


def test_the_bands_rise_steadily_over_the_whole_dial():
    assert tuple(LEVELS) == FAMILY.dial.levels()
    floors = [LEVELS[level].dead_ends[0] for level in range(5, 26)]
    assert all(1.3 < higher / lower < 1.6 for lower, higher in pairwise(floors))


def test_high_levels_have_no_shortcut(cases):
    for puzzle in map(puzzle_of, cases[12] + cases[14]):
        assert not refuted_by_lookahead(puzzle)
        assert not has_clique(puzzle)


def test_a_level_with_no_upper_bound_outlasts_its_search_and_has_a_right_key():
    case = case_of(prepared("constraints:solvable=1"), 21)
    assert checker.key_is_right(case.brief.prompt, case.key)
    assert case.tags["dead_ends"] == 1100
    assert not ReferenceSolver(puzzle_of(case)).search(0, 1100).decided
    assert len(case.brief.prompt) < 20_000


def test_every_kind_of_constraint_appears(cases):
    assert {rule.kind for case in cases[10] for rule in puzzle_of(case).constraints} == set(Kind)


@pytest.mark.parametrize("level", [1, 3, 4, 7, 10])
def test_twins_have_the_same_words_and_differ_in_two_constraints(level):
    for seed in range(4):
        yes, no = (generate_by_search(LEVELS[level], Random(seed), solvable=x).puzzle for x in (True, False))
        assert len(set(yes.constraints) - set(no.constraints)) == 2
        assert len(set(yes.constraints)) == len(yes.constraints) == len(no.constraints)
        assert Counter(re.findall(r"\w+", describe(yes))) == Counter(re.findall(r"\w+", describe(no)))


def test_another_sat_solver_gives_the_same_cases(cases, monkeypatch):
    monkeypatch.setattr(pysat.solvers, "Minisat22", pysat.solvers.Cadical153)
    for level in (6, 9):
        assert [case_of(FAMILY, level, index) for index in range(5)] == cases[level][:5]


def test_options_of_presentation_leave_the_puzzle_alone(cases):
    other = case_of(prepared("constraints:framing=find-or-refute,actions=text"), 7, 3)
    assert (other.world, other.key) == (cases[7][3].world, cases[7][3].key)
    assert other.brief.prompt.startswith("Find a valid assignment, or determine that none exists.\n")
    assert case_of(prepared("constraints:framing=find"), 1).brief.prompt.startswith(
        "Find a valid assignment.\n"
    )


@pytest.mark.parametrize("spec", ["constraints", "constraints:actions=text"])
def test_no_word_hints_that_a_puzzle_may_be_impossible(spec):
    brief = case_of(prepared(spec), 10).brief
    assert brief.prompt.startswith("Explore the following system.\n\nEntities")
    hints = "solv|solution|satisf|possib|valid|goal|find|must|should|puzzle|correct|fail|success|exist"
    assert not re.search(hints, f"{brief.prompt} {brief.tools}", re.IGNORECASE)


def test_text_and_violations_mean_what_the_checker_reads(cases):
    random = Random(0)
    for case in cases[10] + cases[14]:
        puzzle, rules = puzzle_of(case), checker.read(case.brief.prompt)[2]
        assert read_puzzle(describe(puzzle)) == puzzle
        state = {entity: random.choice(puzzle.properties) for entity in puzzle.entities}
        broken = [n for n, rule in enumerate(rules, 1) if not checker.holds([rule], state)]
        assert puzzle.violations(state) == broken
        part = dict(random.sample(sorted(state.items()), 6))
        assert set(puzzle.violations(part)) <= set(broken)


def dealt(secret, share, count):
    return [
        should_be_solvable(Draw.of(secret, "constraints", 1, 3, index), share, 8) for index in range(count)
    ]


@pytest.mark.parametrize("percent", [0, 10, 25, 34, 50, 60, 85, 100])
def test_the_share_is_exact_wherever_it_can_be(percent):
    hand = dealt("a", percent / 100, 100)
    for count in range(1, 101):
        if count * percent % 100 == 0:
            assert sum(hand[:count]) == count * percent // 100


def test_the_deal_is_shuffled_and_even_across_levels():
    hands = [dealt(str(secret), 0.6, 50) for secret in range(60)]
    assert len({tuple(hand) for hand in hands}) == len(hands)
    assert all(20 <= sum(place) <= 50 for place in zip(*hands, strict=True))
    assert all(2 <= sum(hand[level::8]) <= 5 for hand in hands for level in range(8))
