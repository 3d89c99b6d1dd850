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
