"""The prompt that states a menu, a depth and a budget, and how its menu is read back."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from ogive.core.text import counted
from ogive.families.oracle.messages import write_instructions
from ogive.families.oracle.steps import STEPS_BY_TEXT, ChainStep

_PROMPT = """\
A hidden function f takes a whole number from 0 to 99. It starts with v equal to that number, applies \
{steps} in order, and gives v. The steps and their order are the same for every input. Each step is one of \
those below, and may be used more than once. After every step v is reduced modulo 100. A step whose \
condition does not hold leaves v unchanged. A number below 10 has the tens digit 0.

{menu}"""

_MENU_LINE = re.compile(r"^[A-Z]: (.+)$", re.MULTILINE)


def write_prompt(menu: Sequence[ChainStep], depth: int, held_out: Sequence[int], budget: int) -> str:
    return f"{describe_function(menu, depth)}\n\n{write_instructions(held_out, budget)}"


def describe_function(menu: Sequence[ChainStep], depth: int) -> str:
    lines = [f"{letter}: {step.text}" for letter, step in zip(ascii_uppercase, menu, strict=False)]
    return _PROMPT.format(steps=counted(depth, "step"), menu="\n".join(lines))


def read_depth(prompt: str) -> int:
    return int(re.findall(r"applies (\d+) step", prompt)[0])


def read_menu(prompt: str) -> list[ChainStep]:
    return [STEPS_BY_TEXT[text] for text in _MENU_LINE.findall(prompt)]
