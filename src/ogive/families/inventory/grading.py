"""From an episode to its verdict. The judge's opinion is a measure beside the score, and never part of it."""

from statistics import fmean

from ogive.core.cases import Case
from ogive.core.json_encoding import to_json
from ogive.core.moves import Json
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import undecorated, visible_text
from ogive.families.inventory.judge import judged_score
from ogive.families.inventory.plans import Answer
from ogive.families.inventory.questions import mentions, offered_defects, read_prompt, written
from ogive.families.inventory.reading import Mark, mark
from ogive.families.inventory.strata import AnswerType


def answer_of(case: Case) -> Answer:
    return Answer(case.key["answer"], case.key["unfiltered"], case.key["defect"])


def final_reply(transcript: Transcript) -> str:
    """What a player says while it is still calling tools is no answer."""
    return transcript.reply if transcript.turns and not transcript.turns[-1].move.calls else ""


def grade(case: Case, transcript: Transcript) -> Verdict:
    if changed := transcript.evidence.get("changed"):
        return Verdict(Outcome.INVALID, None, changed)
    question, kind = read_prompt(case.brief.prompt)
    key, reply = answer_of(case), final_reply(transcript)
    found = mark(reply, kind, key, offered_defects(question))
    measures = _measures(case, transcript, kind, found)
    if found is None:
        calls = counted(measures["calls"], "tool call")
        reason = (
            "The reply gives no single answer of the type asked for."
            if reply
            else f"No answer, after {calls}."
        )
        return Verdict(Outcome.UNREADABLE, 0.0, reason, measures)
    if found.score == 1:
        return Verdict(Outcome.PASS, 1.0, "", measures)
    reason = f"Read {clip(to_json(found.given), 300)}; the reference is {clip(written(key), 300)}."
    if measures["gave_unfiltered"]:
        reason += " That is the total before the question's filter."
    return Verdict(Outcome.WRONG, found.score, reason, measures)


def _measures(case: Case, transcript: Transcript, kind: AnswerType, found: Mark | None) -> Json:
    calls = sum(len(turn.move.calls) for turn in transcript.turns)
    text, entities = undecorated(visible_text(final_reply(transcript))), case.key["entities"]
    unfiltered = case.key["unfiltered"] if kind is AnswerType.COUNT else None
    return {
        "calls": calls,
        "budget": case.key["budget"],
        "within_budget": calls <= case.key["budget"],
        "coverage": fmean(mentions(text, undecorated(name)) for name in entities) if entities else None,
        "answer_chars": len(text),
        "gave_unfiltered": None if unfiltered is None else found is not None and found.given == unfiltered,
        "judge": judged_score(transcript.evidence),
    }
