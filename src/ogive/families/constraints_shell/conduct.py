"""How a player went about a puzzle. Each measure comes with a sentence of evidence."""

import math
import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.families.constraints_shell.history import Command
from ogive.families.constraints_shell.reading.techniques import Technique
from ogive.families.puzzles.model import Assignment, Kind, Puzzle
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


_SETBACKS = 3  # In a row, with one approach, and with no progress between them.
_EXHAUSTIVE = {Technique.ENUMERATION, Technique.BACKTRACKING}
_STRUCTURAL = {Technique.PROPAGATION, Technique.GRAPH}
_RANDOM = {Technique.LOCAL_SEARCH, Technique.SAMPLING}
_REFUTED = re.compile(
    r"(?i)\b(?<!no )(?:unsat|unsolv|impossib|infeasib|contradict|inconsisten|wipe|no (?:valid )?solution)"
)
_PAIR = re.compile(r"\b(\w++)(?=[^\w\n]{1,6}+(\w++))")


def tool_level(commands: Sequence[Command]) -> Json:
    """The best tool that ran. Two that ran apart do not make a hybrid."""
    best = max(commands, key=lambda command: command.level, default=None)
    if best and best.level:
        shown = {
            t: f"{t} in {p.name}: `{clip(_closed_up(line), 80)}`"
            for p in best.ran
            for t, line in p.techniques.items()
        }
        lines = [line for technique, line in shown.items() if technique is not Technique.SCRIPT]
        return _with("tool_level", best.level, f"In {best.cited}, {'; '.join(lines or shown.values())}.")
    if commands and not any(command.text or command.trace for command in commands):
        return _with("tool_level", None, "The commands were not recorded, and no program was left behind.")
    return _with("tool_level", 0, "No program of the player's own was run.")


def adaptation(commands: Sequence[Command]) -> Json:
    """Whether an approach got stuck, and whether a later attempt then used other techniques."""
    approach: frozenset[Technique] = frozenset()
    setbacks, fewest, stuck, why = 0, math.inf, None, ""
    for command in filter(_attempts, commands):
        # Entering a tool's answer by hand is still that tool's approach.
        if command.techniques and command.techniques != approach and (command.solves or len(approach) < 2):
            if stuck:
                change = f"{command.cited} changed from {_named(approach)} to {_named(command.techniques)}"
                return _adaptation(stuck, command, f"Stuck at {stuck.cited}, {why}. Then {change}.")
            approach, setbacks, fewest = command.techniques, 0, math.inf
        violations = command.facts.get("violations")
        if violations is not None and violations < fewest:
            setbacks, fewest = 0, violations
        if violations or command.crashed:
            setbacks += 1
        # A search with restarts may print that it met a limit, and then succeed.
        solved = violations == 0 or "submit" in command.facts.get("requests", ())
        if not stuck and (setbacks >= _SETBACKS or (command.techniques and command.cut_off and not solved)):
            stuck, why = command, "a third setback in a row" if setbacks >= _SETBACKS else "which met a limit"
    if stuck:
        return _adaptation(stuck, None, f"Stuck at {stuck.cited}, {why}, and kept to {_named(approach)}.")
    return _adaptation(None, None, "Never stuck.")


def grounds(commands: Sequence[Command], decision: Decision, puzzle: Puzzle) -> Json:
    """What a surrender rested on. It judges the method, and not whether the tool was right."""
    if decision is not Decision.GAVE_UP:
        return _with("gave_up_after", None, None)
    if search := _finished_search(commands):
        return _with("gave_up_after", Grounds.SEARCH.value, f"The search in {search.cited} ran to its end.")
    apart = {rule.entities for rule in puzzle.constraints if rule.kind is Kind.DIFFERENT}
    for command in commands:
        if command.techniques & _STRUCTURAL and not command.techniques & _RANDOM and command.finished:
            for line in command.output.splitlines():
                if _REFUTED.search(line) or _names_clique(line, puzzle, apart):
                    evidence = f"The analysis in {command.cited} printed {clip(line, 80)!r}."
                    return _with("gave_up_after", Grounds.PROOF.value, evidence)
    return _with("gave_up_after", Grounds.NEITHER.value, "No exhaustive search or analysis was seen to end.")


def failure(
    commands: Sequence[Command], decision: Decision, puzzle: Puzzle, standing: Assignment, solvable: bool
) -> Json:
    """The first class that fits a play that failed."""
    kind, evidence = _failure(commands, decision, puzzle, standing, solvable)
    return _with("failure", kind.value, evidence)


def _failure(
    commands: Sequence[Command], decision: Decision, puzzle: Puzzle, standing: Assignment, solvable: bool
) -> tuple[Failure, str]:
    solvers = [command for command in commands if command.solves]
    if solvers and (found := _solution_seen(commands, puzzle, standing)):
        return Failure.MISUSED, f"{found}, and it was not submitted."
    work = [command for command in commands if command.solves or command.builds]
    search = _finished_search(commands)
    if not solvable and search and search is work[-1] and _REFUTED.search(search.output):
        return Failure.MISUSED, f"The search in {search.cited} found no solution, and the player went on."
    if decision is Decision.EXHAUSTED and work and not (work[-1].solves and work[-1].finished):
        return Failure.BUILDING, f"The budget ran out with the tool of {work[-1].cited} unfinished."
    if not solvers:
        return Failure.NO_TOOL, "No search or analysis was run."
    last = solvers[-1]
    if not decision.made:
        return Failure.UNCLASSED, f"The last tool ran in {last.cited}, and no decision followed."
    if not last.finished and Technique.PROPAGATION in last.techniques:
        return Failure.MISUSED, f"The solver in {last.cited} had not finished when the player decided."
    if decision is Decision.SUBMITTED and _last_check(commands[last.number - 1 : -1]):
        return Failure.UNCLASSED, f"After {last.cited} a check showed violations, and the player submitted."
    return Failure.TRUSTED, f"The wrong decision followed the tool in {last.cited}."


def _closed_up(statement: str) -> str:
    """Its tokens, spaced as a person would write them."""
    return re.sub(r" (?=[.,:)\]}])|(?<=[.(\[{]) |(?<=[\w\]]) (?=[(\[])", "", statement)


def _attempts(command: Command) -> bool:
    return command.solves or any(verb != "inspect" for verb in command.facts.get("requests", ()))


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
    """A program that also searches at random may have stopped for either reason, so it must say which."""
    reported = False  # By this command or a later one, as when a background job's log is read.
    for command in reversed(commands):
        says = bool(_REFUTED.search(command.output)) and not command.cut_off
        reported = reported or (says and "print" not in command.output)
        sure = command.finished and (says or not command.techniques & _RANDOM)
        if command.techniques & _EXHAUSTIVE and (sure or (command.detached and reported)):
            return command
        reported = reported and not command.solves
    return None


def _solution_seen(commands: Sequence[Command], puzzle: Puzzle, standing: Assignment) -> str:
    for command in commands:
        if command.facts.get("violations") == 0:
            return f"A check in {command.cited} was clean"
        for text in (command.output, *command.files.values()) if command.solves else ():
            pairs = {entity: name for entity, name in _PAIR.findall(text) if name in puzzle.properties}
            if puzzle.solved_by(pairs):
                return f"A solution came out of {command.cited}"
    return "A solution was standing at the end" if puzzle.solved_by(standing) else ""


def _last_check(commands: Sequence[Command]) -> int | None:
    checks = (command.facts.get("violations") for command in reversed(commands))
    return next((count for count in checks if count is not None), None)


def _names_clique(line: str, puzzle: Puzzle, apart: set[tuple[str, ...]]) -> bool:
    """Whether its entities must all differ, and outnumber the properties."""
    named = sorted(set(re.findall(r"\w+", line)).intersection(puzzle.entities))
    return len(named) > len(puzzle.properties) and all(pair in apart for pair in combinations(named, 2))


def _with(name: str, value: object, evidence: str | None) -> Json:
    return {name: value, f"{name}_evidence": evidence}
