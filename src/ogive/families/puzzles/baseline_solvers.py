"""Greedy and backtracking solvers, for baselines and for showing what a puzzle takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ogive.families.puzzles.puzzle import Constraint, Puzzle

_Choices: TypeAlias = Mapping[str, list[str]]


@dataclass(frozen=True)
class BacktrackResult:
    solution: dict[str, str] | None
    decided: bool  # With no solution: whether the search proved that there is none.
    nodes: int


def constraints_on(puzzle: Puzzle) -> dict[str, list[Constraint]]:
    return {name: [rule for rule in puzzle.constraints if name in rule.entities] for name in puzzle.entities}


def greedy(puzzle: Puzzle) -> dict[str, str]:
    """The assignment in which each entity in turn takes the first property that violates the least."""
    assignment: dict[str, str] = {}
    for entity, rules in constraints_on(puzzle).items():
        costs = {
            name: sum(rule.violated({**assignment, entity: name}) for rule in rules)
            for name in puzzle.properties
        }
        assignment[entity] = min(costs, key=costs.__getitem__)
    return assignment


def backtrack(puzzle: Puzzle, max_nodes: int, *, look_ahead: bool) -> BacktrackResult:
    """Try at most `max_nodes` assignments, depth first.

    Plain backtracking takes entities in order. Looking ahead, it strikes out the properties that each
    choice rules out, and takes the most constrained entity next.
    """
    search = _Backtracker(puzzle, max_nodes, look_ahead)
    if search.extend({entity: list(puzzle.properties) for entity in puzzle.entities}):
        return BacktrackResult(search.assignment, True, search.nodes)
    return BacktrackResult(None, search.nodes <= max_nodes, min(search.nodes, max_nodes))


class _Backtracker:
    def __init__(self, puzzle: Puzzle, max_nodes: int, look_ahead: bool) -> None:
        self.assignment: dict[str, str] = {}
        self.nodes = 0
        self._max_nodes, self._look_ahead = max_nodes, look_ahead
        self._rules = constraints_on(puzzle)
        # Entities that cause dead ends are taken sooner, which keeps the search where the conflict is.
        self._weights = {entity: len(rules) for entity, rules in self._rules.items()}

    def extend(self, choices: _Choices) -> bool:
        if not choices:
            return True
        entity = self._next(choices)
        rest = {other: names for other, names in choices.items() if other != entity}
        for name in choices[entity]:
            self.nodes += 1
            if self.nodes > self._max_nodes:
                break
            self.assignment[entity] = name
            if any(rule.violated(self.assignment) for rule in self._rules[entity]):
                continue
            if self.extend(self._narrowed(rest, entity)):
                return True
        self._weights[entity] += 1
        self.assignment.pop(entity, None)
        return False

    def _next(self, choices: _Choices) -> str:
        if not self._look_ahead:
            return next(iter(choices))
        return min(choices, key=lambda entity: len(choices[entity]) / (1 + self._weights[entity]))

    def _narrowed(self, choices: _Choices, entity: str) -> _Choices:
        if not self._look_ahead:
            return choices
        narrowed = dict(choices)
        for rule in self._rules[entity]:
            for other in rule.entities:
                if other in narrowed:
                    narrowed[other] = [
                        name
                        for name in narrowed[other]
                        if not rule.violated({**self.assignment, other: name})
                    ]
        return narrowed
