"""How a player went about a puzzle. Each measure comes with a sentence of evidence."""

import math
import re
from collections.abc import Sequence, Set
from enum import StrEnum
from itertools import combinations

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.families.constraints_shell.classifier.techniques import (
    MAX_LEVEL,
    RANDOMISED,
    SOLVING,
    Technique,
    level_of,
)
from ogive.families.constraints_shell.command_history import Command
from ogive.families.puzzles.puzzle import Assignment, Kind, Puzzle
from ogive.families.puzzles.verdicts import Decision


class Grounds(StrEnum):
    SEARCH = "finished-search"
    PROOF = "structural-proof"
    NEITHER = "neither"


class Failure(StrEnum):
    MISUSED = "right-tool-misused"
    TRUSTED = "wrong-tool-trusted"
    BUILDING = "out-of-time-building"
    NO_TOOL = "no-tool"
    UNCLASSED = "unclassed"


_MAX_SETBACKS = 3  # In a row, with one approach, and with no progress between them.
_EXHAUSTIVE = {Technique.ENUMERATION, Technique.BACKTRACKING}
_STRUCTURAL = {Technique.PROPAGATION, Technique.GRAPH}
_REFUTED = re.compile(
    r"(?i)\b(?<!no )(?:unsat|unsolv|impossib|infeasib|contradict|inconsisten|wipe|no (?:valid )?solution)"
)
_PAIR = re.compile(r"\b(\w++)(?=[^\w\n]{1,6}+(\w++))")


def tool_level(commands: Sequence[Command]) -> Json:
    """The level of the best tool that one command ran, or None if unknown code might have been better."""
    best = max(commands, key=lambda command: level_of(command.techniques) or 0, default=None)
    level = level_of(best.techniques) if best else 0
    for command in commands:
        if (command.unknown and level != MAX_LEVEL) or (command.syntax_error and not level):
            unknown = _shown(command, {Technique.UNKNOWN})
            if unknown:
                return _with("tool_level", None, f"In {command.label}, {unknown}.")
    if best and level:
        shown = _shown(best, SOLVING) or _shown(best, {Technique.SCRIPT})
        return _with("tool_level", level, f"In {best.label}, {shown}.")
    if commands and not any(command.text or command.trace for command in commands):
        return _with("tool_level", None, "The commands were not recorded, and no program was left behind.")
    return _with("tool_level", 0, "No program of the player's own was run.")


def adaptation(commands: Sequence[Command]) -> Json:
    """Whether an approach got stuck, and whether a later attempt then used other techniques."""
    approach: frozenset[Technique] = frozenset()
    setbacks, min_violations, stuck, why, unclear = 0, math.inf, None, "", None
    for command in filter(_is_attempt, commands):
        # Entering a tool's answer by hand is still that tool's approach.
        own_approach = command.ran_solver or command.unknown or approach <= {Technique.SCRIPT}
        if stuck and own_approach and approach and Technique.UNKNOWN in approach | command.techniques:
            unclear = unclear or command
        elif own_approach and command.techniques and command.techniques != approach:
            if stuck:
                change = f"{command.label} changed from {_named(approach)} to {_named(command.techniques)}"
                return _adaptation(stuck, command, f"Stuck at {stuck.label}, {why}. Then {change}.")
            approach, setbacks, min_violations = command.techniques, 0, math.inf
        violations = command.facts.get("violations")
        if violations is not None and violations < min_violations:
            setbacks, min_violations = 0, violations
        if violations or command.crashed:
            setbacks += 1
        # A search with restarts may print that it met a limit, and then succeed.
        solved = violations == 0 or "submit" in command.facts.get("requests", ())
        if not stuck and setbacks >= _MAX_SETBACKS:
            stuck, why = command, "a third setback in a row"
        elif not stuck and command.techniques and command.hit_limit and not solved:
            stuck, why = command, "which met a limit"
    if not stuck:
        return _adaptation(None, None, "Never stuck.")
    if unclear:
        evidence = f"Stuck at {stuck.label}, {why}. Whether {unclear.label} changed technique is unknown."
        return {**_adaptation(stuck, None, evidence), "adapted": None}
    return _adaptation(stuck, None, f"Stuck at {stuck.label}, {why}, and kept to {_named(approach)}.")


def grounds(commands: Sequence[Command], decision: Decision, puzzle: Puzzle) -> Json:
    """What giving up rested on. It judges the method, and not whether the tool was right."""
    if decision is not Decision.GAVE_UP:
        return _with("gave_up_after", None, None)
    search = _finished_search(commands)
    if search:
        return _with("gave_up_after", Grounds.SEARCH.value, f"The search in {search.label} ran to its end.")
    for command in commands:
        if command.unknown and (command.finished or command.in_background):
            return _with("gave_up_after", None, _unknown_tool(command))
    apart = {rule.entities for rule in puzzle.constraints if rule.kind is Kind.DIFFERENT}
    for command in commands:
        if command.techniques & _STRUCTURAL and not command.techniques & RANDOMISED and command.finished:
            for line in command.output.splitlines():
                if _REFUTED.search(line) or _names_clique(line, puzzle, apart):
                    evidence = f"The analysis in {command.label} printed {clip(line, 80)!r}."
                    return _with("gave_up_after", Grounds.PROOF.value, evidence)
    return _with("gave_up_after", Grounds.NEITHER.value, "No exhaustive search or analysis was seen to end.")


def failure(
    commands: Sequence[Command], decision: Decision, puzzle: Puzzle, assignment: Assignment, solvable: bool
) -> tuple[Failure | None, str]:
    """The first class that fits a play that failed, or None for unknown, with its evidence."""
    solvers = [command for command in commands if command.ran_solver]
    solution = _solution_seen(commands, puzzle, assignment)
    if solvers and solution:
        return Failure.MISUSED, f"{solution}, and it was not submitted."
    for command in commands:
        if command.unknown:
            return None, _unknown_tool(command)
    work = [command for command in commands if command.ran_solver or command.wrote_code]
    search = _finished_search(commands)
    if not solvable and search and search is work[-1] and _REFUTED.search(search.output):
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


def _shown(command: Command, wanted: Set[Technique]) -> str:
    """Where its programs show these techniques."""
    places = {
        technique: f"{technique} in {program.name}: `{clip(program.techniques[technique], 80)}`"
        for program in command.ran
        for technique in sorted(wanted & program.techniques.keys())
    }
    return "; ".join(places.values())


def _unknown_tool(command: Command) -> str:
    return f"The code that ran in {command.label} could not be classified."


def _is_attempt(command: Command) -> bool:
    ran_code = command.ran_solver or command.unknown or command.syntax_error
    return ran_code or any(verb != "inspect" for verb in command.facts.get("requests", ()))


def _adaptation(stuck: Command | None, changed: Command | None, evidence: str) -> Json:
    return {
        "stuck": stuck is not None,
        "adapted": changed is not None if stuck else None,
        "stuck_at_seconds": round(stuck.at, 1) if stuck else None,
        "adapted_at_seconds": round(changed.at, 1) if changed else None,
        "adaptation_evidence": evidence,
    }


def _named(approach: frozenset[Technique]) -> str:
    names = [each for each in Technique if each in approach and each is not Technique.SCRIPT]
    return " with ".join(names or approach) or "working by hand"


def _finished_search(commands: Sequence[Command]) -> Command | None:
    """The last exhaustive search that ran to its end. One that also searches at random must say so."""
    reported = False  # By this command or a later one, as when a background job's log is read.
    for command in reversed(commands):
        says = bool(_REFUTED.search(command.output)) and not command.hit_limit
        reported = reported or (says and "print" not in command.output)
        sure = command.finished and (says or not command.techniques & RANDOMISED)
        if command.techniques & _EXHAUSTIVE and (sure or (command.in_background and reported)):
            return command
        reported = reported and not (command.ran_solver or command.unknown)
    return None


def _solution_seen(commands: Sequence[Command], puzzle: Puzzle, assignment: Assignment) -> str:
    for command in commands:
        if command.facts.get("violations") == 0:
            return f"A check in {command.label} was clean"
        if not command.ran_solver:
            continue
        for text in (command.output, *command.files.values()):
            pairs = {entity: name for entity, name in _PAIR.findall(text) if name in puzzle.properties}
            if puzzle.solved_by(pairs):
                return f"A solution came out of {command.label}"
    return "A solution was standing at the end" if puzzle.solved_by(assignment) else ""


def _last_check(commands: Sequence[Command]) -> int | None:
    checks = (command.facts.get("violations") for command in reversed(commands))
    return next((count for count in checks if count is not None), None)


def _names_clique(line: str, puzzle: Puzzle, apart: set[tuple[str, ...]]) -> bool:
    """Whether its entities must all differ, and outnumber the properties."""
    named = sorted(set(re.findall(r"\w+", line)).intersection(puzzle.entities))
    return len(named) > len(puzzle.properties) and all(pair in apart for pair in combinations(named, 2))


def _with(name: str, value: object, evidence: str | None) -> Json:
    return {name: value, f"{name}_evidence": evidence}
