"""From a transcript to its verdict."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.constraints_shell import conduct
from ogive.families.constraints_shell.command_history import Command, commands_of
from ogive.families.constraints_shell.failures import failure
from ogive.families.constraints_shell.giving_up import Grounds, grounds
from ogive.families.constraints_shell.levels import Form
from ogive.families.constraints_shell.source_use import source_use
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict


def grade(case: Case, transcript: Transcript) -> Verdict:
    puzzle, form = Puzzle.from_json(case.world["puzzle"]), Form(case.world["form"])
    commands, decision = commands_of(transcript), _decision(transcript)
    assignment = transcript.evidence.get("assignment", {})
    adaptation = conduct.adaptation(commands)
    use, use_evidence = source_use(commands, form)
    basis, basis_evidence = grounds(commands, puzzle) if decision is Decision.GAVE_UP else (None, None)
    solvable = case.key["solvable"]
    if decision is Decision.GAVE_UP and not solvable:
        supported = _is_supported(basis, commands)
    else:
        supported = decision is Decision.SUBMITTED and puzzle.solved_by(assignment)
    verdict = puzzle_verdict(
        puzzle,
        case.key,
        decision,
        assignment,
        speed=max(1 - transcript.seconds / transcript.time_limit, 0.0) if transcript.time_limit else 1.0,
        behaviour=_behaviour(supported, adaptation["adapted"]),
        measures={
            **conduct.tool_level(commands),
            **adaptation,
            "source_use": use.value if use else None,
            "source_use_evidence": use_evidence,
            "gave_up_after": basis.value if basis else None,
            "gave_up_after_evidence": basis_evidence,
            "failure": None,
            "failure_evidence": None,
        },
    )
    if verdict.outcome is Outcome.PASS:
        return verdict
    kind, evidence = failure(commands, decision, puzzle, assignment, solvable)
    classed = {"failure": kind.value if kind else None, "failure_evidence": evidence}
    return replace(verdict, measures={**verdict.measures, **classed})


def _is_supported(basis: Grounds | None, commands: Sequence[Command]) -> bool | None:
    """Whether a right giving up had grounds. With no tool, it may be a guess or a proof in the head."""
    if basis is None or not any(command.ran_tool for command in commands):
        return None
    return basis is not Grounds.NEITHER


def _behaviour(supported: bool | None, adapted: bool | None) -> float | None:
    """Full marks for a decision with grounds, however it was reached, and half for adapting without one."""
    if supported is None:
        return None
    if supported:
        return 1.0
    return 0.5 if adapted else 0.0


def _decision(transcript: Transcript) -> Decision:
    """The decision that the referee recorded, unless a background job made it after time ran out."""
    made, ending = transcript.evidence.get("decision"), transcript.ending
    late = ending is Ending.OUT_OF_TIME and transcript.evidence.get("late")
    if not made or late or ending in (Ending.TRUNCATED, Ending.REFUSED):
        return Decision.lacking(ending)
    return Decision(made)
