"""Strikes out the properties that a puzzle's constraints rule out.

What is still possible is one integer, the *domains*, with a bit for each entity and property.
An entity's bits lie side by side. The integer 0 stands for a contradiction.
"""

from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle

_Count: TypeAlias = tuple[int, int]  # The bits of a group of entities for one property, and a bound on them.


def bits(mask: int) -> Iterator[int]:
    """Each set bit as an integer of its own, from the lowest."""
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest


class Propagator:
    """Keeps every constraint arc consistent."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        pairs = product(puzzle.entities, puzzle.properties)
        self.bit = {pair: 1 << place for place, pair in enumerate(pairs)}
        self.mask = {e: sum(self.bit[e, name] for name in puzzle.properties) for e in puzzle.entities}
        self._first_bits = sum(self.bit[entity, puzzle.properties[0]] for entity in puzzle.entities)
        self._shifts = range(len(puzzle.properties))
        self._one_entity = (1 << len(puzzle.properties)) - 1
        # By a bit's length: what is struck out once it is an entity's only one, and once it is struck out.
        self._bit_of_length = [0, *self.bit.values()]
        self._if_certain = [0] * len(self._bit_of_length)
        self._if_struck = [0] * len(self._bit_of_length)
        # Likewise, the counts that it may then bring to their maximum, and to their minimum.
        self._maximums: list[list[_Count]] = [[] for _ in self._bit_of_length]
        self._minimums: list[list[_Count]] = [[] for _ in self._bit_of_length]
        self._watched = 0  # The bits whose loss matters to another entity.
        self._never = 0  # What is struck out from the start.
        for rule in puzzle.constraints:
            self._add(rule)

    def start(self) -> int:
        """The domains before any guess."""
        return self.propagate(sum(self.mask.values()), 0, self._never)[0]

    def narrow(self, domains: int, struck: int) -> int:
        """The propagated `domains` without the `struck` bits, and without all that this rules out."""
        return self.propagate(domains, self.certain(domains), struck)[0]

    def propagate(self, domains: int, certain: int, struck: int) -> tuple[int, int]:
        """The same for a caller that knows which bits are certain. It returns both anew."""
        bit_of_length = self._bit_of_length
        struck &= domains
        while True:
            domains ^= struck
            was_certain, certain = certain, self.certain(domains)
            if certain < 0:
                return 0, 0
            settled, lost, struck = certain ^ was_certain, struck & self._watched, 0
            while settled:
                length = settled.bit_length()
                settled ^= bit_of_length[length]
                struck |= self._if_certain[length]
                for group, max_count in self._maximums[length]:
                    held = certain & group
                    if held.bit_count() > max_count:
                        return 0, 0
                    if held.bit_count() == max_count:
                        struck |= group ^ held
            while lost:
                length = lost.bit_length()
                lost ^= bit_of_length[length]
                struck |= self._if_struck[length]
                for group, min_count in self._minimums[length]:
                    possible = domains & group
                    if possible.bit_count() < min_count:
                        return 0, 0
                    if possible.bit_count() == min_count:
                        struck |= self._whole_entities(possible) ^ possible
            struck &= domains
            if not struck:
                return domains, certain

    def certain(self, domains: int) -> int:
        """The bits of the entities that have one property left. It is -1 if any has none."""
        once = twice = 0
        for shift in self._shifts:
            plane = domains >> shift & self._first_bits
            twice |= once & plane
            once |= plane
        if once != self._first_bits:
            return -1
        return domains & (once ^ twice) * self._one_entity

    def assignment(self, domains: int) -> dict[str, str]:
        certain = self.certain(domains)
        return {entity: name for (entity, name), bit in self.bit.items() if bit & certain}

    def with_two_left(self, domains: int) -> int:
        """The first bit of each entity that has just two properties left."""
        once = twice = thrice = 0
        for shift in self._shifts:
            plane = domains >> shift & self._first_bits
            thrice |= twice & plane
            twice |= once & plane
            once |= plane
        return twice ^ thrice

    def _whole_entities(self, one_property: int) -> int:
        """All the bits of the entities that have one of these, which are of a single property."""
        shift = (one_property.bit_length() - 1) % len(self._shifts)
        return (one_property >> shift) * self._one_entity

    def _add(self, rule: Constraint) -> None:
        first, second = rule.entities[0], rule.entities[-1]
        if rule.kind is Kind.DIFFERENT:
            for name in self.puzzle.properties:
                one, other = self.bit[first, name], self.bit[second, name]
                self._if_certain[one.bit_length()] |= other
                self._if_certain[other.bit_length()] |= one
        elif rule.kind is Kind.SAME:
            for name in self.puzzle.properties:
                self._imply((first, name), (second, name))
                self._imply((second, name), (first, name))
        elif rule.kind is Kind.CONDITIONAL:
            self._imply((first, rule.properties[0]), (second, rule.properties[1]))
        else:
            group = sum(self.bit[entity, rule.properties[0]] for entity in rule.entities)
            self._add_count(group, *rule.bounds)

    def _imply(self, condition: tuple[str, str], result: tuple[str, str]) -> None:
        cause, effect = self.bit[condition], self.bit[result]
        self._if_certain[cause.bit_length()] |= self.mask[result[0]] ^ effect
        self._if_struck[effect.bit_length()] |= cause
        self._watched |= effect

    def _add_count(self, group: int, min_count: int, max_count: int) -> None:
        size = group.bit_count()
        if max_count == 0:
            self._never |= group
        elif max_count < size:
            for bit in bits(group):
                self._maximums[bit.bit_length()].append((group, max_count))
        if min_count > size:
            self._never |= self._whole_entities(group)
        elif min_count == size:
            self._never |= self._whole_entities(group) ^ group
        if min_count > 0:
            self._watched |= group
            for bit in bits(group):
                self._minimums[bit.bit_length()].append((group, min_count))
