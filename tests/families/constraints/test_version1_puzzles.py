"""The generator of version 1, which `constraints-shell@1` uses too."""

from collections import Counter
from random import Random
from statistics import median

import pysat.solvers
import pytest

from ogive.families.constraints.version1 import shape_of
from ogive.families.puzzles.baseline_solvers import backtrack, greedy
from ogive.families.puzzles.generators.by_size import SizeShape, generate_by_size
from ogive.families.puzzles.puzzle import Kind, Puzzle
from testkit import puzzle_checker as checker
from testkit.play import case_of, prepared

FAMILY = prepared("constraints@1")
LEVELS = range(1, 21)


@pytest.fixture(scope="module")
def cases():
    return {level: [case_of(FAMILY, level, i) for i in range(20 if level <= 10 else 5)] for level in LEVELS}


def puzzle_of(case):
    return Puzzle.from_json(case.world["puzzle"])


def test_labels_agree_with_brute_force(cases):
    for case in (case for level in range(1, 7) for case in cases[level]):
        assert next(checker.brute_force(case.brief.prompt), None) == case.key.get("solution")


@pytest.mark.parametrize("level", LEVELS)
def test_an_independent_checker_confirms_each_key(cases, level):
    for case in cases[level]:
        assert checker.key_is_right(case.brief.prompt, case.key)
        assert case.key["solvable"] or checker.core_is_minimal(case.brief.prompt, case.key)
        assert case.tags["solvable"] is case.key["solvable"]


def test_the_checker_catches_a_false_key(cases):
    solvable, unsolvable = (next(c for c in cases[8] if c.key["solvable"] is want) for want in (True, False))
    everything = list(range(1, len(puzzle_of(unsolvable).constraints) + 1))
    all_red = dict.fromkeys(solvable.key["solution"], "red")
    assert not checker.key_is_right(solvable.brief.prompt, {"solvable": True, "solution": all_red})
    assert not checker.key_is_right(unsolvable.brief.prompt, {**unsolvable.key, "core": everything[:2]})
    assert not checker.core_is_minimal(unsolvable.brief.prompt, {"core": everything})


def test_sizes_and_budgets(cases):
    def sizes(level):
        puzzles = map(puzzle_of, cases[level])
        return {(len(p.entities), len(p.properties), len(p.constraints)) for p in puzzles}

    assert sizes(1) == {(3, 2, 3)}
    assert all(10 <= n <= 12 and k == 4 and 30 <= m <= 40 for n, k, m in sizes(10))
    assert {n for n, _, _ in sizes(20)} <= {30, 31}
    assert cases[10][0].world["budget"] == 15
    assert all(cases[level][0].world["budget"] >= shape_of(level).entities[1] + 3 for level in LEVELS)
    assert {rule.kind for case in cases[10] for rule in puzzle_of(case).constraints} == set(Kind)


def test_cores_grow_with_the_level(cases):
    cores = {level: [len(c.key["core"]) for c in cases[level] if "core" in c.key] for level in LEVELS}
    assert all(min(cores[level]) >= shape_of(level).core for level in LEVELS)
    assert median(cores[3]) < median(cores[6]) < median(cores[10]) < median(cores[20])


def test_some_cores_are_pigeonhole_cliques(cases):
    cliques = [c for level in LEVELS for c in cases[level] if c.tags["clique"] and "core" in c.key]
    assert len(cliques) >= 5
    for case in cliques:
        puzzle = puzzle_of(case)
        core, members = [puzzle.constraints[n - 1] for n in case.key["core"]], len(puzzle.properties) + 1
        assert {rule.kind for rule in core} == {Kind.DIFFERENT}
        assert Counter(Counter(name for rule in core for name in rule.entities).values()) == {
            members - 1: members
        }


@pytest.mark.parametrize("level", [1, 4, 7, 10, 14])
def test_twins_differ_in_one_constraint_of_the_same_form(level):
    for seed in range(4):
        yes, no = (generate_by_size(shape_of(level), Random(seed), solvable=x).puzzle for x in (True, False))
        ((ours, theirs),) = [(a, b) for a, b in zip(yes.constraints, no.constraints, strict=True) if a != b]
        assert (ours.kind, ours.count, len(ours.entities)) == (
            theirs.kind,
            theirs.count,
            len(theirs.entities),
        )


def test_another_sat_solver_gives_the_same_cases(cases, monkeypatch):
    monkeypatch.setattr(pysat.solvers, "Minisat22", pysat.solvers.Cadical153)
    assert [case_of(FAMILY, 9, index) for index in range(10)] == cases[9][:10]


def test_searches_are_right_whenever_they_decide(cases):
    for case in cases[5] + cases[9]:
        for look_ahead in (False, True):
            found = backtrack(puzzle_of(case), 200, look_ahead=look_ahead)
            assert not found.decided or (found.solution is not None) == case.key["solvable"]
            assert found.solution is None or puzzle_of(case).solved_by(found.solution)


def test_a_dense_shape_is_hard_by_structure():
    mix = {Kind.DIFFERENT: 12, Kind.IS_NOT: 4, Kind.CONDITIONAL: 3, Kind.SAME: 0.3, Kind.AT_MOST: 1}
    shape = SizeShape((60, 60), 8, (300, 300), mix, core_entities=6, dense=18, spread=110, mismatch=3)
    puzzle = generate_by_size(shape, Random(0), solvable=True).puzzle
    assert len(puzzle.constraints) == 300
    assert not puzzle.solved_by(greedy(puzzle))
    assert not backtrack(puzzle, 5000, look_ahead=False).decided
    assert backtrack(puzzle, 5000, look_ahead=True).solution
