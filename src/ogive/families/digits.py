"""One multiplication or addition, with ever more digits. The smallest models can pass its first level."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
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
from ogive.families.answers.sentences import FIRST_TERM, SECOND_TERM, QuestionTerms, read_plain_integer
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
_NUMBER = re.compile(r"\d+")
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
        a, b = _NUMBER.findall(brief.prompt)
        operation, min_operand = self._operation, 10 ** (len(a) - 1)
        return QuestionTerms(
            _subject(operation.noun, operation.signs, equal_operands=_outline(a) == _outline(b)),
            operation.noun,
            "[=×+]",
            operation.apply(min_operand, min_operand),
            (int(a), int(b)),
            partial(_with_operands_masked, a, b),
        )


@cache
def _subject(noun: str, signs: str, equal_operands: bool) -> str:
    first = f"{FIRST_TERM}++"
    second = first if equal_operands else f"{SECOND_TERM}++"
    forms = [f"{noun} of {x} and {y}|{x} ?(?:{signs}) ?{y}" for x, y in ((first, second), (second, first))]
    # Not as part of a longer number, or of a longer sum such as "2 × 6 × 7".
    return rf"(?<![\d{FIRST_TERM}{SECOND_TERM},.×+-])(?<![×+-] )(?:{'|'.join(forms)})"


def _with_operands_masked(a: str, b: str, sentence: str) -> str:
    terms = {_outline(b): SECOND_TERM, _outline(a): FIRST_TERM}

    def masked(number: re.Match[str]) -> str:
        term = terms.get(_outline(number[0]))
        return term * len(number[0]) if term else number[0]

    return _NUMBER.sub(masked, sentence)


def _outline(digits: str) -> tuple[str, int]:
    """A long operand is known by its first digits and its length, so a slip in copying it is let go."""
    return digits[:20], len(digits)


def _draw_operands(draw: Draw) -> tuple[int, int]:
    random, digits = draw.random(), round(draw.level)
    if digits > 1:
        return with_digits(digits, random), with_digits(digits, random)
    # There are only 64 of these, so a study meets them all before it meets one again.
    pairs = [(a, b) for a in _SINGLE_DIGITS for b in _SINGLE_DIGITS]
    order = distinct_below(len(pairs), len(pairs), Random(draw.deck))
    return pairs[order[draw.index % len(pairs)]]


def _read_operands(brief: Brief) -> tuple[int, int]:
    a, b = _NUMBER.findall(brief.prompt)
    return int(a), int(b)
