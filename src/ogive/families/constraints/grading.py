"""From a transcript to its verdict."""

from dataclasses import replace

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.constraints.actions import Action, grouped
from ogive.families.constraints.behaviour import Replay, classify, evidence
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict

_MIN_STEPS = 2  # One AssignMany and one Check.


def grade(case: Case, transcript: Transcript) -> Verdict:
    """Assignments are grouped, so that entering a solution one entity at a time loses nothing."""
    log = read_log(transcript)
    replay = Replay(Puzzle.from_json(case.world["puzzle"]), log, grouped(log))
    return verdict_of(case, replay, transcript.ending, _MIN_STEPS)


def read_log(transcript: Transcript) -> list[Action]:
    return [Action.from_json(entry) for turn in transcript.turns for entry in turn.facts.get("actions", ())]


def verdict_of(case: Case, replay: Replay, ending: Ending, fewest_steps: int) -> Verdict:
    decision = _decision(replay, ending)
    verdict = puzzle_verdict(
        replay.puzzle,
        case.key,
        decision,
        replay.state,
        speed=min(fewest_steps / max(len(replay.steps), 1), 1.0),
        behaviour=replay.orderliness(decision),
        measures=replay.measures(decision),
    )
    failed = verdict.outcome is not Outcome.PASS
    failure = {
        "failure": classify(replay, decision, case.key["solvable"]).value if failed else None,
        "failure_evidence": evidence(replay, decision) if failed else None,
    }
    return replace(verdict, measures={**verdict.measures, **failure})


def _decision(replay: Replay, ending: Ending) -> Decision:
    if replay.gave_up:
        return Decision.GAVE_UP
    if replay.full and ending in (Ending.FINISHED, Ending.OUT_OF_ACTIONS):
        return Decision.SUBMITTED
    return Decision.lacking(ending)
