"""Reads the system from what `inspect` prints, and hands in a result."""

import json
import re
import subprocess
import sys
from collections.abc import Callable

State = dict[str, str]
Rule = tuple[list[str], Callable[[State], bool]]  # Its entities, and whether a partial state violates it.


def system(*words: str) -> str:
    return subprocess.run(["./system", *words], capture_output=True, text=True, check=True).stdout


def read() -> tuple[list[str], list[str], list[Rule]]:
    text = system("inspect")
    entities, properties = re.findall(r"(?m)^(?:Entities|Properties): (.+)$", text)
    rules = [rule(line.replace(",", "").split()) for line in re.findall(r"(?m)^\d+\. (.+)\.$", text)]
    return entities.split(", "), properties.split(", "), rules


def rule(words: list[str]) -> Rule:
    if words[0] == "If":
        a, p, b, q = words[1], words[3], words[5], words[7]
        return [a, b], lambda state: state.get(a) == p and state.get(b, q) != q
    if words[1] == "and":
        a, b, apart = words[0], words[2], words[-1] == "different"
        return [a, b], lambda state: a in state and b in state and (state[a] == state[b]) == apart
    if words[1] == "is":
        wanted = int(words[2] != "not")
        return counting(words[:1], words[-1], wanted, wanted)
    of = words.index("of")
    group, count = words[of + 1 : -2], int(words[of - 1])
    fewest, most = 0 if words[1] == "most" else count, len(group) if words[1] == "least" else count
    return counting(group, words[-1], fewest, most)


def counting(group: list[str], name: str, fewest: int, most: int) -> Rule:
    def violated(state: State) -> bool:
        held = [state.get(entity) for entity in group]
        return held.count(name) > most or held.count(name) + held.count(None) < fewest

    return group, violated


def report(solution: "State | None") -> None:
    if solution:
        system("load", json.dumps(solution))
    print("Loaded a solution." if solution else "There is no solution.")


def spend(effort: list[int]) -> None:
    effort[0] -= 1
    if effort[0] < 0:
        sys.exit("Limit reached before the search was over.")
