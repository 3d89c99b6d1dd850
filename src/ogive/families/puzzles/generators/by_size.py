"""Generates twin puzzles of a given size, which differ in their last constraint.

Planting a solution in one class and a conflict in the other would let word counts tell them apart.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from random import Random

from ogive.families.puzzles.generators import MAX_ATTEMPTS, MAX_GROUP_SIZE, GeneratedPuzzle, make_names
from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle
from ogive.families.puzzles.sat_solver import SatSolver

_MAX_CONFLICTS_TRIED = 60  # As the last constraint, before starting again.
_MAX_LOOKALIKES_TRIED = 40  # In each one's place.


@dataclass(frozen=True)
class SizeShape:
    entities: tuple[int, int]  # The minimum and the maximum.
    properties: int
    constraints: tuple[int, int]
    mix: Mapping[Kind, float]  # The weight of each kind.
    core: int = 2  # Every conflict takes at least this many constraints,
    core_entities: int = 2  # and names at least this many entities.
    cliques: float = 0.0  # The share of pairs built on more mutually different entities than properties.
    dense: int | None = None  # How many entities bear all the constraints
    spread: int = 0  # but for this many, which fall anywhere.
    mismatch: int = 0  # How far the twins may differ in how often their entities and properties are named.


def generate_by_size(shape: SizeShape, random: Random, *, solvable: bool) -> GeneratedPuzzle:
    """One of a pair. The same random state gives the same pair, whichever twin is asked for."""
    entities, properties = make_names(random.randint(*shape.entities), shape.properties)
    size = random.randint(*shape.constraints)
    clique = random.random() < shape.cliques
    for _ in range(MAX_ATTEMPTS):
        with SatSolver(entities, properties) as solver:
            pair = _Attempt(shape, solver, random).last_constraints(size, clique)
            if pair is None:
                continue
            conflicting, lookalike = pair
            last = lookalike if solvable else conflicting
            puzzle = Puzzle(entities, properties, tuple(random.sample([*solver.constraints, last], size)))
            if solvable:
                return GeneratedPuzzle(puzzle, {"solvable": True, "solution": solver.solution(last)}, clique)
            key = {"solvable": False, "core": puzzle.numbers_of(solver.core(last))}
            return GeneratedPuzzle(puzzle, key, clique)
    raise ValueError(f"No pair of puzzles has this shape: {shape}")


class _Attempt:
    """One try at the constraints that twins share, and at a last one for each."""

    def __init__(self, shape: SizeShape, solver: SatSolver, random: Random) -> None:
        self._shape, self._solver, self._random = shape, solver, random
        self._entities, self._properties = solver.entities, solver.properties
        self._dense = random.sample(self._entities, shape.dense or len(self._entities))
        self._topics: set[object] = set()
        self._mentions: Counter[object] = Counter()  # Of each name, in all and by kind.

    def last_constraints(self, size: int, clique: bool) -> tuple[Constraint, Constraint] | None:
        """A last constraint that leaves no solution, and one much like it that leaves some."""
        edges = self._clique() if clique else []
        for edge in edges[1:]:
            self._add_if_allowed(edge)
        self._topics.update(edge.topic for edge in edges)
        self._fill(self._entities, len(self._solver.constraints) + self._shape.spread)
        self._fill(self._dense, size - 1)
        if len(self._solver.constraints) != size - 1:
            return None
        for conflicting in edges[:1] or islice(self._new_constraints(self._dense), _MAX_CONFLICTS_TRIED):
            if self._solver.allows(conflicting) or not self._has_large_core(conflicting):
                continue
            for lookalike in self._lookalikes(conflicting):
                if self._solver.allows(lookalike):
                    return conflicting, lookalike
        return None

    def _clique(self) -> list[Constraint]:
        members = self._dense[: len(self._properties) + 1]
        return [Constraint.of(Kind.DIFFERENT, pair) for pair in combinations(members, 2)]

    def _fill(self, pool: Sequence[str], size: int) -> None:
        rules = self._new_constraints(pool)
        while len(self._solver.constraints) < size and (rule := next(rules, None)):
            self._add_if_allowed(rule)

    def _add_if_allowed(self, rule: Constraint) -> None:
        if self._solver.allows(rule):
            self._solver.add(rule)
            self._topics.add(rule.topic)
            for name in (*rule.entities, *rule.properties):
                self._mentions.update([name, (name, rule.kind)])

    def _new_constraints(self, pool: Sequence[str]) -> Iterator[Constraint]:
        """Random constraints on new topics. They can run out, since a crowded puzzle may have none left."""
        kinds, weights = list(self._shape.mix), list(self._shape.mix.values())
        for _ in range(20 * self._shape.constraints[1]):
            rule = self._draw(self._random.choices(kinds, weights)[0], pool)
            if rule.topic not in self._topics:
                yield rule

    def _draw(self, kind: Kind, pool: Sequence[str]) -> Constraint:
        random = self._random
        if kind.counting:
            size, count = random.randint(3, min(MAX_GROUP_SIZE, len(pool))), random.randint(1, 2)
            return Constraint.of(kind, random.sample(pool, size), [random.choice(self._properties)], count)
        entity_count, property_count = kind.arity
        entities = random.sample(pool, entity_count)
        return Constraint.of(kind, entities, random.choices(self._properties, k=property_count))

    def _has_large_core(self, last: Constraint) -> bool:
        """Whether what lies in every core is large enough, which spares a search for the smallest."""
        essential = self._solver.in_every_core(last, self._shape.core)
        entities = {entity for rule in essential for entity in rule.entities}
        return len(entities) >= self._shape.core_entities

    def _lookalikes(self, last: Constraint) -> Iterator[Constraint]:
        """Constraints of the same form, with names that are mentioned about as often as its own."""
        entities = [self._peers(name, self._dense, last.kind) for name in last.entities]
        properties = [self._peers(name, self._properties, last.kind) for name in last.properties]
        choose = self._random.choice
        for _ in range(_MAX_LOOKALIKES_TRIED):
            group = [choose(peers) for peers in entities]
            rule = Constraint.of(last.kind, group, [choose(peers) for peers in properties], last.count)
            if len(set(group)) == len(group) and rule.topic not in self._topics:
                yield rule

    def _peers(self, name: str, pool: Sequence[str], kind: Kind) -> list[str]:
        seen = self._mentions
        gaps = {x: abs(seen[x] - seen[name]) + abs(seen[x, kind] - seen[name, kind]) for x in pool}
        return [other for other in pool if gaps[other] <= self._shape.mismatch]
