"""From a transcript to its verdict."""

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Transcript, Verdict
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict


def grade(case: Case, transcript: Transcript) -> Verdict:
    return puzzle_verdict(
        Puzzle.from_json(case.world["puzzle"]),
        case.key,
        _decision(transcript),
        transcript.evidence.get("assignment", {}),
        speed=max(1 - transcript.seconds / transcript.time_limit, 0.0) if transcript.time_limit else 1.0,
        behaviour=None,
        measures={},
    )


def _decision(transcript: Transcript) -> Decision:
    """The referee's record. A background job can reach it after the clock has run out, which is too late."""
    made, ending = transcript.evidence.get("decision"), transcript.ending
    late = ending is Ending.OUT_OF_TIME and transcript.evidence.get("late")
    if not made or late or ending in (Ending.TRUNCATED, Ending.REFUSED):
        return Decision.lacking(ending)
    return Decision(made)
