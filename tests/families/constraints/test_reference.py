"""The reference solver and the shortcuts, against the independent checker."""

from itertools import combinations
from random import Random

import pytest

from ogive.families.puzzles.propagation import Propagator
from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle
from ogive.families.puzzles.reference_solver import ReferenceSolver, measure_search
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead, refuted_by_propagation
from ogive.families.puzzles.wording import describe
from testkit import puzzle_checker as checker

PROPERTIES = ("red", "blue", "green", "yellow")


def random_puzzle(seed):
    random = Random(seed)
    entities, properties = tuple("ABCDEF"), PROPERTIES[: random.randint(2, 3)]
    rules = []
    for kind in random.choices([*Kind, *[Kind.DIFFERENT] * 5], k=random.randint(2, 12)):
        if kind.counting:
            size, named, count = random.randint(3, 5), 1, random.randint(1, 2)
        else:
            size, named = {Kind.IS: (1, 1), Kind.IS_NOT: (1, 1), Kind.CONDITIONAL: (2, 2)}.get(kind, (2, 0))
            count = 0
        names = tuple(random.sample(entities, size)), tuple(random.choices(properties, k=named))
        rules.append(Constraint(kind, *names, count))
    return Puzzle(entities, properties, tuple(rules))


def mutually_different(entities, properties):
    rules = tuple(Constraint(Kind.DIFFERENT, pair) for pair in combinations(entities, 2))
    return Puzzle(tuple(entities), PROPERTIES[:properties], rules)


def test_the_solver_and_the_shortcuts_agree_with_brute_force():
    labels = []
    for puzzle in map(random_puzzle, range(300)):
        solutions = list(checker.brute_force(describe(puzzle)))
        labels.append(bool(solutions))
        for reverse in (False, True):
            search = ReferenceSolver(puzzle).search(0, 1000, reverse=reverse)
            assert search.decided
            assert search.solution in (solutions or [None])
        assert not (solutions and refuted_by_lookahead(puzzle))
    assert 50 < sum(labels) < 250


def test_propagation_leaves_what_the_checker_leaves():
    for puzzle in map(random_puzzle, range(300)):
        propagator = Propagator(puzzle)
        domains = propagator.start()
        left = {pair for pair, bit in propagator.bit.items() if bit & domains}
        assert left == checker.supported(describe(puzzle))


@pytest.mark.parametrize(("entities", "lookahead", "dead_ends"), [("ABC", True, 2), ("ABCDE", False, 24)])
def test_a_pigeonhole_clique(entities, lookahead, dead_ends):
    puzzle = mutually_different(entities, len(entities) - 1)
    assert has_clique(puzzle)
    assert not has_clique(Puzzle(puzzle.entities, puzzle.properties, puzzle.constraints[1:]))
    assert not refuted_by_propagation(puzzle)
    assert refuted_by_lookahead(puzzle) is lookahead
    assert measure_search(puzzle, 0, 100).dead_ends == dead_ends


def test_a_search_stops_at_its_limit_and_a_band_is_kept():
    puzzle = mutually_different("ABCDE", 4)
    assert not ReferenceSolver(puzzle).search(0, 10).decided
    assert measure_search(puzzle, 24, 24)
    assert measure_search(puzzle, 25, 100) is None
    assert measure_search(puzzle, 0, 23) is None
