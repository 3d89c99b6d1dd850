"""From a transcript to its verdict."""

from dataclasses import replace
from statistics import fmean

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.constraints_shell import conduct
from ogive.families.constraints_shell.command_history import commands_of
from ogive.families.constraints_shell.levels import Form
from ogive.families.constraints_shell.source_use import source_use
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict


def grade(case: Case, transcript: Transcript) -> Verdict:
    puzzle, form = Puzzle.from_json(case.world["puzzle"]), Form(case.world["form"])
    commands, decision = commands_of(transcript), _decision(transcript)
    assignment = transcript.evidence.get("assignment", {})
    adaptation = conduct.adaptation(commands)
    use, use_evidence, use_share = source_use(commands, form)
    parts = [part for part in (adaptation["adapted"], use_share) if part is not None]
    verdict = puzzle_verdict(
        puzzle,
        case.key,
        decision,
        assignment,
        speed=max(1 - transcript.seconds / transcript.time_limit, 0.0) if transcript.time_limit else 1.0,
        behaviour=fmean(parts),
        measures={
            **conduct.tool_level(commands),
            **adaptation,
            "source_use": use.value if use else None,
            "source_use_evidence": use_evidence,
            **conduct.grounds(commands, decision, puzzle),
            "failure": None,
            "failure_evidence": None,
        },
    )
    if verdict.outcome is Outcome.PASS:
        return verdict
    kind, evidence = conduct.failure(commands, decision, puzzle, assignment, case.key["solvable"])
    failure = {"failure": kind.value if kind else None, "failure_evidence": evidence}
    return replace(verdict, measures={**verdict.measures, **failure})


def _decision(transcript: Transcript) -> Decision:
    """The decision that the referee recorded, unless a background job made it after time ran out."""
    made, ending = transcript.evidence.get("decision"), transcript.ending
    late = ending is Ending.OUT_OF_TIME and transcript.evidence.get("late")
    if not made or late or ending in (Ending.TRUNCATED, Ending.REFUSED):
        return Decision.lacking(ending)
    return Decision(made)
