"""The techniques that a player's program may use, and the tool level that they add up to."""

from collections.abc import Set
from enum import StrEnum


class Technique(StrEnum):
    SCRIPT = "scripting"
    ENUMERATION = "enumeration"
    SAMPLING = "random sampling"
    BACKTRACKING = "backtracking"
    LOCAL_SEARCH = "local search"
    PROPAGATION = "propagation"
    GRAPH = "graph analysis"
    UNKNOWN = "an unknown technique"


MAX_LEVEL = 5
SEARCHES = frozenset({Technique.BACKTRACKING, Technique.LOCAL_SEARCH})
RANDOMISED = frozenset({Technique.SAMPLING, Technique.LOCAL_SEARCH})
SOLVING = frozenset(Technique) - {Technique.SCRIPT, Technique.UNKNOWN}


def level_of(used: Set[Technique]) -> int | None:
    """The tool level, or None if an unknown technique might raise it."""
    if {Technique.PROPAGATION, Technique.GRAPH} <= used:
        return MAX_LEVEL
    if Technique.UNKNOWN in used:
        return None
    if Technique.GRAPH in used or (Technique.PROPAGATION in used and used & SEARCHES):
        return 4
    if used & SEARCHES:
        return 3
    if used & SOLVING:
        return 2
    return 1 if used else 0
