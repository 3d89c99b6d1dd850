"""Generates twin puzzles that need a given amount of search.

The twins differ in that two constraints of one kind have swapped an entity. So they have exactly the same
words, and no count of words, kinds or mentions can tell them apart.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from random import Random

from ogive.core.moves import Json
from ogive.families.puzzles.generators import MAX_ATTEMPTS, GeneratedPuzzle, make_names
from ogive.families.puzzles.generators.random_constraints import random_constraints, shuffled
from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle
from ogive.families.puzzles.reference_solver import ReferenceResult, is_undecided_after, measure_search
from ogive.families.puzzles.sat_solver import SatSolver
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead

_MAX_CONFLICTS_TRIED = 5  # As the last constraint, before starting again.
_MAX_SWAPS_TRIED = 4  # For each of those.
_MAX_ENTITIES_FOR_CORE = 20  # Shrinking a conflict takes a proof for each constraint, which gets slow.

# The kinds that name a property keep properties from being interchangeable, which would be a shortcut.
EVERY_KIND = {
    Kind.DIFFERENT: 40.0,
    Kind.SAME: 0.3,
    Kind.IS: 0.3,
    Kind.IS_NOT: 3.5,
    Kind.CONDITIONAL: 4.0,
    Kind.AT_MOST: 1.0,
    Kind.AT_LEAST: 0.6,
    Kind.EXACTLY: 0.4,
}


@dataclass(frozen=True)
class SearchShape:
    entities: int
    properties: int
    mix: Mapping[Kind, float]  # The weight of each kind.
    # The minimum and maximum for both twins. With no maximum, the search stops once it passes the minimum.
    dead_ends: tuple[int, int | None]
    shortcuts: bool = False  # Whether lookahead or a clique may show that there is no solution.


def generate_by_search(shape: SearchShape, random: Random, *, solvable: bool) -> GeneratedPuzzle:
    """One of a pair. The same random state gives the same pair, whichever twin is asked for."""
    entities, properties = make_names(shape.entities, shape.properties)
    for _ in range(MAX_ATTEMPTS):
        with SatSolver(entities, properties) as solver:
            rules = random_constraints(entities, properties, shape.mix, random)
            for last in islice(_conflicting(solver, rules), _MAX_CONFLICTS_TRIED):
                unsolvable = Puzzle(entities, properties, (*solver.constraints, last))
                refutation = _refutation(unsolvable, shape)
                if refutation is None:
                    continue
                found = _solvable_twin(unsolvable, shape, random)
                if found is None:
                    continue
                twin, search = found
                clique = has_clique(unsolvable)
                if solvable:
                    key = {"solvable": True, "solution": search.solution}
                    return GeneratedPuzzle(shuffled(twin, random), key, clique, search.dead_ends)
                puzzle = shuffled(unsolvable, random)
                return GeneratedPuzzle(puzzle, _key(puzzle, solver, last), clique, refutation.dead_ends)
    raise ValueError(f"No pair of puzzles has this shape: {shape}")


def _conflicting(solver: SatSolver, rules: Iterator[Constraint]) -> Iterator[Constraint]:
    """Add each constraint that leaves a solution, and yield each that would leave none."""
    for rule in rules:
        if solver.allows(rule):
            solver.add(rule)
        else:
            yield rule


def _refutation(puzzle: Puzzle, shape: SearchShape) -> ReferenceResult | None:
    """The search that refutes an unsolvable puzzle, or None if the puzzle does not fit the shape."""
    min_dead_ends, max_dead_ends = shape.dead_ends
    search = None
    if max_dead_ends is not None:
        # A solution turns up about halfway through a search, so the low end is left for the twin.
        search = measure_search(puzzle, 2 * min_dead_ends, max_dead_ends)
    elif is_undecided_after(puzzle, min_dead_ends):
        search = ReferenceResult(None, False, min_dead_ends)
    if search and not shape.shortcuts and (refuted_by_lookahead(puzzle) or has_clique(puzzle)):
        return None
    return search


def _solvable_twin(
    puzzle: Puzzle, shape: SearchShape, random: Random
) -> tuple[Puzzle, ReferenceResult] | None:
    for twin in islice(_swaps(puzzle, random), _MAX_SWAPS_TRIED):
        search = _solve(twin, *shape.dead_ends)
        if search and search.solution:
            return twin, search
    return None


def _solve(puzzle: Puzzle, min_dead_ends: int, max_dead_ends: int | None) -> ReferenceResult | None:
    if max_dead_ends is not None:
        return measure_search(puzzle, min_dead_ends, max_dead_ends)
    # The reference solver would take too long to finish, so the SAT solver finds the solution.
    with SatSolver(puzzle.entities, puzzle.properties) as solver:
        *rules, last = puzzle.constraints
        for rule in rules:
            solver.add(rule)
        if solver.allows(last) and is_undecided_after(puzzle, min_dead_ends):
            return ReferenceResult(solver.solution(last), False, min_dead_ends)
    return None


def _swaps(puzzle: Puzzle, random: Random) -> Iterator[Puzzle]:
    """Puzzles in which the last constraint has swapped an entity with another of its kind."""
    *rules, last = puzzle.constraints
    topics = {rule.topic for rule in puzzle.constraints}
    partners = [rule for rule in rules if rule.kind is last.kind and not {*rule.entities} & {*last.entities}]
    for partner in random.sample(partners, len(partners)):
        ours, theirs = random.choice(last.entities), random.choice(partner.entities)
        new_last, new_partner = _renamed(last, ours, theirs), _renamed(partner, theirs, ours)
        if new_last.topic not in topics and new_partner.topic not in topics:
            others = [new_partner if rule is partner else rule for rule in rules]
            yield Puzzle(puzzle.entities, puzzle.properties, (*others, new_last))


def _renamed(rule: Constraint, old: str, new: str) -> Constraint:
    entities = [new if entity == old else entity for entity in rule.entities]
    return Constraint.of(rule.kind, entities, rule.properties, rule.count)


def _key(puzzle: Puzzle, solver: SatSolver, last: Constraint) -> Json:
    minimal = len(puzzle.entities) <= _MAX_ENTITIES_FOR_CORE
    core = solver.core(last) if minimal else set(puzzle.constraints)
    return {"solvable": False, "core": puzzle.numbers_of(core), "minimal_core": minimal}
