"""All that a player is told. By default no word of it hints at a goal, or at impossibility."""

import re
from typing import Literal, TypeAlias

from ogive.core.cases import Brief
from ogive.families.constraints.actions import ASSIGN, TOOLS
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.wording import describe

Framing: TypeAlias = Literal["explore", "find", "find-or-refute"]

_INSTRUCTIONS = {
    "explore": "Explore the following system.",
    "find": "Find a valid assignment.",
    "find-or-refute": "Find a valid assignment, or determine that none exists.",
}


def brief_of(puzzle: Puzzle, budget: int, framing: Framing, *, tools: bool) -> Brief:
    parts = (_INSTRUCTIONS[framing], describe(puzzle), menu(tools=tools), f"Actions available: {budget}.")
    return Brief("\n\n".join(parts), TOOLS if tools else ())


def menu(*, tools: bool) -> str:
    """The list of actions, which is also the reminder."""
    how = "Actions are tool calls" if tools else "Write each action on a line of its own"
    lines = (
        f"{tool.name}{' <entity> <property>' if tool.name == ASSIGN else ''}: {tool.description}"
        for tool in TOOLS
    )
    return "\n".join(["Actions:", *lines, f"{how}. Several may come in one turn."])


def read_budget(prompt: str) -> int:
    return int(re.findall(r"Actions available: (\d+)", prompt)[-1])
