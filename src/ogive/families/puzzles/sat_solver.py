"""Certifies puzzles with a SAT solver.

Every result is fixed by yes-or-no answers alone. The solver's own models and cores, which differ from
build to build, only spare it questions whose answers they already prove.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from typing import Self

from ogive.families.puzzles.puzzle import Assignment, Constraint, Kind


class SatSolver:
    """Answers questions about the constraints added so far, together with one more."""

    def __init__(self, entities: Sequence[str], properties: Sequence[str]) -> None:
        from pysat.solvers import Minisat22

        self.constraints: list[Constraint] = []
        self.entities, self.properties = entities, properties
        self._variables = count(1)
        self._has = {pair: next(self._variables) for pair in product(entities, properties)}
        self._selectors: dict[Constraint, int] = {}
        self._added: list[int] = []  # The selectors of `constraints`.
        self._known_solution: Assignment = dict.fromkeys(entities, properties[0])  # Empty if none is known.
        self._sat = Minisat22()
        for entity in entities:
            choices = [self._has[entity, name] for name in properties]
            self._sat.append_formula(list(_between(1, 1, choices)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sat.delete()

    def add(self, rule: Constraint) -> None:
        """Add a constraint, whether or not it leaves a solution."""
        self.constraints.append(rule)
        self._added.append(self._selector(rule))
        if self._known_solution and rule.violated(self._known_solution):
            self._known_solution = {}

    def allows(self, rule: Constraint) -> bool:
        """Whether there would be a solution with this constraint too."""
        if self._known_solution and not rule.violated(self._known_solution):
            return True
        if not self._solve([*self._added, self._selector(rule)]):
            return False
        self._known_solution = self._model()
        return True

    def solution(self, last: Constraint) -> dict[str, str]:
        """The first solution in dictionary order, given an allowed last constraint."""
        fixed = [*self._added, self._selector(last)]
        solution = {}
        for entity in self.entities:
            name = next(p for p in self.properties if self._solve([*fixed, self._has[entity, p]]))
            solution[entity] = name
            fixed.append(self._has[entity, name])
        return solution

    def in_every_core(self, last: Constraint, min_size: int) -> list[Constraint]:
        """The constraints in every conflict with a disallowed `last`, or none if under `min_size`."""
        selectors = [*self._added, self._selector(last)]
        suspects = self._conflict(selectors)
        for selector in self._added:
            if selector in suspects:
                suspects &= self._conflict([other for other in selectors if other != selector]) or suspects
            if len(suspects) < min_size:
                return []
        return [rule for rule in (*self.constraints, last) if self._selector(rule) in suspects]

    def core(self, last: Constraint) -> list[Constraint]:
        """A conflict from which nothing can be dropped. It favours the constraints added first."""
        core = [*self._added, self._selector(last)]
        conflict = self._conflict(core)
        for selector in reversed(self._added):
            rest = [other for other in core if other != selector]
            if selector not in conflict:
                core = rest
            elif smaller := self._conflict(rest):
                core, conflict = rest, smaller
        return [rule for rule in (*self.constraints, last) if self._selector(rule) in core]

    def _solve(self, assumptions: list[int]) -> bool:
        # Only this way of solving lets other threads run meanwhile.
        return bool(self._sat.solve_limited(assumptions, expect_interrupt=True))

    def _conflict(self, selectors: list[int]) -> set[int]:
        """Some of these that cannot all hold, or none if all can."""
        return set() if self._solve(selectors) else set(self._sat.get_core())

    def _model(self) -> Assignment:
        values = self._sat.get_model()
        return {entity: name for (entity, name), number in self._has.items() if values[number - 1] > 0}

    def _selector(self, rule: Constraint) -> int:
        """The variable that turns a constraint on."""
        if rule not in self._selectors:
            self._selectors[rule] = next(self._variables)
            for clause in self._clauses(rule):
                self._sat.add_clause([-self._selectors[rule], *clause])
        return self._selectors[rule]

    def _clauses(self, rule: Constraint) -> Iterator[list[int]]:
        has, first, second = self._has, rule.entities[0], rule.entities[-1]
        match rule.kind:
            case Kind.DIFFERENT:
                return ([-has[first, name], -has[second, name]] for name in self.properties)
            case Kind.SAME:
                return ([-has[first, name], has[second, name]] for name in self.properties)
            case Kind.CONDITIONAL:
                return iter([[-has[first, rule.properties[0]], has[second, rule.properties[1]]]])
        return _between(*rule.bounds, [has[entity, rule.properties[0]] for entity in rule.entities])


def _between(min_true: int, max_true: int, variables: list[int]) -> Iterator[list[int]]:
    """Clauses that bound how many are true. Groups are small, so every subset is spelt out."""
    yield from map(list, combinations(variables, len(variables) - min_true + 1))
    yield from ([-variable for variable in group] for group in combinations(variables, max_true + 1))
