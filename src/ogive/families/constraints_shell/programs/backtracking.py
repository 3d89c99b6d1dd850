"""Assigns the entities in order, and backs up at a violation, for as many steps as its argument says."""

import sys

from ogive.families.constraints_shell.programs.rules import State, read, report, spend


def solve(effort: list[int]) -> "State | None":
    entities, properties, rules = read()
    tests = {entity: [violated for group, violated in rules if entity in group] for entity in entities}
    state: State = {}

    def extend() -> bool:
        if len(state) == len(entities):
            return True
        entity = entities[len(state)]
        for name in properties:
            spend(effort)
            state[entity] = name
            if not any(violated(state) for violated in tests[entity]) and extend():
                return True
        del state[entity]
        return False

    return state if extend() else None


if __name__ == "__main__":
    report(solve([int(sys.argv[1])]))
