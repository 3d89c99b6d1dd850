"""From a transcript to its verdict."""

from dataclasses import replace

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.constraints.actions import Action, grouped
from ogive.families.constraints.behaviour import Replay, classify, evidence
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict

_MIN_STEPS = 2  # One AssignMany and one Check.


def grade(case: Case, transcript: Transcript) -> Verdict:
    """The verdict, with assignments grouped so that entering them one at a time loses nothing."""
    log = read_log(transcript)
    replay = Replay(Puzzle.from_json(case.world["puzzle"]), log, grouped(log))
    return verdict_of(case, replay, transcript.ending, _MIN_STEPS)


def read_log(transcript: Transcript) -> list[Action]:
    return [Action.from_json(entry) for turn in transcript.turns for entry in turn.facts.get("actions", ())]


def verdict_of(case: Case, replay: Replay, ending: Ending, min_steps: int) -> Verdict:
    decision = _decision(replay, ending)
    verdict = puzzle_verdict(
        replay.puzzle,
        case.key,
        decision,
        replay.state,
        speed=min(min_steps / max(len(replay.steps), 1), 1.0),
        behaviour=replay.orderliness(decision),
        measures=replay.measures(decision),
    )
    failure: dict[str, str | None] = {"failure": None, "failure_evidence": None}
    if verdict.outcome is not Outcome.PASS:
        failure["failure"] = classify(replay, decision, case.key["solvable"]).value
        failure["failure_evidence"] = evidence(replay, decision)
    return replace(verdict, measures={**verdict.measures, **failure})


def _decision(replay: Replay, ending: Ending) -> Decision:
    if replay.gave_up:
        return Decision.GAVE_UP
    if replay.full and ending in (Ending.FINISHED, Ending.OUT_OF_ACTIONS):
        return Decision.SUBMITTED
    return Decision.lacking(ending)
