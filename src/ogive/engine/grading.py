"""From a transcript to its verdict: the rules that every family shares."""

from dataclasses import replace

from ogive.core.cases import Case
from ogive.core.exits import exits_as_errors
from ogive.core.family import Family
from ogive.core.transcripts import TOO_LONG, Ending, Outcome, Transcript, Verdict

_UNSCORED = {Ending.FAULT: Outcome.FAULT, Ending.INVALID: Outcome.INVALID}
_CUT_SHORT = {
    Ending.TRUNCATED: (Outcome.TRUNCATED, "The reply was cut off at the token cap."),
    Ending.REFUSED: (Outcome.REFUSED, "The model refused."),
}


def judge(family: Family, case: Case, transcript: Transcript) -> Verdict:
    ending = transcript.ending
    if ending is Ending.PROMPT_TOO_LONG or (ending is Ending.FAULT and TOO_LONG in transcript.evidence):
        return Verdict(Outcome.FAULT, None, transcript.why, {TOO_LONG: True})
    if ending in _UNSCORED:
        return Verdict(_UNSCORED[ending], None, transcript.why or "The world no longer matched the case.")
    with exits_as_errors():
        verdict = family.grade(case, transcript)
    if ending in _CUT_SHORT:
        outcome, reason = _CUT_SHORT[ending]
        return Verdict(outcome, 0.0, reason, verdict.measures)
    if ending.exhausted and not family.design.multi_turn:
        return Verdict(Outcome.EXHAUSTED, 0.0, "The reply came after the time limit.")
    if ending.exhausted and verdict.outcome is Outcome.UNREADABLE:
        return replace(verdict, outcome=Outcome.EXHAUSTED)
    return verdict
