"""Generates twin puzzles whose keys need no solver, so that they can be harder than any solver's reach.

For each property, every entity is in two groups, and exactly one of a group has the property. A group is as
large as there are properties, so no constraint favours any property for any entity. That leaves statistics
and local search nothing to follow towards the planted solution.

One property's groups fall into two parts that share no entity. Each holder of the property serves two groups
of its part, so a part needs an even number of groups. In the unsolvable twin both numbers are odd. The twins
have exactly the same words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from ogive.families.puzzles.generators import MAX_ATTEMPTS, GeneratedPuzzle, make_names
from ogive.families.puzzles.generators.random_constraints import random_constraints, shuffled
from ogive.families.puzzles.puzzle import Assignment, Constraint, Kind, Puzzle
from ogive.families.puzzles.reference_solver import ReferenceSolver

# Also the size of a group. With an odd size, no part could have an odd number of groups.
PROPERTIES = 6
# Kinds that most assignments satisfy. One that few satisfy would point to the solution.
_LOOSE = {Kind.DIFFERENT: 4.0, Kind.CONDITIONAL: 2.0, Kind.AT_MOST: 2.0, Kind.IS_NOT: 1.0}


@dataclass(frozen=True)
class PlantedShape:
    entities: int  # A multiple of the number of properties, from 24.
    loose: int  # How many constraints of other kinds lie over the groups.
    dead_ends: tuple[int, int]  # The minimum and maximum for both twins, in a search of the whole tree.


@dataclass(frozen=True)
class Twins:
    solvable: Puzzle
    solution: Assignment
    unsolvable: Puzzle
    core: Sequence[Constraint]


def generate_planted(shape: PlantedShape, random: Random, *, solvable: bool) -> GeneratedPuzzle:
    """One of a pair. The same random state gives the same pair, whichever twin is asked for."""
    min_dead_ends, max_dead_ends = shape.dead_ends
    for _ in range(MAX_ATTEMPTS):
        twins, work = draw_twins(shape, random), []
        for puzzle in (twins.solvable, twins.unsolvable):
            work.append(ReferenceSolver(puzzle).estimate_dead_ends())
            if not min_dead_ends <= work[-1] <= max_dead_ends:
                break
        else:
            if solvable:
                key = {"solvable": True, "solution": twins.solution}
                return GeneratedPuzzle(twins.solvable, key, False, work[0])
            key = {"solvable": False, "core": twins.unsolvable.numbers_of(twins.core), "parity": True}
            return GeneratedPuzzle(twins.unsolvable, key, False, work[1])
    raise ValueError(f"No pair of puzzles has this shape: {shape}")


def draw_twins(shape: PlantedShape, random: Random) -> Twins:
    """A pair of this size, whatever search it needs."""
    entities, properties = make_names(shape.entities, PROPERTIES)
    holders = shape.entities // PROPERTIES
    solution = dict(zip(entities, random.sample(properties * holders, shape.entities), strict=True))
    split = random.choice(properties)

    drawn = random_constraints(entities, properties, _LOOSE, random)
    shared = list(islice((rule for rule in drawn if not rule.violated(solution)), shape.loose))
    for name in properties:
        if name != split:
            shared += _planted_groups(entities, name, solution, random)

    # The first part has `size` groups in the solvable twin, and one more in the other.
    size = 2 * (holders // 2)
    part = _balanced_sample(solution, split, size // 2, random)
    rest = [entity for entity in entities if entity not in part]
    even = [*_planted_groups(part, split, solution, random), *_planted_groups(rest, split, solution, random)]
    order, cut = random.sample(entities, len(entities)), (size + 1) * PROPERTIES // 2
    core, other = _free_groups(order[:cut], split, random), _free_groups(order[cut:], split, random)
    return Twins(
        shuffled(Puzzle(entities, properties, (*shared, *even)), random),
        solution,
        shuffled(Puzzle(entities, properties, (*shared, *core, *other)), random),
        min(core, other, key=len),
    )


def _balanced_sample(solution: Assignment, name: str, holders: int, random: Random) -> list[str]:
    """So many holders of the property, and the other entities that it takes to fill their groups."""
    having = [entity for entity in solution if solution[entity] == name]
    lacking = [entity for entity in solution if solution[entity] != name]
    return random.sample(having, holders) + random.sample(lacking, holders * (PROPERTIES - 1))


def _planted_groups(
    entities: Sequence[str], name: str, solution: Assignment, random: Random
) -> list[Constraint]:
    having = [entity for entity in entities if solution[entity] == name]
    lacking = [entity for entity in entities if solution[entity] != name]
    groups = zip(having * 2, _deal_twice(lacking, PROPERTIES - 1, random), strict=True)
    return [Constraint.of(Kind.EXACTLY, [holder, *others], [name], 1) for holder, others in groups]


def _free_groups(entities: Sequence[str], name: str, random: Random) -> list[Constraint]:
    groups = _deal_twice(entities, PROPERTIES, random)
    return [Constraint.of(Kind.EXACTLY, group, [name], 1) for group in groups]


def _deal_twice(entities: Sequence[str], size: int, random: Random) -> list[list[str]]:
    """Random groups of a size, no two alike, with each entity in exactly two."""
    while True:
        pool = random.sample([*entities, *entities], 2 * len(entities))
        groups = [pool[start : start + size] for start in range(0, len(pool), size)]
        distinct = set(map(frozenset, groups))
        if len(distinct) == len(groups) and all(len(group) == size for group in distinct):
            return groups
