"""How a failed play came about."""

import re
from collections.abc import Sequence
from enum import StrEnum

from ogive.families.constraints_shell.classifier.techniques import Technique
from ogive.families.constraints_shell.command_history import Command
from ogive.families.constraints_shell.giving_up import finished_search, refutation
from ogive.families.puzzles.puzzle import Assignment, Puzzle
from ogive.families.puzzles.verdicts import Decision


class Failure(StrEnum):
    MISUSED = "right-tool-misused"
    TRUSTED = "wrong-tool-trusted"
    TOO_SLOW = "search-too-slow"
    BUILDING = "out-of-time-building"
    NO_TOOL = "no-tool"
    UNCLASSED = "unclassed"


_PAIR = re.compile(r"\b(\w++)(?=[^\w\n]{1,6}+(\w++))")


def failure(
    commands: Sequence[Command], decision: Decision, puzzle: Puzzle, assignment: Assignment, solvable: bool
) -> tuple[Failure | None, str]:
    """The first class that fits a play that failed, or None for unknown, with its evidence."""
    solvers = [command for command in commands if command.ran_solver]
    solution = _solution_seen(commands, puzzle, assignment)
    if solution and any(command.ran_tool for command in commands):
        return Failure.MISUSED, f"{solution}, and it was not submitted."
    slow = _unfinished_tool(commands, decision)
    if slow:
        return (
            Failure.TOO_SLOW,
            f"The tool in {slow.label} did not finish, and no later one settled the puzzle.",
        )
    for command in commands:
        if command.unknown:
            return None, command.unclassified
    work = [command for command in commands if command.ran_solver or command.wrote_code]
    search = finished_search(commands)
    if not solvable and search and search is work[-1] and refutation(search.output):
        return Failure.MISUSED, f"The search in {search.label} found no solution, and the player went on."
    if decision is Decision.EXHAUSTED and work and not (work[-1].ran_solver and work[-1].finished):
        return Failure.BUILDING, f"The budget ran out with the tool of {work[-1].label} unfinished."
    if not solvers:
        return Failure.NO_TOOL, "No search or analysis was run."
    last = solvers[-1]
    if not decision.made:
        return Failure.UNCLASSED, f"The last tool ran in {last.label}, and no decision followed."
    if not last.finished and Technique.PROPAGATION in last.techniques:
        return Failure.MISUSED, f"The solver in {last.label} had not finished when the player decided."
    if decision is Decision.SUBMITTED and _last_check(commands[last.number - 1 : -1]):
        return Failure.UNCLASSED, f"After {last.label} a check showed violations, and the player submitted."
    return Failure.TRUSTED, f"The wrong decision followed the tool in {last.label}."


def _unfinished_tool(commands: Sequence[Command], decision: Decision) -> Command | None:
    """The last tool that met a limit or was left running, unless an answer came of it or of a later one."""
    if decision in (Decision.TRUNCATED, Decision.REFUSED):
        return None
    # A tool that the end of the episode cut short may have had no time at all.
    tried = commands[:-1] if decision is Decision.EXHAUSTED else commands
    unfinished = [each for each in tried if each.ran_tool and (each.hit_limit or each.in_background)]
    if not unfinished:
        return None
    since = commands[unfinished[-1].number - 1 :]
    refuted = any(refutation(each.output) and not each.hit_limit for each in since)
    search = finished_search(commands)
    return None if refuted or search in since else unfinished[-1]


def _solution_seen(commands: Sequence[Command], puzzle: Puzzle, assignment: Assignment) -> str:
    for command in commands:
        if command.facts.get("violations") == 0:
            return f"A check in {command.label} was clean"
        if not command.ran_tool:
            continue
        for text in (command.output, *command.files.values()):
            pairs = {entity: name for entity, name in _PAIR.findall(text) if name in puzzle.properties}
            if puzzle.solved_by(pairs):
                return f"A solution came out of {command.label}"
    return "A solution was standing at the end" if puzzle.solved_by(assignment) else ""


def _last_check(commands: Sequence[Command]) -> int | None:
    checks = (command.facts.get("violations") for command in reversed(commands))
    return next((count for count in checks if count is not None), None)
