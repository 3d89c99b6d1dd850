"""Makes twin puzzles that need a given amount of search: one has a solution, and the other has none.

The twins differ in that two constraints of one kind have swapped an entity. So they have exactly the same
words, and no count of words, kinds or mentions can tell them apart.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from ogive.core.moves import Json
from ogive.families.puzzles.model import Constraint, Kind, Puzzle
from ogive.families.puzzles.reference import SolverResult, measure_search, outlasts
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead
from ogive.families.puzzles.solver import Solver
from ogive.families.puzzles.twins import PROPERTIES, constraint_of, entity_names, topic_of

_ATTEMPTS = 5000  # Far more than any level needs: it turns an impossible shape into an error.
_DRAWS_PER_ENTITY = 12  # Also far more than is needed, but a small puzzle can run out of new constraints.
_SPOILERS = 5  # Tried as the last constraint, before starting again.
_SWAPS = 4  # Tried for each spoiler.
_LARGEST_GROUP = 5
_MAX_ENTITIES_FOR_CORE = 20  # Shrinking a conflict takes a proof for each constraint, which gets slow.


@dataclass(frozen=True)
class GradedShape:
    entities: int
    properties: int
    mix: Mapping[Kind, float]  # The weight of each kind.
    # The fewest and the most, for both twins. With no most, the search is stopped once it passes the fewest.
    dead_ends: tuple[int, int | None]
    shortcuts: bool = False  # Whether lookahead or a clique may show that there is no solution.


@dataclass(frozen=True)
class Graded:
    puzzle: Puzzle
    key: Json  # `solvable`, and either a `solution` or the numbers of a conflicting `core`.
    dead_ends: int
    clique: bool  # Whether the unsolvable twin holds a pigeonhole clique.


def make_graded(shape: GradedShape, random: Random, *, solvable: bool) -> Graded:
    """One of a pair. The same random state gives the same pair, whichever twin is asked for."""
    entities, properties = entity_names(shape.entities), PROPERTIES[: shape.properties]
    for _ in range(_ATTEMPTS):
        with Solver(entities, properties) as solver:
            rules = _random_constraints(entities, properties, shape.mix, random)
            for spoiler in islice(_spoilers(solver, rules), _SPOILERS):
                unsolvable = Puzzle(entities, properties, (*solver.kept, spoiler))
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
                    return Graded(_shuffled(twin, random), key, search.dead_ends, clique)
                puzzle = _shuffled(unsolvable, random)
                return Graded(puzzle, _conflict_key(puzzle, solver, spoiler), refutation.dead_ends, clique)
    raise ValueError(f"No pair of puzzles has this shape: {shape}")


def _random_constraints(
    entities: Sequence[str], properties: Sequence[str], mix: Mapping[Kind, float], random: Random
) -> Iterator[Constraint]:
    """Entities take turns to be named, which leaves no crowded part where a small conflict would form."""
    waiting: list[str] = []
    topics = set()
    for kind in random.choices(list(mix), list(mix.values()), k=_DRAWS_PER_ENTITY * len(entities)):
        entity_count, property_count, count = _form(kind, random)
        if len(waiting) < entity_count:
            waiting = random.sample(entities, len(entities))
        named = [waiting.pop() for _ in range(entity_count)]
        rule = constraint_of(kind, named, random.choices(properties, k=property_count), count)
        if topic_of(rule) not in topics:
            topics.add(topic_of(rule))
            yield rule


def _form(kind: Kind, random: Random) -> tuple[int, int, int]:
    """How many entities and properties a constraint names, and its count."""
    if kind.counting:
        return random.randint(3, _LARGEST_GROUP), 1, random.choice((1, 1, 2))
    if kind in (Kind.IS, Kind.IS_NOT):
        return 1, 1, 0
    if kind is Kind.CONDITIONAL:
        return 2, 2, 0
    return 2, 0, 0


def _spoilers(solver: Solver, rules: Iterator[Constraint]) -> Iterator[Constraint]:
    """Keep each constraint that leaves a solution, and yield each that would leave none."""
    for rule in rules:
        if solver.allows(rule):
            solver.keep(rule)
        else:
            yield rule


def _refutation(puzzle: Puzzle, shape: GradedShape) -> SolverResult | None:
    """A solution turns up about halfway through a search, so the foot of the band is left for the twin."""
    fewest, most = shape.dead_ends
    if most is None:
        search = SolverResult(None, False, fewest) if outlasts(puzzle, fewest) else None
    else:
        search = measure_search(puzzle, 2 * fewest, most)
    if search is None or shape.shortcuts:
        return search
    if refuted_by_lookahead(puzzle) or has_clique(puzzle):
        return None
    return search


def _solvable_twin(puzzle: Puzzle, shape: GradedShape, random: Random) -> tuple[Puzzle, SolverResult] | None:
    fewest, most = shape.dead_ends
    for twin in islice(_swaps(puzzle, random), _SWAPS):
        search = _long_search(twin, fewest) if most is None else measure_search(twin, fewest, most)
        if search and search.solution:
            return twin, search
    return None


def _long_search(puzzle: Puzzle, fewest: int) -> SolverResult | None:
    """Where the reference solver would take too long to finish, the SAT solver finds the solution."""
    with Solver(puzzle.entities, puzzle.properties) as solver:
        *rules, last = puzzle.constraints
        solver.require(rules)
        if solver.can_add(last) and outlasts(puzzle, fewest):
            return SolverResult(solver.solution(last), False, fewest)
    return None


def _swaps(puzzle: Puzzle, random: Random) -> Iterator[Puzzle]:
    """Puzzles in which the last constraint has swapped an entity with another of its kind."""
    *rules, last = puzzle.constraints
    topics = {topic_of(rule) for rule in puzzle.constraints}
    partners = [rule for rule in rules if rule.kind is last.kind and not {*rule.entities} & {*last.entities}]
    for partner in random.sample(partners, len(partners)):
        ours, theirs = random.choice(last.entities), random.choice(partner.entities)
        new_last, new_partner = _renamed(last, ours, theirs), _renamed(partner, theirs, ours)
        if topic_of(new_last) not in topics and topic_of(new_partner) not in topics:
            others = [new_partner if rule is partner else rule for rule in rules]
            yield Puzzle(puzzle.entities, puzzle.properties, (*others, new_last))


def _renamed(rule: Constraint, old: str, new: str) -> Constraint:
    entities = [new if entity == old else entity for entity in rule.entities]
    return constraint_of(rule.kind, entities, rule.properties, rule.count)


def _shuffled(puzzle: Puzzle, random: Random) -> Puzzle:
    rules = random.sample(puzzle.constraints, len(puzzle.constraints))
    return Puzzle(puzzle.entities, puzzle.properties, tuple(rules))


def _conflict_key(puzzle: Puzzle, solver: Solver, spoiler: Constraint) -> Json:
    minimal = len(puzzle.entities) <= _MAX_ENTITIES_FOR_CORE
    core = set(solver.core(spoiler) if minimal else puzzle.constraints)
    numbers = [number for number, rule in enumerate(puzzle.constraints, 1) if rule in core]
    return {"solvable": False, "core": numbers, "minimal_core": minimal}
