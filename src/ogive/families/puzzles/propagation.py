"""Strikes out the properties that a puzzle's constraints rule out.

What is still possible is one integer, the *domains*, with a bit for each entity and property.
An entity's bits lie side by side. The integer 0 stands for a contradiction.
"""

from collections.abc import Iterator
from itertools import product

from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle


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
        # What must be struck out once a bit is an entity's only one, and once a bit is struck out.
        self._if_certain = dict.fromkeys(self.bit.values(), 0)
        self._if_struck: dict[int, int] = {}
        self._counts: list[tuple[int, int, int, int]] = []
        for rule in puzzle.constraints:
            self._add(rule)
        self._watched = sum(self._if_struck)

    def start(self) -> int:
        """The domains before any guess."""
        everything = sum(self.mask.values())
        return self._propagate(everything, everything, 0, everything)

    def narrow(self, domains: int, struck: int) -> int:
        """The propagated `domains` without the `struck` bits, and without all that this rules out."""
        return self._propagate(domains, domains & ~struck, self.certain(domains), 0)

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

    def _propagate(self, before: int, domains: int, was_certain: int, changed: int) -> int:
        while changed or domains != before:
            certain = self.certain(domains)
            if certain < 0:
                return 0
            struck, settled = before ^ domains, certain ^ was_certain
            ruled_out = self._by_counting(domains, certain, changed | struck | settled)
            for bit in bits(settled):
                ruled_out |= self._if_certain[bit]
            for bit in bits(struck & self._watched):
                ruled_out |= self._if_struck[bit]
            before, was_certain, changed = domains, certain, 0
            domains &= ~ruled_out
        return domains

    def _by_counting(self, domains: int, certain: int, changed: int) -> int:
        ruled_out = 0
        for group, others, min_count, max_count in self._counts:
            if not group & changed:
                continue
            possible, held = domains & group, certain & group
            if possible.bit_count() < min_count or held.bit_count() > max_count:
                return domains
            if held.bit_count() == max_count:
                ruled_out |= possible ^ held
            elif possible.bit_count() == min_count:
                ruled_out |= others & self._whole_entities(possible)
        return ruled_out

    def _whole_entities(self, one_property: int) -> int:
        """All the bits of the entities that have one of these, which are of a single property."""
        shift = (one_property.bit_length() - 1) % len(self._shifts)
        return (one_property >> shift) * self._one_entity

    def _add(self, rule: Constraint) -> None:
        first, second = rule.entities[0], rule.entities[-1]
        if rule.kind is Kind.DIFFERENT:
            for name in self.puzzle.properties:
                self._if_certain[self.bit[first, name]] |= self.bit[second, name]
                self._if_certain[self.bit[second, name]] |= self.bit[first, name]
        elif rule.kind is Kind.SAME:
            for name in self.puzzle.properties:
                self._imply((first, name), (second, name))
                self._imply((second, name), (first, name))
        elif rule.kind is Kind.CONDITIONAL:
            self._imply((first, rule.properties[0]), (second, rule.properties[1]))
        else:
            group = sum(self.bit[entity, rule.properties[0]] for entity in rule.entities)
            self._counts.append((group, self._whole_entities(group) ^ group, *rule.bounds))

    def _imply(self, condition: tuple[str, str], result: tuple[str, str]) -> None:
        cause, effect = self.bit[condition], self.bit[result]
        self._if_certain[cause] |= self.mask[result[0]] ^ effect
        self._if_struck[effect] = self._if_struck.get(effect, 0) | cause
