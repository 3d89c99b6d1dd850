"""What a player's giving up rested on. It judges the method, and not whether the tool was right."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations

from ogive.core.text import clip
from ogive.families.constraints_shell.classifier.techniques import RANDOMISED, Technique
from ogive.families.constraints_shell.command_history import Command
from ogive.families.puzzles.puzzle import Kind, Puzzle


class Grounds(StrEnum):
    SEARCH = "finished-search"
    PROOF = "structural-proof"
    REPORTED = "reported-refutation"  # By code of an unknown technique.
    NEITHER = "neither"


_EXHAUSTIVE = {Technique.ENUMERATION, Technique.BACKTRACKING}
_STRUCTURAL = {Technique.PROPAGATION, Technique.GRAPH}
_VERDICT = (
    r"(?:unsat(?:isfiable)?\b|unsolvable|impossib|infeasib|contradict|inconsisten|wipe|refut|empty domain)"
)
_REFUTED = re.compile(
    rf"(?i)\b(?:{_VERDICT}|no (?:valid )?solution|(?:sat|solvable|consistent|feasible)\W{{1,3}}false)"
)
# The same words in a denial or a tally, as in "no contradiction", "unsat: False" and "best unsat=3".
_DENIED = re.compile(
    rf"(?i)\b(?:no|not|without) (?:(?!solution)\w++ )?{_VERDICT}"
    rf"|\b{_VERDICT}[\w-]*+(?: found)?(?:[:=?]? ?(?:false|none)\b|[:=] ?(?:no\b(?! )|\d++(?![.\w]| \w)|\[\]))"
)
_NOT_FOUND = re.compile(r"(?i)no (?:valid )?solution (?:was )?(?:found|yet)")  # Any search may say so.


def grounds(commands: Sequence[Command], puzzle: Puzzle) -> tuple[Grounds | None, str]:
    """The grounds, or None for unknown, with their evidence."""
    search = finished_search(commands)
    if search:
        return Grounds.SEARCH, f"The search in {search.label} ran to its end."
    for command in commands:
        for line in command.output.splitlines():
            if _names_odd_groups(line, puzzle):
                return (
                    Grounds.PROOF,
                    f"A parity argument refutes the constraints that {command.label} listed.",
                )
    analyses = [command for command in commands if _is_finished_analysis(command)]
    apart = {rule.entities for rule in puzzle.constraints if rule.kind is Kind.DIFFERENT}
    for command in analyses:
        for line in command.output.splitlines():
            if refutation(line) or _names_clique(line, puzzle, apart):
                return Grounds.PROOF, f"The analysis in {command.label} printed {clip(line, 80)!r}."
    # A crash may be that of another program, after this one had printed its finding.
    unknown = [each for each in commands if each.unknown and (each.in_background or not each.hit_limit)]
    for command in unknown:
        line = _report_of(command, commands)
        if line and not _NOT_FOUND.search(line) and not command.techniques & RANDOMISED:
            return Grounds.REPORTED, f"The unclassified code in {command.label} printed {clip(line, 80)!r}."
    if unknown:
        return None, unknown[0].unclassified
    tools = [command for command in commands if command.ran_tool]
    if tools and tools[-1] in analyses and not _DENIED.search(tools[-1].output):
        return None, f"What the analysis in {tools[-1].label} printed may or may not be a refutation."
    for command in commands[tools[-1].number :] if tools else ():
        if Technique.SCRIPT in command.techniques and command.finished and not command.facts.get("requests"):
            return None, f"The script in {command.label} may or may not have found a refutation."
    return Grounds.NEITHER, "No exhaustive search or analysis was seen to end in a refutation."


def refutation(output: str) -> str:
    """The first line that says that there is no solution, or "". A listing of code says nothing."""
    lines = (line for line in output.splitlines() if "print" not in line and "puts(" not in line)
    return next((line for line in lines if _REFUTED.search(_DENIED.sub("", line))), "")


def finished_search(commands: Sequence[Command]) -> Command | None:
    """The last exhaustive search that ran to its end. One that may have ended otherwise must say so."""
    for command in reversed(commands):
        if not command.techniques & _EXHAUSTIVE:
            continue
        # Beside other searching, an end may be that of the other search.
        alone = not (command.techniques & RANDOMISED or command.unknown)
        if (command.finished and alone) or _report_of(command, commands):
            return command
    return None


def _report_of(command: Command, commands: Sequence[Command]) -> str:
    """A tool's refutation. That of a background job may be read at any time before the next tool runs."""
    if not command.in_background:
        return refutation(command.output) if command.finished else ""
    for later in commands[command.number - 1 :]:
        if later is not command and later.ran_tool:
            break
        if not later.hit_limit and (line := refutation(later.output)):
            return line
    return ""


def _is_finished_analysis(command: Command) -> bool:
    """Propagation inside a search is no analysis, and unknown code may be a search."""
    searched = command.techniques & (RANDOMISED | _EXHAUSTIVE) or command.unknown
    return bool(command.techniques & _STRUCTURAL) and not searched and command.finished


def _names_clique(line: str, puzzle: Puzzle, apart: set[tuple[str, ...]]) -> bool:
    """Whether its entities must all differ, and outnumber the properties."""
    named = sorted(set(re.findall(r"\w+", line)).intersection(puzzle.entities))
    return len(named) > len(puzzle.properties) and all(pair in apart for pair in combinations(named, 2))


def _names_odd_groups(line: str, puzzle: Puzzle) -> bool:
    """Whether it numbers groups that need an odd count of holders, of which each serves two groups."""
    by_property = defaultdict(list)
    for number in set(map(int, re.findall(r"\b[1-9]\d{0,5}\b", line))):
        if number <= len(puzzle.constraints) and puzzle.constraints[number - 1].kind is Kind.EXACTLY:
            group = puzzle.constraints[number - 1]
            by_property[group.properties].append(group)
    for groups in by_property.values():
        # Other numbers on the line, such as a count, may name a group by chance.
        uses = Counter(entity for group in groups for entity in group.entities)
        closed = [group for group in groups if all(uses[entity] > 1 for entity in group.entities)]
        uses = Counter(entity for group in closed for entity in group.entities)
        if sum(group.count for group in closed) % 2 and not any(count % 2 for count in uses.values()):
            return True
    return False
