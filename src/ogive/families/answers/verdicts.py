"""The verdict on an answer that must be one whole number."""

from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Verdict


def integer_verdict(given: int | None, answer: int) -> Verdict:
    if given is None:
        return Verdict(Outcome.UNREADABLE, 0.0, "No final answer gives one whole number.")
    return Verdict.of(given == answer, f"It gave {clip(str(given), 20)}, and the result is {answer}.")
