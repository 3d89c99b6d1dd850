"""A formula as a prompt, and back."""

import re
from collections.abc import Sequence
from functools import cache

from ogive.families.sat.formulas import Clause

_PROMPT = """\
There are {variables} switches, x1 to x{variables}. Each is either ON or OFF.
Set them so that all {count} clauses below hold. A clause holds when at least one of its three parts is true.
At least one such setting exists, and any of them will do.

{clauses}

End your reply with one line that gives every switch as xN=T (for ON) or xN=F (for OFF), in this form:
ANSWER: x1=<T or F> x2=<T or F> ... x{variables}=<T or F>"""

_PART = re.compile(r"\(x(\d+) (ON|OFF)\)")
_SIGNS = {"ON": 1, "OFF": -1}


def write_prompt(formula: Sequence[Clause], variables: int) -> str:
    parts = _parts(variables)
    lines = [f"{n}. {parts[a]} or {parts[b]} or {parts[c]}" for n, (a, b, c) in enumerate(formula, 1)]
    return _PROMPT.format(variables=variables, count=len(formula), clauses="\n".join(lines))


@cache
def _parts(variables: int) -> dict[int, str]:
    """The words for each literal."""
    numbers = range(1, variables + 1)
    return {sign * number: f"(x{number} {state})" for number in numbers for state, sign in _SIGNS.items()}


def read_prompt(prompt: str) -> tuple[list[Clause], int]:
    """The formula and the number of variables."""
    literals = [int(number) * _SIGNS[state] for number, state in _PART.findall(prompt)]
    variables = int(re.findall(r"There are (\d+) switches", prompt)[0])
    return [literals[start : start + 3] for start in range(0, len(literals), 3)], variables


def write_setting(values: Sequence[bool]) -> str:
    return " ".join(f"x{number}={'T' if value else 'F'}" for number, value in enumerate(values, 1))
