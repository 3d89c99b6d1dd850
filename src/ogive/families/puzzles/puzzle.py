"""A puzzle: entities that each take one property, under constraints."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self, TypeAlias

from ogive.core.moves import Json

Assignment: TypeAlias = Mapping[str, str]
"""From entity to property. It may leave entities out."""


class Kind(StrEnum):
    DIFFERENT = "different"
    SAME = "same"
    IS = "is"
    IS_NOT = "is-not"
    CONDITIONAL = "conditional"  # If the first entity has the first property, the second has the second.
    AT_MOST = "at-most"
    AT_LEAST = "at-least"
    EXACTLY = "exactly"

    @property
    def counting(self) -> bool:
        return self in (Kind.AT_MOST, Kind.AT_LEAST, Kind.EXACTLY)

    @property
    def arity(self) -> tuple[int, int]:
        """How many entities and properties a constraint names, unless it is a counting one."""
        return {Kind.IS: (1, 1), Kind.IS_NOT: (1, 1), Kind.CONDITIONAL: (2, 2)}.get(self, (2, 0))


@dataclass(frozen=True)
class Constraint:
    kind: Kind
    entities: tuple[str, ...]
    properties: tuple[str, ...] = ()
    count: int = 0  # Of a counting constraint.

    @classmethod
    def of(cls, kind: Kind, entities: Sequence[str], properties: Sequence[str] = (), count: int = 0) -> Self:
        """A constraint with its entities sorted where their order has no meaning, to give nothing away."""
        ordered = entities if kind is Kind.CONDITIONAL else sorted(entities)
        return cls(kind, tuple(ordered), tuple(properties), count)

    @property
    def topic(self) -> object:
        """What it is about. Two on one topic would repeat or contradict each other at a glance."""
        if self.kind is Kind.IS:
            return self.entities, Kind.IS
        return self.entities, self.properties[:1]

    @property
    def bounds(self) -> tuple[int, int]:
        """The minimum and maximum of its entities that may have its property, if it names just one."""
        match self.kind:
            case Kind.IS:
                return 1, 1
            case Kind.AT_MOST:
                return 0, self.count
            case Kind.AT_LEAST:
                return self.count, len(self.entities)
        return self.count, self.count

    def violated(self, assignment: Assignment) -> bool:
        """Whether it fails whatever the unassigned entities are given."""
        held = [assignment.get(entity) for entity in self.entities]
        if len(self.properties) == 1:
            min_count, max_count = self.bounds
            have = held.count(self.properties[0])
            return have > max_count or have + held.count(None) < min_count
        first, second = held
        if first is None or second is None:
            return False
        if self.kind is Kind.CONDITIONAL:
            return first == self.properties[0] and second != self.properties[1]
        if self.kind is Kind.DIFFERENT:
            return first == second
        return first != second


@dataclass(frozen=True)
class Puzzle:
    entities: tuple[str, ...]
    properties: tuple[str, ...]
    constraints: tuple[Constraint, ...]

    def violations(self, assignment: Assignment) -> list[int]:
        """The numbers, from 1, of the violated constraints."""
        return [number for number, rule in enumerate(self.constraints, 1) if rule.violated(assignment)]

    def numbers_of(self, rules: Collection[Constraint]) -> list[int]:
        return [number for number, rule in enumerate(self.constraints, 1) if rule in rules]

    def unassigned(self, assignment: Assignment) -> list[str]:
        return [entity for entity in self.entities if entity not in assignment]

    def solved_by(self, assignment: Assignment) -> bool:
        full = all(assignment.get(entity) in self.properties for entity in self.entities)
        return full and not self.violations(assignment)

    def to_json(self) -> Json:
        return {
            "entities": list(self.entities),
            "properties": list(self.properties),
            "constraints": [
                [rule.kind.value, list(rule.entities), list(rule.properties), rule.count]
                for rule in self.constraints
            ],
        }

    @classmethod
    def from_json(cls, data: Json) -> Self:
        constraints = tuple(
            Constraint(Kind(kind), tuple(entities), tuple(properties), count)
            for kind, entities, properties, count in data["constraints"]
        )
        return cls(tuple(data["entities"]), tuple(data["properties"]), constraints)
