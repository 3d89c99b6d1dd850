"""Strikes out what each choice rules out, and branches on the entity that has failed most for its size.

An argument limits its steps.
"""

import sys

from ogive.families.constraints_shell.programs.rules import State, read, report, spend

Choices = dict[str, list[str]]


class Search:
    def __init__(self, steps: int) -> None:
        self.effort = [steps]
        entities, properties, rules = read()
        self.start = dict.fromkeys(entities, properties)
        self.rules = {entity: [rule for rule in rules if entity in rule[0]] for entity in entities}
        self.blame = {entity: len(self.rules[entity]) + 1 for entity in entities}

    def extend(self, state: State, choices: Choices) -> "State | None":
        if not choices:
            return state
        entity = min(choices, key=lambda other: len(choices[other]) / self.blame[other])
        for name in choices[entity]:
            spend(self.effort)
            wider = {**state, entity: name}
            if any(violated(wider) for _, violated in self.rules[entity]):
                continue
            if found := self.extend(wider, self.narrowed(wider, choices, entity)):
                return found
        self.blame[entity] += 1
        return None

    def narrowed(self, state: State, choices: Choices, entity: str) -> Choices:
        left = {other: names for other, names in choices.items() if other != entity}
        for group, violated in self.rules[entity]:
            for other in group:
                if other in left:
                    left[other] = [name for name in left[other] if not violated({**state, other: name})]
        return left


if __name__ == "__main__":
    search = Search(int(sys.argv[1]) if sys.argv[1:] else sys.maxsize)
    report(search.extend({}, search.start))
