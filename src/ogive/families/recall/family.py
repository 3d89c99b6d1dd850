"""The `recall` family."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Self

from pydantic import Field, model_validator

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Options, Played, Script, Strength
from ogive.core.findings import Findings
from ogive.core.moves import Move
from ogive.core.transcripts import TOO_LONG, Outcome, Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.answers.controls import answer_controls, reply_control, sentence_controls
from ogive.families.answers.integer import integer_verdict
from ogive.families.answers.sentences import FIRST_TERM, QuestionTerms, read_plain_integer
from ogive.families.recall import card
from ogive.families.recall.listing import (
    MIN_CODE,
    asked_key,
    draw_listing,
    read_prompt,
    statement,
    with_key_masked,
    without_copied_lines,
    write_prompt,
)

_MAX_LINES = 80_000  # Over a million tokens.
_MIN_TOKENS_PER_LINE = 10  # It has nine words and a number.
_MIN_CONTEXT = 1000  # A count below it may be made up.
# The latest lines that a baseline typically remembers.
_MEMORY = {Strength.WEAK: 6, Strength.MEDIUM: 60, Strength.STRONG: 600}
_MEMORY_SPREAD = 0.3  # In natural-log units, from one trial to the next.
_ASKED_KEY = f"(?:code (?:of|for) the )?{FIRST_TERM}++"
_ABOUT_ANOTHER_KEY = f"code (?:of|for) the (?!{FIRST_TERM})[a-z {FIRST_TERM}]+ is"


class RecallOptions(Options):
    hops: int = Field(1, ge=1, le=100, description="The lines in the chain from the question to its answer.")
    high: int = Field(
        _MAX_LINES, le=_MAX_LINES, description="The most lines. Each is 14 to 19 tokens, which you pay for."
    )

    @model_validator(mode="after")
    def _has_two_levels(self) -> Self:
        if self.high <= 2 * self.hops:
            raise ValueError(f"high={self.high} must be above the {2 * self.hops} lines that two chains take")
        return self


class Recall(Family):
    name = "recall"
    grader_version = READER_VERSION
    summary = "Context: find one value among key-value lines, from two lines to a million tokens."
    Options = RecallOptions
    options: RecallOptions

    def __init__(self, options: RecallOptions) -> None:
        super().__init__(options)
        self.dial = Dial("lines", 2 * options.hops, options.high, log=True)
        harder = f"Try longer chains, as in -f recall:hops={min(4 * options.hops, 100)}."
        easier = "Try -f digits:operation=add, and read a reply with `ogive show`."
        if options.hops > 1:
            easier = "Try -f recall, which has no chain to follow."
        self.design = Design(harder=harder, easier=easier)

    def generate(self, draw: Draw) -> Case:
        listing = draw_listing(round(draw.level), self.options.hops, draw.random())
        keys = list(listing.entries)
        position = keys.index(listing.chain()[-1]) / (len(keys) - 1)
        return Case(
            Brief(write_prompt(listing)),
            key={"answer": listing.answer()},
            tags={"position": round(position, 3)},
        )

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        if _was_prompt_truncated(case, transcript):
            return Verdict(Outcome.FAULT, None, "The server read only part of the prompt.", {TOO_LONG: True})
        mask = partial(with_key_masked, asked_key(case.brief.prompt))
        question = QuestionTerms(_ASKED_KEY, "code", _ABOUT_ANOTHER_KEY, MIN_CODE, mask=mask)
        given = read_plain_integer(without_copied_lines(transcript.reply), question)
        return integer_verdict(given, case.key["answer"])

    def controls(self, case: Case) -> Sequence[Control]:
        listing, right = read_prompt(case.brief.prompt), case.key["answer"]
        codes = [int(value) for value in listing.entries.values() if value.isdigit()]
        wrong = next(code for code in codes if code != right)
        copied = f"{statement('other key', str(wrong))}\n{statement(listing.asked, str(right))}"
        return [
            *answer_controls(case.brief.prompt, str(right), str(wrong)),
            *sentence_controls(statement(listing.asked, "{}"), right, wrong),
            reply_control("lines copied out", Outcome.UNREADABLE, copied),
        ]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """Remembers only the latest lines. Where the chain leaves them, it gives the last code of all."""
        listing = read_prompt(brief.prompt)
        memory = round(_MEMORY[strength] * random.lognormvariate(0, _MEMORY_SPREAD))
        remembered = list(listing.entries)[-max(memory, 1) :]
        if set(listing.chain()) <= set(remembered):
            code = str(listing.answer())
        else:
            code = next(value for value in reversed(listing.entries.values()) if value.isdigit())
        yield Move(statement(listing.asked, code))

    def measure(self, played: Played) -> Findings:
        return card.findings(played, self.options.hops)


def _was_prompt_truncated(case: Case, transcript: Transcript) -> bool:
    """Whether the server counted fewer tokens than any tokenizer would find in the prompt."""
    if not transcript.turns:
        return False
    counted = transcript.turns[0].move.usage.input_tokens
    if counted is None:
        return False
    lines = case.brief.prompt.count("\n") - 1
    return _MIN_CONTEXT <= counted < _MIN_TOKENS_PER_LINE * lines
