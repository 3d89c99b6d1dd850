"""Checks a puzzle's key against its text alone. It shares no code with the generator or the grader."""

import operator
import re
from collections import Counter
from itertools import combinations, product

COMPARISONS = {"At most": operator.le, "At least": operator.ge, "Exactly": operator.eq}


def read(prompt):
    """Entities, properties, and each constraint as its entities and a test of their properties."""
    entities, properties = (
        re.search(f"{x}: (.*)", prompt)[1].split(", ") for x in ("Entities", "Properties")
    )
    return entities, properties, [_rule(text) for text in re.findall(r"(?m)^\d+\. (.*)\.$", prompt)]


def _rule(text):
    match text.replace(",", "").split():
        case [a, "and", b, "are", "different"]:
            return [a, b], operator.ne
        case [a, "and", b, "are", "the", "same"]:
            return [a, b], operator.eq
        case [a, "is", p]:
            return [a], lambda x: x == p
        case [a, "is", "not", p]:
            return [a], lambda x: x != p
        case ["If", a, "is", p, "then", b, "is", q]:
            return [a, b], lambda x, y: x != p or y == q
    bound, count, group, p = re.fullmatch(r"(\D+) (\d+) of (.+) (?:is|are) (\w+)", text).groups()
    return group.split(", "), lambda *held: COMPARISONS[bound](held.count(p), int(count))


def holds(rules, state):
    return all(test(*(state[name] for name in names)) for names, test in rules)


def brute_force(prompt):
    """Every solution, in dictionary order. A rule is tested once all its entities have a property."""
    entities, properties, rules = read(prompt)
    due = {entity: [] for entity in entities}
    for rule in rules:
        due[max(rule[0], key=entities.index)].append(rule)

    def completions(state):
        if len(state) == len(entities):
            yield state
            return
        entity = entities[len(state)]
        for name in properties:
            longer = {**state, entity: name}
            if holds(due[entity], longer):
                yield from completions(longer)

    return completions({})


def satisfiable(rules, properties):
    """By tables of each constraint's allowed rows."""
    tables = [
        (names, [row for row in product(properties, repeat=len(names)) if test(*row)])
        for names, test in rules
    ]
    uses = Counter(name for names, _ in rules for name in names)
    return _search(tables, {name: set(properties) for name, _ in uses.most_common()}, set(uses))


def _search(tables, domains, changed):
    """Drop the values that no row supports, until nothing changes, and then try each of one entity's."""
    tables = list(tables)
    while changed:
        entity = changed.pop()
        for i, (names, rows) in enumerate(tables):
            if entity in names:
                place, allowed = names.index(entity), domains[entity]
                rows = [row for row in rows if row[place] in allowed]
                if not rows:
                    return False
                tables[i] = names, rows
                for name, column in zip(names, zip(*rows, strict=True), strict=True):
                    if not domains[name] <= set(column):
                        domains[name] = domains[name] & set(column)
                        changed.add(name)
    free = min(
        (name for name in domains if len(domains[name]) > 1), key=lambda x: len(domains[x]), default=None
    )
    return free is None or any(_search(tables, {**domains, free: {x}}, {free}) for x in domains[free])


def supported(prompt):
    """The entities and properties left once each that no row of some constraint allows has been dropped."""
    entities, properties, rules = read(prompt)
    left, before = set(product(entities, properties)), None
    while left != before:
        before = set(left)
        for names, test in rules:
            choices = [[name for name in properties if (entity, name) in left] for entity in names]
            rows = [row for row in product(*choices) if test(*row)]
            if not rows:
                return set()
            left -= set(product(names, properties)) - {
                x for row in rows for x in zip(names, row, strict=True)
            }
    return left


def clauses(prompt):
    """The puzzle for a SAT solver, with a variable for each entity and property."""
    entities, properties, rules = read(prompt)
    has = {pair: number for number, pair in enumerate(product(entities, properties), 1)}
    for entity in entities:
        yield [has[entity, name] for name in properties]
        yield from ([-has[entity, a], -has[entity, b]] for a, b in combinations(properties, 2))
    for text, (names, test) in zip(re.findall(r"(?m)^\d+\. (.*)\.$", prompt), rules, strict=True):
        counting = re.fullmatch(r"(At most|At least|Exactly) (\d+) of .+ (\w+)", text)
        if not counting:
            rows = (row for row in product(properties, repeat=len(names)) if not test(*row))
            yield from ([-has[pair] for pair in zip(names, row, strict=True)] for row in rows)
            continue
        group, count = [has[name, counting[3]] for name in names], int(counting[2])
        if counting[1] != "At least":
            yield from ([-each for each in some] for some in combinations(group, count + 1))
        if counting[1] != "At most":
            yield from map(list, combinations(group, len(group) - count + 1))


def is_parity_conflict(prompt, core):
    """Whether these are exact counts with an odd sum, though each entity and property is counted evenly."""
    texts = re.findall(r"(?m)^\d+\. (.*)\.$", prompt)
    found = [re.fullmatch(r"Exactly (\d+) of (.+) (?:is|are) (\w+)", texts[number - 1]) for number in core]
    if not all(found):
        return False
    uses = Counter((entity, each[3]) for each in found for entity in each[2].split(", "))
    return sum(int(each[1]) for each in found) % 2 == 1 and all(count % 2 == 0 for count in uses.values())


def key_is_right(prompt, key):
    if key.get("parity"):
        return not key["solvable"] and is_parity_conflict(prompt, key["core"])
    entities, properties, rules = read(prompt)
    if key["solvable"]:
        solution = key["solution"]
        return all(solution[name] in properties for name in entities) and holds(rules, solution)
    return not satisfiable([rules[number - 1] for number in key["core"]], properties)


def core_is_minimal(prompt, key):
    _, properties, rules = read(prompt)
    core = key["core"]
    return all(satisfiable([rules[n - 1] for n in core if n != dropped], properties) for dropped in core)
