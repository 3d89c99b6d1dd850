"""Programs of modular steps on a few registers: drawing one, running it, and its prompt."""

import math
import re
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from ogive.core.text import counted
from ogive.families.random_numbers import below, with_digits

_PROMPT = """\
Work modulo {modulus}: after each step, replace the result by its remainder on division by {modulus}.

Start with:
{starts}

Apply the {count} below in order. Each uses the latest values.
{steps}

End your reply with one line that gives the final value of {last}, in this form:
ANSWER: <number>"""

_SMALL_FACTORS = math.factorial(50)
_MODULUS = re.compile(r"modulo (\d+)")
_START = re.compile(r"^([a-z]) = (\d+)$", re.MULTILINE)
_STEP = re.compile(r"^\d+\. ([a-z]) = [a-z] \* (\d+) \+ (\w+)$", re.MULTILINE)


class ProgramSize(NamedTuple):
    steps: int
    width: int  # The digits of the modulus. A multiplier has one fewer.
    registers: int


class Instruction(NamedTuple):
    """`target = target * multiplier + addend`."""

    target: str
    multiplier: int
    addend: str  # A register, or a number where there is only one register.


@dataclass(frozen=True)
class Program:
    modulus: int
    starts: dict[str, int]
    steps: list[Instruction]

    def run(self, steps: int) -> int:
        """The value of the register that is asked for, after the first so many steps."""
        values = dict(self.starts)
        for target, multiplier, addend in self.steps[:steps]:
            added = values[addend] if addend in values else int(addend)
            values[target] = (values[target] * multiplier + added) % self.modulus
        return values[self.steps[-1].target]


def draw_program(size: ProgramSize, random: Random) -> Program:
    """A program in which each step adds the result of the step before, so the answer needs them all."""
    modulus = _prime(size.width, random)
    names = ascii_lowercase[: size.registers]
    starts = {name: below(modulus, random) for name in names}
    steps = []
    previous = names[-1]
    for _ in range(size.steps):
        multiplier = with_digits(size.width - 1, random)
        others = [name for name in names if name != previous]
        if others:
            step = Instruction(others[below(len(others), random)], multiplier, previous)
        else:
            step = Instruction(previous, multiplier, str(with_digits(size.width - 1, random)))
        steps.append(step)
        previous = step.target
    return Program(modulus, starts, steps)


def _prime(width: int, random: Random) -> int:
    """A probable prime, so that no multiplier can wipe out a slip. A large one keeps guessing poor."""
    while True:
        number = with_digits(width, random)
        if 2 * number <= 10**width or math.gcd(number, _SMALL_FACTORS) > 1:
            continue
        if all(pow(base, number - 1, number) == 1 for base in (2, 3, 5, 7)):
            return number


def write_prompt(program: Program) -> str:
    steps = (
        f"{number}. {target} = {target} * {multiplier} + {addend}"
        for number, (target, multiplier, addend) in enumerate(program.steps, 1)
    )
    return _PROMPT.format(
        modulus=program.modulus,
        starts="\n".join(f"{name} = {value}" for name, value in program.starts.items()),
        count=counted(len(program.steps), "step"),
        steps="\n".join(steps),
        last=program.steps[-1].target,
    )


def read_prompt(prompt: str) -> Program:
    starts = {name: int(value) for name, value in _START.findall(prompt)}
    steps = [
        Instruction(target, int(multiplier), addend) for target, multiplier, addend in _STEP.findall(prompt)
    ]
    return Program(int(_MODULUS.findall(prompt)[0]), starts, steps)
