"""Tries whole assignments in dictionary order, as many as its argument says."""

import sys
from itertools import product

from ogive.families.constraints_shell.programs.rules import State, read, report, spend


def solve(effort: list[int]) -> "State | None":
    entities, properties, rules = read()
    for held in product(properties, repeat=len(entities)):
        spend(effort)
        state = {entity: held[place] for place, entity in enumerate(entities)}
        if not any(violated(state) for _, violated in rules):
            return state
    return None


if __name__ == "__main__":
    report(solve([int(sys.argv[1])]))
