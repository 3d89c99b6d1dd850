"""A puzzle: entities that each take one property, under constraints."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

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


@dataclass(frozen=True)
class Constraint:
    kind: Kind
    entities: tuple[str, ...]
    properties: tuple[str, ...] = ()
    count: int = 0  # Of a counting constraint.

    @property
    def bounds(self) -> tuple[int, int]:
        """For a kind with one property: the fewest and the most of its entities that may have it."""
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
            fewest, most = self.bounds
            have = held.count(self.properties[0])
            return have > most or have + held.count(None) < fewest
        first, second = held
        if first is None or second is None:
            return False
        if self.kind is Kind.CONDITIONAL:
            return first == self.properties[0] and second != self.properties[1]
        return (first == second) == (self.kind is Kind.DIFFERENT)


@dataclass(frozen=True)
class Puzzle:
    entities: tuple[str, ...]
    properties: tuple[str, ...]
    constraints: tuple[Constraint, ...]

    def violations(self, assignment: Assignment) -> list[int]:
        """The numbers, from 1, of the violated constraints."""
        return [number for number, rule in enumerate(self.constraints, 1) if rule.violated(assignment)]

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
    def from_json(cls, data: Json) -> "Puzzle":
        constraints = tuple(
            Constraint(Kind(kind), tuple(entities), tuple(properties), count)
            for kind, entities, properties, count in data["constraints"]
        )
        return cls(tuple(data["entities"]), tuple(data["properties"]), constraints)
