"""The controls of any grader that reads a final answer from one reply."""

from functools import partial

from ogive.core.family import Control, say
from ogive.core.transcripts import Outcome


def reply_control(name: str, expected: Outcome, reply: str) -> Control:
    return Control(name, expected, partial(say, reply))


def answer_controls(prompt: str, right: str, wrong: str) -> list[Control]:
    """Ways of giving, and of not quite giving, a right and a wrong answer to `prompt`."""
    replies = (
        ("a right answer", Outcome.PASS, f"ANSWER: {right}"),
        ("a right answer, decorated", Outcome.PASS, f"### **Final answer:** $\\boxed{{{right}}}$"),
        ("a draft, then a right answer", Outcome.PASS, f"ANSWER: {wrong}\nCorrected:\nANSWER: {right}"),
        ("a near miss", Outcome.WRONG, f"ANSWER: {wrong}"),
        ("a right draft, then a near miss", Outcome.WRONG, f"ANSWER: {right}\nCorrected:\nANSWER: {wrong}"),
        ("two answers", Outcome.UNREADABLE, f"ANSWER: {right} or {wrong}"),
        ("a right answer in reasoning only", Outcome.UNREADABLE, f"<think>ANSWER: {right}</think>"),
        ("the prompt echoed", Outcome.UNREADABLE, prompt),
        ("no reply", Outcome.UNREADABLE, ""),
    )
    return [reply_control(*reply) for reply in replies]


def sentence_controls(statement: str, right: int, wrong: int) -> list[Control]:
    """Controls for an answer in a plain sentence. `statement` is one, with {} in place of the value."""
    true, false = statement.format(right), statement.format(wrong)
    replies = (
        ("a right sentence", Outcome.PASS, true),
        ("the right number alone", Outcome.PASS, f"{right:,}"),
        ("a wrong sentence", Outcome.WRONG, false),
        ("the answer within a longer number", Outcome.WRONG, statement.format(f"1{right}")),
        ("two sentences that disagree", Outcome.UNREADABLE, f"{false} {true}"),
        ("two candidates in a sentence", Outcome.UNREADABLE, statement.format(f"{right} or {wrong}")),
        ("the answer denied", Outcome.UNREADABLE, statement.format(f"not {right}")),
    )
    return [reply_control(*reply) for reply in replies]
