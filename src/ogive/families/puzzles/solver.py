"""Certifies puzzles with a SAT solver.

Every result is fixed by yes-or-no answers alone. The solver's own models and cores, which differ from
build to build, only spare it questions whose answers they already prove.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from typing import Self

from ogive.families.puzzles.model import Assignment, Constraint, Kind


class Solver:
    """Answers questions about the constraints that it has kept, with others added for the question."""

    def __init__(self, entities: Sequence[str], properties: Sequence[str]) -> None:
        from pysat.solvers import Minisat22

        self.kept: list[Constraint] = []
        self._entities, self._properties = entities, properties
        self._variables = count(1)
        self._has = {pair: next(self._variables) for pair in product(entities, properties)}
        self._switches: dict[Constraint, int] = {}
        self._kept_switches: list[int] = []
        self._witness: Assignment = dict.fromkeys(entities, properties[0])  # Satisfies all that is kept.
        self._sat = Minisat22()
        for entity in entities:
            choices = [self._has[entity, name] for name in properties]
            self._sat.append_formula(list(_between(1, 1, choices)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sat.delete()

    def allows(self, rule: Constraint) -> bool:
        """Whether there is still a solution with this constraint."""
        if not rule.violated(self._witness):
            return True
        if not self._solve([*self._kept_switches, self._switch(rule)]):
            return False
        self._witness = self._model()
        return True

    def keep(self, rule: Constraint) -> None:
        """Add the constraint that was last allowed."""
        self.kept.append(rule)
        self._kept_switches.append(self._switch(rule))

    def require(self, rules: Sequence[Constraint]) -> None:
        """Add constraints for good, without asking whether they leave a solution."""
        for rule in rules:
            self._sat.append_formula(list(self._clauses(rule)))

    def can_add(self, rule: Constraint) -> bool:
        """As `allows`, for use after `require`."""
        return self._solve([*self._kept_switches, self._switch(rule)])

    def solution(self, last: Constraint) -> dict[str, str]:
        """The first solution in dictionary order, given an allowed last constraint."""
        fixed = [*self._kept_switches, self._switch(last)]
        solution = {}
        for entity in self._entities:
            name = next(p for p in self._properties if self._solve([*fixed, self._has[entity, p]]))
            solution[entity] = name
            fixed.append(self._has[entity, name])
        return solution

    def essential(self, last: Constraint, fewest: int) -> list[Constraint]:
        """Given a last constraint that is not allowed, those in every core; none if under `fewest`."""
        switches = [*self._kept_switches, self._switch(last)]
        suspects = self._conflict(switches)
        for switch in self._kept_switches:
            if switch in suspects:
                suspects &= self._conflict([other for other in switches if other != switch]) or suspects
            if len(suspects) < fewest:
                return []
        return [rule for rule in (*self.kept, last) if self._switch(rule) in suspects]

    def core(self, last: Constraint) -> list[Constraint]:
        """A conflict from which nothing can be dropped. It favours the constraints kept first."""
        core = [*self._kept_switches, self._switch(last)]
        suspects = self._conflict(core)
        for switch in reversed(self._kept_switches):
            rest = [other for other in core if other != switch]
            if conflict := self._conflict(rest) if switch in suspects else suspects:
                core, suspects = rest, conflict
        return [rule for rule in (*self.kept, last) if self._switch(rule) in core]

    def _solve(self, assumptions: list[int]) -> bool:
        # Only this way of solving lets other threads run meanwhile.
        return bool(self._sat.solve_limited(assumptions, expect_interrupt=True))

    def _conflict(self, switches: list[int]) -> set[int]:
        """Some of these that cannot all hold, or none if all can."""
        return set() if self._solve(switches) else set(self._sat.get_core())

    def _model(self) -> Assignment:
        values = self._sat.get_model()
        return {entity: name for (entity, name), number in self._has.items() if values[number - 1] > 0}

    def _switch(self, rule: Constraint) -> int:
        """The variable that turns a constraint on."""
        if (switch := self._switches.get(rule)) is None:
            switch = self._switches[rule] = next(self._variables)
            for clause in self._clauses(rule):
                self._sat.add_clause([-switch, *clause])
        return switch

    def _clauses(self, rule: Constraint) -> Iterator[list[int]]:
        has, first, second = self._has, rule.entities[0], rule.entities[-1]
        match rule.kind:
            case Kind.DIFFERENT:
                return ([-has[first, name], -has[second, name]] for name in self._properties)
            case Kind.SAME:
                return ([-has[first, name], has[second, name]] for name in self._properties)
            case Kind.CONDITIONAL:
                return iter([[-has[first, rule.properties[0]], has[second, rule.properties[1]]]])
        return _between(*rule.bounds, [has[entity, rule.properties[0]] for entity in rule.entities])


def _between(fewest: int, most: int, variables: list[int]) -> Iterator[list[int]]:
    """Clauses that bound how many are true. Groups are small, so every subset is spelt out."""
    yield from map(list, combinations(variables, len(variables) - fewest + 1))
    yield from ([-variable for variable in group] for group in combinations(variables, most + 1))
