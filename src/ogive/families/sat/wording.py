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

_VARIABLES = re.compile(r"\d+")
_PART = re.compile(r"\(x(\d+) (ON|OFF)\)")


def write_prompt(formula: Sequence[Clause], variables: int) -> str:
    lines = (f"{number}. {' or '.join(map(_part, clause))}" for number, clause in enumerate(formula, 1))
    return _PROMPT.format(variables=variables, count=len(formula), clauses="\n".join(lines))


@cache
def _part(literal: int) -> str:
    return f"(x{literal} ON)" if literal > 0 else f"(x{-literal} OFF)"


def read_prompt(prompt: str) -> tuple[list[Clause], int]:
    """The formula and the number of variables."""
    literals = [int(number) if state == "ON" else -int(number) for number, state in _PART.findall(prompt)]
    variables = int(next(_VARIABLES.finditer(prompt))[0])
    return [literals[start : start + 3] for start in range(0, len(literals), 3)], variables


def write_setting(values: Sequence[bool]) -> str:
    return " ".join(f"x{number}={'T' if value else 'F'}" for number, value in enumerate(values, 1))
