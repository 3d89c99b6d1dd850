"""Draws constraints at random, and hides the order in which they were drawn."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from ogive.families.puzzles.generators import MAX_GROUP_SIZE
from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle

_DRAWS_PER_ENTITY = 12  # Far more than is needed, but a small puzzle can run out of new constraints.


def random_constraints(
    entities: Sequence[str], properties: Sequence[str], mix: Mapping[Kind, float], random: Random
) -> Iterator[Constraint]:
    """Constraints that name the entities in turn, so that no crowded part forms a small conflict."""
    waiting: list[str] = []
    topics = set()
    for kind in random.choices(list(mix), list(mix.values()), k=_DRAWS_PER_ENTITY * len(entities)):
        if kind.counting:
            entity_count, property_count = random.randint(3, MAX_GROUP_SIZE), 1
            count = random.choice((1, 1, 2))
        else:
            (entity_count, property_count), count = kind.arity, 0
        if len(waiting) < entity_count:
            waiting = random.sample(entities, len(entities))
        named = [waiting.pop() for _ in range(entity_count)]
        rule = Constraint.of(kind, named, random.choices(properties, k=property_count), count)
        if rule.topic not in topics:
            topics.add(rule.topic)
            yield rule


def shuffled(puzzle: Puzzle, random: Random) -> Puzzle:
    rules = random.sample(puzzle.constraints, len(puzzle.constraints))
    return Puzzle(puzzle.entities, puzzle.properties, tuple(rules))
