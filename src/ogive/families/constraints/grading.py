"""From a transcript to its verdict."""

from dataclasses import replace

from ogive.core.cases import Case
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.constraints.actions import Action
from ogive.families.constraints.behaviour import Replay, classify, evidence
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.verdicts import Decision, puzzle_verdict


def grade(case: Case, transcript: Transcript) -> Verdict:
    puzzle = Puzzle.from_json(case.world["puzzle"])
    log = [Action(**entry) for turn in transcript.turns for entry in turn.facts.get("actions", ())]
    replay = Replay(puzzle, log)
    decision = _decision(replay, transcript.ending)
    verdict = puzzle_verdict(
        puzzle,
        case.key,
        decision,
        replay.state,
        speed=min((len(puzzle.entities) + 1) / max(len(log), 1), 1.0),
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
