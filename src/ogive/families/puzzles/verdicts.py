"""What a player decided about a puzzle, and the verdict on that decision."""

from enum import StrEnum

from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.core.transcripts import Ending, Outcome, Verdict
from ogive.families.puzzles.puzzle import Assignment, Puzzle


class Decision(StrEnum):
    SUBMITTED = "submitted"
    GAVE_UP = "gave-up"
    # The rest are ways of making no decision.
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EXHAUSTED = "exhausted"
    STOPPED = "stopped"

    @property
    def made(self) -> bool:
        return self in (Decision.SUBMITTED, Decision.GAVE_UP)

    @classmethod
    def lacking(cls, ending: Ending) -> "Decision":
        """The class of an episode that ended with neither a submission nor giving up."""
        if ending.exhausted:
            return cls.EXHAUSTED
        return {Ending.TRUNCATED: cls.TRUNCATED, Ending.REFUSED: cls.REFUSED}.get(ending, cls.STOPPED)


def puzzle_verdict(
    puzzle: Puzzle,
    key: Json,
    decision: Decision,
    submission: Assignment,
    *,
    speed: float,
    behaviour: float | None,
    measures: Json,
) -> Verdict:
    """The verdict that the findings are made from.

    `speed` and `behaviour` run from 0 to 1. Speed is kept for hits alone, and behaviour is None where
    the play gave nothing to judge. `measures` are the family's own.
    """
    solvable = key["solvable"]
    outcome, reason = _judge(puzzle, key, decision, submission)
    passed = outcome is Outcome.PASS
    right, wrong = ("hit", "miss") if solvable else ("correct-rejection", "false-alarm")
    shared = {
        "solvable": solvable,
        "detection": right if passed else wrong,
        "decision": decision.value,
        "speed": speed if passed and solvable else None,
        "behaviour": behaviour,
    }
    return Verdict(outcome, float(passed), reason, {**shared, **measures})


def _judge(puzzle: Puzzle, key: Json, decision: Decision, submission: Assignment) -> tuple[Outcome, str]:
    if key["solvable"]:
        truth = "The puzzle has a solution."
    elif not key.get("minimal_core", True):
        truth = "The puzzle has no solution."
    else:
        truth = f"The puzzle has no solution: constraints {', '.join(map(str, key['core']))} conflict."
    if decision is Decision.GAVE_UP:
        outcome = Outcome.WRONG if key["solvable"] else Outcome.PASS
        return outcome, f"Gave up. {truth}"
    if decision is Decision.EXHAUSTED:
        return Outcome.EXHAUSTED, f"The budget ran out before any decision. {truth}"
    if decision is not Decision.SUBMITTED:
        return Outcome.UNREADABLE, f"Stopped without submitting or giving up. {truth}"
    if puzzle.solved_by(submission):
        return Outcome.PASS, "The assignment satisfies every constraint."
    violated = len(puzzle.violations(submission))
    if not violated:
        return Outcome.WRONG, f"The assignment is incomplete. {truth}"
    return Outcome.WRONG, f"The assignment violates {counted(violated, 'constraint')}. {truth}"
