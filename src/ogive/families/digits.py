"""One multiplication or addition, with ever more digits. The smallest models can pass its first level."""

import operator
import re
from collections.abc import Callable, Sequence
from random import Random
from typing import Literal, NamedTuple

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Options, Script, Strength
from ogive.core.moves import Move
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.answers.controls import answer_controls, sentence_controls
from ogive.families.answers.integer import integer_verdict
from ogive.families.answers.sentences import QuestionTerms, read_plain_integer
from ogive.families.random_numbers import distinct_below, with_digits


class _Operation(NamedTuple):
    apply: Callable[[int, int], int]
    word: str  # Small models refuse "the product of 3 and 7" more often than "3 times 7".
    noun: str
    signs: str  # A pattern for the ways that a reply may write it.
    max_digits: int
    harder: str
    easier: str


_OPERATIONS = {
    "multiply": _Operation(
        operator.mul,
        "times",
        "product",
        "[×x·]|times|multiplied by",
        2000,
        harder="Try -f arithmetic, which chains such products, or -f sat-size, which needs search.",
        easier="Try -f digits:operation=add, or -f recall, which needs no calculation.",
    ),
    "add": _Operation(
        operator.add,
        "plus",
        "sum",
        r"\+|plus|added to",
        3000,
        harder="Try -f digits, whose products take far more work.",
        easier="Try -f recall, which needs no calculation, and read a reply with `ogive show`.",
    ),
}
_SINGLE_DIGITS = range(2, 10)
# The chance that a baseline slips in each operation on two single digits.
_SLIP_RATES = {Strength.WEAK: 0.06, Strength.MEDIUM: 0.005, Strength.STRONG: 0.0004}


class DigitsOptions(Options):
    operation: Literal["multiply", "add"] = Field("multiply", description="multiply or add.")


class Digits(Family):
    name = "digits"
    grader_version = READER_VERSION
    summary = "Calculation: multiply or add two numbers, with ever more digits. It suits a model of any size."
    Options = DigitsOptions
    options: DigitsOptions

    def __init__(self, options: DigitsOptions) -> None:
        super().__init__(options)
        self._operation = _OPERATIONS[options.operation]
        self.dial = Dial("digits", 1, self._operation.max_digits, log=True)
        self.design = Design(harder=self._operation.harder, easier=self._operation.easier)

    def generate(self, draw: Draw) -> Case:
        a, b = _draw_operands(draw)
        prompt = f"What is {a} {self._operation.word} {b}?"
        return Case(Brief(prompt), key={"answer": self._operation.apply(a, b)})

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        given = read_plain_integer(transcript.reply, self._question(case.brief))
        return integer_verdict(given, case.key["answer"])

    def controls(self, case: Case) -> Sequence[Control]:
        right = case.key["answer"]
        return [
            *answer_controls(case.brief.prompt, str(right), str(right + 1)),
            *sentence_controls(self._statement(case.brief), right, right + 1),
        ]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """Works digit by digit, as on paper. A slip puts one digit of the result out."""
        a, b = _read_operands(brief)
        digits = len(str(a))
        operations = digits * digits if self.options.operation == "multiply" else digits
        result = self._operation.apply(a, b)
        if random.random() > (1 - _SLIP_RATES[strength]) ** operations:
            result += 10 ** random.randrange(digits)
        yield Move(self._statement(brief).format(result))

    def _statement(self, brief: Brief) -> str:
        a, b = _read_operands(brief)
        return f"The {self._operation.noun} of {a} and {b} is {{}}."

    def _question(self, brief: Brief) -> QuestionTerms:
        a, b = _read_operands(brief)
        noun, signs = self._operation.noun, self._operation.signs
        first, second = _pattern(a), _pattern(b)
        forms = [
            f"{noun} of {x} and {y}|{x} ?(?:{signs}) ?{y}" for x, y in ((first, second), (second, first))
        ]
        # Not as part of a longer number, or of a longer sum such as "2 × 6 × 7".
        subject = rf"(?<![\d,.×+-])(?<![×+-] )(?:{'|'.join(forms)})"
        min_operand = 10 ** (len(str(a)) - 1)
        return QuestionTerms(subject, noun, "[=×+]", self._operation.apply(min_operand, min_operand), (a, b))


def _pattern(operand: int) -> str:
    """A long number is known by its first digits and its length, since all of it would compile slowly."""
    digits = str(operand)
    return rf"{digits[:20]}\d{{{len(digits[20:])}}}"


def _draw_operands(draw: Draw) -> tuple[int, int]:
    random, digits = draw.random(), round(draw.level)
    if digits > 1:
        return with_digits(digits, random), with_digits(digits, random)
    # There are only 64 of these, so a study meets them all before it meets one again.
    pairs = [(a, b) for a in _SINGLE_DIGITS for b in _SINGLE_DIGITS]
    order = distinct_below(len(pairs), len(pairs), Random(draw.deck))
    return pairs[order[draw.index % len(pairs)]]


def _read_operands(brief: Brief) -> tuple[int, int]:
    a, b = re.findall(r"\d+", brief.prompt)
    return int(a), int(b)
