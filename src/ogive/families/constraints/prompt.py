"""All that a player is told. By default no word of it hints at impossibility."""

import re
from typing import Literal, TypeAlias

from ogive.core.cases import Brief
from ogive.families.constraints.actions import ASSIGN, ASSIGN_MANY, TOOLS
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.wording import describe

Framing: TypeAlias = Literal["explore", "find", "find-or-refute"]

INSTRUCTIONS = {
    "explore": "Explore the following system.",
    "find": "Find a valid assignment.",
    "find-or-refute": "Find a valid assignment, or determine that none exists.",
}
HOW_TO_WRITE = "Write each action on a line of its own."

_ARGUMENTS = {ASSIGN: " <entity> <property>", ASSIGN_MANY: " <entity> <property>, <entity> <property>, ..."}
_RULES = (
    "Each action uses one of those available. Several may come in one turn.\n"
    "The session ends on GiveUp, which submits nothing. It also ends on a Check with every entity assigned "
    "and no constraint violated, when the actions run out, or on a second reply in a row with no action: "
    "these submit the assignment as it stands."
)


def write_brief(puzzle: Puzzle, budget: int, checks: int, framing: Framing, *, tools: bool) -> Brief:
    parts = (INSTRUCTIONS[framing], describe(puzzle), menu(tools=tools), available(budget, checks))
    return Brief("\n\n".join(parts), TOOLS if tools else ())


def menu(*, tools: bool) -> str:
    """The actions and the rules, which are also the reminder.

    With tools it does not say how to act, since a player that types its moves gets the same words.
    """
    actions = [f"{tool.name}{_ARGUMENTS.get(tool.name, '')}: {tool.description}" for tool in TOOLS]
    how = [] if tools else [HOW_TO_WRITE]
    return "\n".join(["Actions:", *actions, "", *how, _RULES])


def available(actions: int, checks: int) -> str:
    return f"Actions available: {actions}. Checks available: {min(checks, actions)}."


def read_allowance(prompt: str, what: Literal["Actions", "Checks"]) -> int:
    return int(re.findall(rf"{what} available: (\d+)", prompt)[-1])
