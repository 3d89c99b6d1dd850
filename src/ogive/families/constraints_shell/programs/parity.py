"""Adds up the exact counts modulo 2, by Gaussian elimination, in search of a sum that says 0 = 1."""

import re

from ogive.families.constraints_shell.programs.rules import system


def equations() -> list[int]:
    """Each has its count in the lowest bit, and above that a bit for each entity and property."""
    places: dict[tuple[str, str], int] = {}
    rows = []
    for count, group, name in re.findall(r"Exactly (\d+) of (.+) (?:is|are) (\w+)", system("inspect")):
        named = [places.setdefault((entity, name), len(places) + 1) for entity in group.split(", ")]
        rows.append(sum(1 << place for place in named) + int(count) % 2)
    return rows


def contradictory(rows: list[int]) -> bool:
    pivots: dict[int, int] = {}
    for row in rows:
        while row.bit_length() in pivots:
            row ^= pivots[row.bit_length()]
        if row == 1:
            return True
        if row:
            pivots[row.bit_length()] = row
    return False


if __name__ == "__main__":
    print("The counts contradict each other." if contradictory(equations()) else "The parities agree.")
