"""The puzzles of the latest version: their keys, their twins and the search that they need."""

import re
from collections import Counter
from random import Random

import pytest

from ogive.core.cases import Draw
from ogive.families.constraints_shell.levels import TOP_LEVEL, dead_ends_at, shape_of
from ogive.families.puzzles.generators.planted import PlantedShape, draw_twins, generate_planted
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.reference_solver import ReferenceSolver
from ogive.families.puzzles.sat_solver import SatSolver
from ogive.families.puzzles.wording import describe
from testkit.play import case_of
from testkit.puzzle_checker import is_parity_conflict, key_is_right


@pytest.mark.parametrize("solvable", [True, False])
@pytest.mark.parametrize("level", [1, 2, 3, 4, 5, 6, 9, 14])
def test_a_case_has_a_right_key_and_its_levels_search(find, level, solvable):
    case = find(level, solvable=solvable)
    assert key_is_right(describe(Puzzle.from_json(case.world["puzzle"])), case.key)
    assert dead_ends_at(level) // 4 <= case.tags["dead_ends"] <= dead_ends_at(level) * 4


@pytest.mark.parametrize("level", range(4, TOP_LEVEL + 1, 3))
def test_planted_twins_have_the_same_words_and_opposite_keys(level):
    twins = draw_twins(shape_of(level), Random(level))
    yes, no = describe(twins.solvable), describe(twins.unsolvable)
    assert Counter(re.findall(r"\w+", yes)) == Counter(re.findall(r"\w+", no))
    assert key_is_right(yes, {"solvable": True, "solution": twins.solution})
    core = twins.unsolvable.numbers_of(twins.core)
    assert is_parity_conflict(no, core) and not is_parity_conflict(no, core[1:])


@pytest.mark.parametrize("seed", range(10))
def test_a_solver_agrees_that_the_core_alone_conflicts(seed):
    twins = draw_twins(shape_of(6 + seed % 4), Random(seed))
    with SatSolver(twins.unsolvable.entities, twins.unsolvable.properties) as solver:
        *rules, last = twins.core
        for rule in rules:
            solver.add(rule)
        assert not solver.allows(last)


def test_the_estimate_is_exact_for_a_narrow_tree_and_close_for_a_wide_one():
    for seed in range(3):
        solver = ReferenceSolver(draw_twins(shape_of(5), Random(seed)).unsolvable)
        counted = solver.search(0, 10**6).dead_ends
        assert solver.estimate_dead_ends(width=10**6) == counted > 200
        assert counted / 2 < solver.estimate_dead_ends() < counted * 2


def test_a_search_with_enough_time_finds_a_planted_solution(find):
    puzzle = Puzzle.from_json(find(6, solvable=True).world["puzzle"])
    assert puzzle.solved_by(ReferenceSolver(puzzle).search(1, 10**6).solution)


def test_twins_outside_the_band_are_passed_over():
    shape = PlantedShape(24, 75, (170, 400))
    made = [generate_planted(shape, Random(1), solvable=solvable) for solvable in (True, False)]
    assert all(170 <= each.dead_ends <= 400 for each in made)


def test_giving_up_is_right_once_in_every_four_cases(shell):
    for secret in "abc":
        dealt = [shell.is_solvable(Draw.of(secret, shell.name, 2, TOP_LEVEL, index)) for index in range(24)]
        assert [sum(dealt[start : start + 4]) for start in range(0, 24, 4)] == [3] * 6
    assert shell.design.guess == 0.25


def test_the_prompt_is_neutral_and_the_limits_follow_it(shell):
    assert case_of(shell, 1).brief.prompt.startswith("Explore the following system.\n")
    assert shell.describe_limits(300, None).startswith("You have 5 minutes")
