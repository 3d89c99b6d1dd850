"""Makes puzzles in pairs that differ in one constraint: one has a solution, and the other has none.

Planting a solution in one class and a conflict in the other would let word counts tell them apart.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from random import Random
from string import ascii_uppercase

from ogive.core.moves import Json
from ogive.families.puzzles.model import Constraint, Kind, Puzzle
from ogive.families.puzzles.solver import Solver

PROPERTIES = ("red", "blue", "green", "yellow", "purple", "orange", "black", "white")

_ATTEMPTS = 5000  # Far more than any level needs: it turns an impossible shape into an error.
_SPOILERS = 60  # Tried as the last constraint, before starting again.
_LOOKALIKES = 40  # Tried in a spoiler's place.
_LARGEST_GROUP = 5


@dataclass(frozen=True)
class Shape:
    entities: tuple[int, int]  # The fewest and the most.
    properties: int
    constraints: tuple[int, int]
    mix: Mapping[Kind, float]  # The weight of each kind.
    core: int = 2  # Every conflict takes at least this many constraints,
    core_entities: int = 2  # and names at least this many entities.
    cliques: float = 0.0  # The share of pairs built on more mutually different entities than properties.
    dense: int | None = None  # How many entities bear all the constraints
    spread: int = 0  # but for this many, which fall anywhere.
    mismatch: int = 0  # How far the twins may differ in how often their entities and properties are named.


@dataclass(frozen=True)
class Certified:
    puzzle: Puzzle
    key: Json  # `solvable`, and either a `solution` or the numbers of a minimal conflicting `core`.
    clique: bool  # Whether the pair's conflict is a pigeonhole clique.


def make_puzzle(shape: Shape, random: Random, *, solvable: bool) -> Certified:
    """One of a pair. The same random state gives the same pair, whichever twin is asked for."""
    entities = entity_names(random.randint(*shape.entities))
    properties = PROPERTIES[: shape.properties]
    size = random.randint(*shape.constraints)
    clique = random.random() < shape.cliques
    for _ in range(_ATTEMPTS):
        with Solver(entities, properties) as solver:
            if endings := _Attempt(shape, entities, properties, solver, random).endings(size, clique):
                last = endings[solvable]
                rules = random.sample([*solver.kept, last], size)
                puzzle = Puzzle(entities, properties, tuple(rules))
                return Certified(puzzle, _key(solver, puzzle, last, solvable), clique)
    raise ValueError(f"No pair of puzzles has this shape: {shape}")


def entity_names(count: int) -> tuple[str, ...]:
    if count <= len(ascii_uppercase):
        return tuple(ascii_uppercase[:count])
    return tuple(f"E{number + 1:02}" for number in range(count))


def _key(solver: Solver, puzzle: Puzzle, last: Constraint, solvable: bool) -> Json:
    if solvable:
        return {"solvable": True, "solution": solver.solution(last)}
    core = set(solver.core(last))
    return {"solvable": False, "core": [n for n, rule in enumerate(puzzle.constraints, 1) if rule in core]}


class _Attempt:
    """One try at the constraints that twins share, and at a last one for each."""

    def __init__(
        self, shape: Shape, entities: Sequence[str], properties: Sequence[str], solver: Solver, random: Random
    ) -> None:
        self._shape, self._solver, self._random = shape, solver, random
        self._entities, self._properties = entities, properties
        self._dense = random.sample(entities, shape.dense or len(entities))
        self._topics: set[object] = set()
        self._mentions: Counter[object] = Counter()

    def endings(self, size: int, clique: bool) -> tuple[Constraint, Constraint] | None:
        """A last constraint that leaves no solution, and one much like it that leaves some."""
        edges = self._clique() if clique else []
        for edge in edges[1:]:
            self._offer(edge)
        self._topics.update(map(topic_of, edges))
        self._fill(self._entities, len(self._solver.kept) + self._shape.spread)
        self._fill(self._dense, size - 1)
        if len(self._solver.kept) != size - 1:
            return None
        for spoiler in edges[:1] or islice(self._fresh(self._dense), _SPOILERS):
            if self._solver.allows(spoiler) or not self._runs_deep(spoiler):
                continue
            if twin := next(filter(self._solver.allows, self._lookalikes(spoiler)), None):
                return spoiler, twin
        return None

    def _clique(self) -> list[Constraint]:
        members = self._dense[: len(self._properties) + 1]
        return [constraint_of(Kind.DIFFERENT, pair) for pair in combinations(members, 2)]

    def _fill(self, pool: Sequence[str], size: int) -> None:
        rules = self._fresh(pool)
        while len(self._solver.kept) < size and (rule := next(rules, None)):
            self._offer(rule)

    def _offer(self, rule: Constraint) -> None:
        if self._solver.allows(rule):
            self._solver.keep(rule)
            self._topics.add(topic_of(rule))
            self._mentions.update(_mentions(rule))

    def _fresh(self, pool: Sequence[str]) -> Iterator[Constraint]:
        """Random constraints on new topics. It runs dry, since a crowded puzzle may have none left."""
        kinds, weights = list(self._shape.mix), list(self._shape.mix.values())
        for _ in range(20 * self._shape.constraints[1]):
            rule = self._draw(self._random.choices(kinds, weights)[0], pool)
            if topic_of(rule) not in self._topics:
                yield rule

    def _draw(self, kind: Kind, pool: Sequence[str]) -> Constraint:
        random = self._random
        if kind.counting:
            size, count = random.randint(3, min(_LARGEST_GROUP, len(pool))), random.randint(1, 2)
            return constraint_of(kind, random.sample(pool, size), [random.choice(self._properties)], count)
        entities = random.sample(pool, 1 if kind in (Kind.IS, Kind.IS_NOT) else 2)
        named = 0 if kind in (Kind.DIFFERENT, Kind.SAME) else len(entities)
        return constraint_of(kind, entities, random.choices(self._properties, k=named))

    def _runs_deep(self, spoiler: Constraint) -> bool:
        """What lies in every core bounds the size of the smallest, without a search for it."""
        essential = self._solver.essential(spoiler, self._shape.core)
        entities = {entity for rule in essential for entity in rule.entities}
        return len(entities) >= self._shape.core_entities

    def _lookalikes(self, spoiler: Constraint) -> Iterator[Constraint]:
        """Constraints of the spoiler's form, with names that are mentioned about as often as its own."""
        entities = [self._peers(name, self._dense, spoiler.kind) for name in spoiler.entities]
        properties = [self._peers(name, self._properties, spoiler.kind) for name in spoiler.properties]
        choose = self._random.choice
        for _ in range(_LOOKALIKES):
            group = [choose(peers) for peers in entities]
            rule = constraint_of(spoiler.kind, group, [choose(peers) for peers in properties], spoiler.count)
            if len(set(group)) == len(group) and topic_of(rule) not in self._topics:
                yield rule

    def _peers(self, name: str, pool: Sequence[str], kind: Kind) -> list[str]:
        seen = self._mentions
        return [
            other
            for other in pool
            if abs(seen[other] - seen[name]) + abs(seen[other, kind] - seen[name, kind])
            <= self._shape.mismatch
        ]


def constraint_of(
    kind: Kind, entities: Sequence[str], properties: Sequence[str] = (), count: int = 0
) -> Constraint:
    """Entities are sorted wherever their order has no meaning, so that it can give nothing away."""
    ordered = entities if kind is Kind.CONDITIONAL else sorted(entities)
    return Constraint(kind, tuple(ordered), tuple(properties), count)


def topic_of(rule: Constraint) -> object:
    """Two constraints on one topic would repeat or contradict each other at a glance."""
    return rule.entities, rule.properties[:1] if rule.kind is not Kind.IS else Kind.IS


def _mentions(rule: Constraint) -> list[object]:
    names = [*rule.entities, *rule.properties]
    return [*names, *((name, rule.kind) for name in names)]
