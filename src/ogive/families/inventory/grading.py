"""Grades an episode. The judge's opinion is a measure beside the score, and never part of it."""

from statistics import fmean

from ogive.core.cases import Case
from ogive.core.json_encoding import to_json
from ogive.core.moves import Json
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import undecorated, visible_text
from ogive.families.inventory.judge import judged_score
from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.questions import format_answer, mentions, offered_defects, read_prompt
from ogive.families.inventory.reply_scoring import ScoredAnswer, score_reply
from ogive.families.inventory.strata import AnswerType


def reference_answer(case: Case) -> Answer:
    return Answer(case.key["answer"], case.key["unfiltered"], case.key["defect"])


def final_reply(transcript: Transcript) -> str:
    """The last reply, or "" if the player was still calling tools."""
    if not transcript.turns or transcript.turns[-1].move.calls:
        return ""
    return transcript.reply


def grade(case: Case, transcript: Transcript) -> Verdict:
    if transcript.evidence.get("changed"):
        return Verdict(Outcome.INVALID, None, transcript.evidence["changed"])
    question, kind = read_prompt(case.brief.prompt)
    key, reply = reference_answer(case), final_reply(transcript)
    found = score_reply(reply, kind, key, offered_defects(question))
    measures = _measures(case, transcript, kind, found)
    if found is None:
        return unreadable(reply, measures)
    reason = f"Read {clip(to_json(found.given), 300)}; the reference is {clip(format_answer(key), 300)}."
    if found.score == 1:
        return Verdict(Outcome.PASS, 1.0, reason, measures)
    if measures["gave_unfiltered"]:
        reason += " That is the total before the question's filter."
    return Verdict(Outcome.WRONG, found.score, reason, measures)


def unreadable(reply: str, measures: Json) -> Verdict:
    reason = "The reply gives no single answer of the type asked for."
    if not reply:
        reason = f"No answer, after {counted(measures['calls'], 'tool call')}."
    return Verdict(Outcome.UNREADABLE, 0.0, reason, measures)


def call_measures(case: Case, transcript: Transcript) -> Json:
    calls = sum(len(turn.move.calls) for turn in transcript.turns)
    return {"calls": calls, "budget": case.key["budget"], "within_budget": calls <= case.key["budget"]}


def _measures(case: Case, transcript: Transcript, kind: AnswerType, found: ScoredAnswer | None) -> Json:
    text, entities = undecorated(visible_text(final_reply(transcript))), case.key["entities"]
    coverage = gave_unfiltered = None
    if entities:
        coverage = fmean(mentions(text, undecorated(name)) for name in entities)
    if kind is AnswerType.COUNT and case.key["unfiltered"] is not None:
        gave_unfiltered = found is not None and found.given == case.key["unfiltered"]
    return {
        **call_measures(case, transcript),
        "coverage": coverage,
        "answer_chars": len(text),
        "gave_unfiltered": gave_unfiltered,
        "judge": judged_score(transcript.evidence),
    }
