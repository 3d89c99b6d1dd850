"""Which tools a player used, and whether it changed them. Each measure comes with a sentence of evidence."""

import math
from collections.abc import Sequence, Set

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.families.constraints_shell.classifier.techniques import (
    MAX_LEVEL,
    SOLVING,
    Technique,
    level_of,
)
from ogive.families.constraints_shell.command_history import Command
from ogive.families.constraints_shell.giving_up import refutation

_MAX_SETBACKS = 3  # In a row, with one approach, and with no progress between them.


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
        own_approach = command.ran_tool or approach <= {Technique.SCRIPT}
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
        solved = _solved(command)
        if not stuck and setbacks >= _MAX_SETBACKS:
            stuck, why = command, "a third setback in a row"
        elif not stuck and command.techniques and command.hit_limit and not solved:
            stuck, why = command, "which met a limit"
        elif not stuck and command.ran_tool and command.in_background and not _settled(commands, command):
            stuck, why = command, "which ran in the background and settled nothing"
    if not stuck:
        return _adaptation(None, None, "Never stuck.")
    if unclear:
        evidence = f"Stuck at {stuck.label}, {why}. Whether {unclear.label} changed technique is unknown."
        return {**_adaptation(stuck, None, evidence), "adapted": None}
    return _adaptation(stuck, None, f"Stuck at {stuck.label}, {why}, and kept to {_named(approach)}.")


def _shown(command: Command, wanted: Set[Technique]) -> str:
    """Where its programs show these techniques."""
    places = {
        technique: f"{technique} in {program.name}: `{clip(program.techniques[technique], 80)}`"
        for program in command.ran
        for technique in sorted(wanted & program.techniques.keys())
    }
    return "; ".join(places.values())


def _settled(commands: Sequence[Command], start: Command) -> bool:
    """Whether a solution or a refutation came before the next tool ran."""
    for command in commands[start.number - 1 :]:
        if command is not start and command.ran_tool:
            break
        if _solved(command) or refutation(command.output):
            return True
    return False


def _solved(command: Command) -> bool:
    return command.facts.get("violations") == 0 or "submit" in command.facts.get("requests", ())


def _is_attempt(command: Command) -> bool:
    ran_code = command.ran_tool or command.syntax_error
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


def _with(name: str, value: object, evidence: str | None) -> Json:
    return {name: value, f"{name}_evidence": evidence}
