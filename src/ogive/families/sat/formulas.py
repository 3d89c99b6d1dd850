"""Random 3-SAT formulas that have a solution. A literal is a variable's number, negative for OFF."""

from bisect import bisect_left
from collections.abc import Sequence
from math import floor
from random import Random
from typing import TypeAlias

from pysat.solvers import Minisat22

Clause: TypeAlias = Sequence[int]

# By number of variables, the highest ratio of clauses to variables at which filtering is practical:
# 1 formula in 1,000 is satisfiable, or more at the sizes where each takes long to refute.
_MAX_RATIOS = {4: 6.75, 5: 7.2, 20: 7.2, 50: 5.7, 100: 4.9, 200: 4.4}
MIN_VARIABLES, MAX_VARIABLES = min(_MAX_RATIOS), max(_MAX_RATIOS)
_SIGNS = [(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)]


def max_ratio(variables: int) -> float:
    sizes = list(_MAX_RATIOS)
    above = max(bisect_left(sizes, variables), 1)
    small, large = sizes[above - 1], sizes[above]
    share = (1 / small - 1 / variables) / (1 / small - 1 / large)
    return round(_MAX_RATIOS[small] + share * (_MAX_RATIOS[large] - _MAX_RATIOS[small]), 2)


def random_formula(variables: int, clauses: int, random: Random) -> list[Clause]:
    """Distinct clauses, drawn uniformly, each on three different variables in rising order."""
    drawn: dict[Clause, None] = {}
    uniform = random.random  # The one method whose stream Python promises to keep, and the fastest.
    span = float(variables)
    while len(drawn) < clauses:
        a, b, c = floor(uniform() * span), floor(uniform() * span), floor(uniform() * span)
        # These swaps take a third of the time that `sorted` does.
        if a > b:
            a, b = b, a
        if b > c:
            b, c = c, b
        if a > b:
            a, b = b, a
        if a < b < c:
            x, y, z = _SIGNS[floor(uniform() * 8.0)]
            drawn[x * (a + 1), y * (b + 1), z * (c + 1)] = None
    return list(drawn)


def first_solution(formula: Sequence[Clause], variables: int) -> list[bool] | None:
    """The solution that keeps the earliest variables OFF, which is the same whatever the solver."""
    with Minisat22(bootstrap_with=formula) as solver:
        solver.add_clause([variables, -variables])  # So that a model has every variable.
        model = _model(solver, [])
        if model is None:
            return None
        for place in range(variables):
            if model[place] > 0:
                model = _model(solver, [-model[place]]) or model
            solver.add_clause([model[place]])
    return [literal > 0 for literal in model]


def _model(solver: Minisat22, assumptions: list[int]) -> list[int] | None:
    """A true literal for each variable, in order."""
    # Only this way of solving lets other threads run meanwhile.
    if not solver.solve_limited(assumptions, expect_interrupt=True):
        return None
    model: list[int] = solver.get_model()
    return model


def satisfiable_formula(variables: int, clauses: int, random: Random) -> tuple[list[Clause], list[bool]]:
    """A formula and a solution. Formulas are filtered, because planting a solution makes them easier."""
    while True:
        formula = random_formula(variables, clauses, random)
        solution = first_solution(formula, variables)
        if solution is not None:
            return formula, solution


def broken_clauses(formula: Sequence[Clause], values: Sequence[bool]) -> list[int]:
    """The indices of the clauses that `values` leaves false."""
    true = {number if value else -number for number, value in enumerate(values, 1)}
    return [index for index, clause in enumerate(formula) if true.isdisjoint(clause)]
