"""Reads numbers that need not be whole: decimals, fractions, percentages and powers of ten."""

import re
from decimal import Decimal
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from ogive.families.answers import read_integer, visible_text
from ogive.families.answers.labels import is_labelled
from ogive.families.answers.sentences import QuestionTerms, read_plain_integer
from ogive.families.questions.statements import (
    conclusion,
    given_answers,
    is_hedged,
    stated_values,
    without_denials,
)

_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3}){1,20}|(?:[ \u2009\u202f]\d{3}){1,20})(?!\d)"
_DECIMAL = rf"(?:(?:{_GROUPED}|\d{{1,400}}+)(?:\.\d{{1,400}}+)?|\.\d{{1,400}}+)"
_UNSIGNED = (
    r"(?:(?:(?P<whole>\d{1,9}) )?(?P<above>\d{1,40}) ?/ ?(?P<below>[1-9]\d{0,40}+)(?!\.\d)"
    rf"|(?P<decimal>{_DECIMAL})"
    r"(?:(?:e| ?(?:×|x|\*|\\times|\\cdot) ?10\^[{(]?)(?P<power>[-+−]?\d{1,3})(?!\d)[})]?"
    rf"| (?P<scale>{'|'.join(_SCALES)})\b)?)"
    r"(?P<percent> ?\\?%| per ?cent\b)?"
)
_IN_TEXT = re.compile(rf"(?<![\w.^/])(?<!\d,){_UNSIGNED}(?![.,/]?\d)", re.IGNORECASE)
_KEY = re.compile(rf"(?P<sign>[-+−]?)[$€£]?{_UNSIGNED}", re.IGNORECASE)
_PLAIN = re.compile(rf"[-−]?[$€£]?(?!0\d){_DECIMAL}(?:[eE][-+]\d\d)?%?")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d{1,40})\}\{(\d{1,40})\}")
_SIGNS = re.compile(r"[€£¥₹](?=\d|\.\d)|(?<=\d) ?(?:°[CF]?|\^\{?\\circ\}?|[€£¥₹])")
_ROUGHLY = re.compile(r"\b(?:about|around|approximately|roughly) (?=[-$\d])", re.IGNORECASE)
_COMPOUND_UNIT = re.compile(
    r"(?<=\d) ?[a-zµ]{1,4}(?:/[a-z]{1,4}(?:\^?[23²³])?|\^[23]|[²³])(?!\w)", re.IGNORECASE
)
_JOINED_UNIT = re.compile(r"(?<=\d)(?:[kcm]?m|[km]?g|ml|mph|kph|lbs?|ft|hz|ms)\b", re.IGNORECASE)
_PER_UNIT = re.compile(r"(?<=\d)/(?:second|minute|hour|day|week|month|year|person|item)\b", re.IGNORECASE)
_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IN_WORDS = re.compile(
    rf"(?<![\w-])(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_WORDS[1:10])}))?|({'|'.join(_WORDS)}))(?![\w-])",
    re.IGNORECASE,
)
_ENDS_IN_A_SUM = re.compile(r"\d ?[-+×*/] ?\d+\W*$")
_ONE_BOLD_NUMBER = re.compile(r"[^\d*]+\*\*([^\d*]*\d+[^\d*]*)\*\*[^\d*]*\.")
_FIRST_STAND_IN = 7 * 10**18


class Number(NamedTuple):
    value: Fraction  # As written, so 12 for 12%.
    percent: bool = False

    def __str__(self) -> str:
        text = f"{Decimal(self.value.numerator) / self.value.denominator:.20g}"
        return f"{text}%" if self.percent else text

    def pairings(self, key: "Number") -> list[tuple[Fraction, Fraction]]:
        """This number and the key on one scale. Where only one has a percent sign, 12% is 12 or 0.12."""
        pairs = [(self.value, key.value)]
        if self.percent and not key.percent:
            pairs.append((self.value / 100, key.value))
        elif key.percent and not self.percent:
            pairs.append((self.value * 100, key.value))
        return pairs


def is_plain_number(text: str) -> bool:
    """Not 007, which may be a code, nor 1/2, which may be a date."""
    fraction = _LATEX_FRACTION.fullmatch(text.removeprefix("-"))
    return bool(_PLAIN.fullmatch(text) or (fraction and key_number(text)))


def key_number(text: str) -> Number | None:
    found = _KEY.fullmatch(_LATEX_FRACTION.sub(r"\1/\2", text))
    if not found:
        return None
    value, percent = _number(found)
    return Number(-value if found["sign"] in ("-", "−") else value, percent)


def read_number(reply: str, question: str) -> Number | None:
    """The one number that a reply gives as its answer.

    Each number that is not whole gets a whole stand-in, so that the readers of whole numbers can decide
    what is a draft, a hedge or a step in the working.
    """
    stand_ins: dict[Number, int] = {}

    def stand_in(found: re.Match[str]) -> str:
        if found["above"] and gcd(int(found["above"]), int(found["below"])) > 1:
            return found[0]  # A division still to be done.
        number = _number(found)
        if number.value.denominator == 1 and number.value < _FIRST_STAND_IN and not number.percent:
            return str(number.value)
        return str(stand_ins.setdefault(number, _FIRST_STAND_IN + len(stand_ins)))

    def with_whole_numbers(text: str) -> str:
        text = _LATEX_FRACTION.sub(r"\1/\2", text).replace("{,}", ",").replace("≈", "=")
        for pattern in (_SIGNS, _ROUGHLY, _COMPOUND_UNIT, _JOINED_UNIT, _PER_UNIT):
            text = pattern.sub("", text)
        return _IN_TEXT.sub(stand_in, text)

    text, question = with_whole_numbers(without_denials(visible_text(reply))), with_whole_numbers(question)
    whole = _read_whole(text, question)
    if whole is None:
        in_digits = (with_whole_numbers(_IN_WORDS.sub(_in_digits, each)) for each in (text, question))
        whole = _read_whole(*in_digits)
    if whole is None:
        return None
    meant = {stand_in: number for number, stand_in in stand_ins.items()}.get(abs(whole))
    if meant is None:
        return Number(Fraction(whole))
    return Number(-meant.value if whole < 0 else meant.value, meant.percent)


def _read_whole(reply: str, question: str) -> int | None:
    if is_labelled(reply):
        whole = read_integer(reply)
        if whole is not None:
            return whole
        # The label may lead into a sentence. The readers of text say whether that stands.
        given = given_answers(reply, question)
        return _only_integer(stated_values(given[0], question)) if given else None
    # Of "9 eggs, earning $18", the first number is not the answer.
    values = [value for value in stated_values(reply, question) if len(re.findall(r"\d+", value)) == 1]
    stated = _only_integer(values or _in_bold(reply))
    if stated is not None or _ENDS_IN_A_SUM.search(reply[-100:]):
        return stated
    numbers = {int(digits) for digits in re.findall(r"\d{1,400}", question)}
    return read_plain_integer(conclusion(reply) or reply, QuestionTerms("(?!)", "answer", "(?!)", 0, numbers))


def _in_bold(reply: str) -> list[str]:
    """The one number of a closing line such as "She makes **$18** a day"."""
    last_line = reply.strip().rpartition("\n")[2]
    found = _ONE_BOLD_NUMBER.fullmatch(last_line)
    return [found[1]] if found and not is_hedged(last_line) else []


def _only_integer(values: list[str]) -> int | None:
    found = {read_integer(f"ANSWER: {value}") for value in values} - {None}
    return found.pop() if len(found) == 1 else None


def _number(found: re.Match[str]) -> Number:
    if found["above"]:
        value = int(found["whole"] or 0) + Fraction(int(found["above"]), int(found["below"]))
    else:
        power = (
            _SCALES[found["scale"].lower()]
            if found["scale"]
            else int((found["power"] or "0").replace("−", "-"))
        )
        value = Fraction(re.sub(r"[,\s]", "", found["decimal"])) * Fraction(10) ** power
    return Number(value, bool(found["percent"]))


def _in_digits(found: re.Match[str]) -> str:
    tens, units = found[1], found[2] or found[3] or "zero"
    return str((10 * (_TENS.index(tens.lower()) + 2) if tens else 0) + _WORDS.index(units.lower()))
