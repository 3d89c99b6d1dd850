"""Reads a whole number, and gives the verdict on it."""

import re

from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers.decoration import undecorated
from ogive.families.answers.labels import hedges, offers_another, standing_lines
from ogive.families.answers.reasoning import visible_text

MAX_DIGITS = 4200  # Python refuses to convert many more.
_NUMBER = (
    r"(?P<sign>[-+] ?|minus |negative )?"
    r"(?P<digits>\d{1,3}(?P<comma>[, '_])\d{3}(?>(?:(?P=comma)\d{3})*)(?!\d)|\d++)(?:\.0++(?!\d))?"
)
_BARE = re.compile(
    rf"[(\[<\"'| ]*+{_NUMBER}(?>(?: ?[)\]>\"'|])*)(?: ?\(?mod(?:ulo)? ?(?P<modulus>\d{{1,18}}+)\)?)?"
    r"(?P<units>(?: ?[a-z]++){0,4})[.!,]? ?",
    re.IGNORECASE,
)
_PLAIN = re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}")
_REMARK = re.compile(
    r"[.!,] (?=[a-z]++(?! ?=))| - (?=[a-z])|—| #| //|(?<=\d) (?=(?:because|since|after|as)\b)"
    r"|(?<=\d) ?\((?![-\d ]++\)|mod|[^()]*+\) ?[-+×/=≡])",
    re.IGNORECASE,
)
_LEADS_TO = re.compile(r"(?<![!<>])=>?|->|[→⇒≡:]|\b(?:is|equals|get|gives)\b", re.IGNORECASE)
_NOT_UNITS = re.compile(
    r"\b(?:hundred|thousand|[mb]illion|trillion|dozen|percent|squared|cubed|factorial|or|and|plus|minus"
    r"|times|point|half|thirds?|ish|not|wrong|incorrect|approx\w*+|roughly|least|most|[kmbeix])\b",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"\d++[.)] \S")


def read_integer(reply: str) -> int | None:
    """The whole number that a reply gives as its final answer, or None if it commits to no single one.

    >>> import ogive
    >>> ogive.read_integer("96 - 1300 is below zero.\\n**ANSWER:** -1,204")
    -1204
    >>> ogive.read_integer("ANSWER: 12 or 13") is None
    True
    """
    lines = standing_lines(reply)
    if lines is None:
        alone = _BARE.fullmatch(undecorated(visible_text(reply)))
        if not alone or alone["units"]:
            return None
        return _value(alone)
    if not lines or (len(lines) > 1 and _contradicts(lines[1], lines[0])):
        return None
    return integer_in_line(lines[0])


def integer_verdict(given: int | None, answer: int) -> Verdict:
    if given is None:
        return Verdict(Outcome.UNREADABLE, 0.0, "No final answer gives one whole number.")
    return Verdict.of(given == answer, f"It gave {clip(str(given), 20)}, and the result is {answer}.")


def integer_in_line(line: str) -> int | None:
    """The one number that a line states: alone, repeated, or as the result of a sum or a sentence."""
    if _PLAIN.fullmatch(line):
        return int(line)
    claim = _REMARK.split(line, maxsplit=1)[0]
    sides = _LEADS_TO.split(claim)
    if hedges(line[len(claim) :]) or " or " in claim.lower() or any(", " in side for side in sides[1:-1]):
        return None
    numbers = [_number(side) for side in sides]
    # A result comes last, unless its working follows it: 12 = 3 × 4.
    if len(sides) == 2 and _is_sum(sides[1]):
        return numbers[0]
    if len(sides) == 2 and "=" in claim and _differ(*numbers):
        return None
    return numbers[-1]


def _differ(first: int | None, second: int | None) -> bool:
    return None not in (first, second) and first != second


def _is_sum(text: str) -> bool:
    return bool(re.fullmatch(r"[ (-]*+\d++(?>(?:[ )]*+[-+×/][ (-]*+\d++)+)[ ).]*+", text))


def _number(text: str) -> int | None:
    matches = [_BARE.fullmatch(copy) for copy in text.split(";") if copy.strip()]
    values = {_value(match) if match else None for match in matches}
    return values.pop() if len(values) == 1 else None


def _value(match: re.Match[str]) -> int | None:
    digits, units = re.sub(r"\D", "", match["digits"]), match["units"]
    if len(digits) > MAX_DIGITS or _NOT_UNITS.search(units) or units[:1].isalpha():
        return None
    negative = match["sign"] and not match["sign"].startswith("+")
    value = -int(digits) if negative else int(digits)
    # "1042 mod 1000" is a sum still to be done.
    if match["modulus"] and not 0 <= value < int(match["modulus"]):
        return None
    return value


def _contradicts(line: str, first: str) -> bool:
    """Whether the next line makes the first one a candidate among several, or a step in the working."""
    if offers_another(line) or (_LIST_ITEM.match(first) and _LIST_ITEM.match(line)):
        return True
    other = _number(line) if _number(first) is not None else integer_in_line(line)
    return _differ(other, integer_in_line(first))
