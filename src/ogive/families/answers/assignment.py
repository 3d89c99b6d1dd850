"""Reads an assignment to the switches x1, x2, and so on."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ogive.core.errors import UsageError
from ogive.families.answers.decoration import undecorated
from ogive.families.answers.labels import hedges, offers_another, standing_lines
from ogive.families.answers.reasoning import visible_text

_TRUE, _FALSE = "true|on|t|1|⊤", "false|off|f|0|⊥"
_NAME = r"x(?: ?_ ?)?(?P<number>\d{1,9}+)(?!\d)"
_PAIR = re.compile(
    rf"(?>(?:[ ,;.|&~∧()\[\]<>\"']|and\b|(?<![^ ])[-/](?= x))*)"
    rf"{_NAME}[\"']? ?&? ?(?:is\b|:?==?>?|->|[-:|→⇒←—])?"
    rf" ?[\"'<(\[]?(?P<value>{_TRUE}|{_FALSE})(?:(?=x\d)|(?!\w|\.\d))",
    re.IGNORECASE,
)
_ANY_NAME = re.compile(rf"(?<![a-z]){_NAME}", re.IGNORECASE)
_OTHER_VALUE = re.compile(rf"[\"'>)\]]? ?[|/,] ?(?:{_TRUE}|{_FALSE})(?!\w| ?\|| [a-z])", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:not|no|none|never|unknown|unsat\w*+|impossible|either|except|but|if|would|try|tried|fail\w*+|wrong)\b"
    r"|n't",
    re.IGNORECASE,
)
_GLOSS = re.compile(rf"(?<=[=: ])({_TRUE}|{_FALSE}) ?\(({_TRUE}|{_FALSE})\)", re.IGNORECASE)
_ITEM_NUMBER = re.compile(r"^(?:\d++[.)]|\| ?\d++ ?\|) ?")
_ASIDE = re.compile(r"(?<![=:] )(?<![=:])\((?! ?x_?\d)(?P<words>[^()]{1,200}+)\)", re.IGNORECASE)
_MAX_HEADINGS = 2


def read_assignment(reply: str, variables: int) -> dict[str, bool] | None:
    """The value of every switch in a reply's final answer, or None if one is missing or in doubt.

    >>> import ogive
    >>> ogive.read_assignment("**ANSWER:** x1=T, x2=F, x3=T", variables=3)
    {'x1': True, 'x2': False, 'x3': True}
    >>> ogive.read_assignment("ANSWER: x1=T x3=F", variables=3) is None
    True
    """
    if not isinstance(variables, int) or variables < 1:
        raise UsageError(f"There cannot be {variables!r} variables. Give a whole number, 1 or more.")
    lines = standing_lines(reply)
    if lines and len(lines) == 1 and _is_as_asked(lines[0], variables):
        return {pair[:-2]: pair[-1] == "T" for pair in lines[0].split()}
    if lines is None:
        lines = [line for line in undecorated(visible_text(reply)).split("\n") if line]
        if not all(_PAIR.match(line) and not _has_words(_pairs(line)[1]) for line in lines):
            return None
    values = _gather(_transposed(lines), variables)
    if values is None or len(values) < variables:
        return None
    return {f"x{number}": values[number] for number in range(1, variables + 1)}


def _is_as_asked(line: str, variables: int) -> bool:
    """Whether it is x1=T x2=F and so on, with nothing else, as most answers are."""
    return line.count("=") == variables and line.replace("=T", "=F") == _all_off(variables)


@lru_cache(maxsize=256)
def _all_off(variables: int) -> str:
    return " ".join(f"x{number}=F" for number in range(1, variables + 1))


def _gather(lines: list[str], variables: int) -> dict[int, bool] | None:
    """The pairs on the lines that make up the answer, or None if they disagree or are hedged."""
    values: dict[int, bool] = {}
    for line in _from_first_pair(lines):
        pairs, rest = _pairs(line)
        if len(values) == variables and (not pairs or _has_words(rest)):
            return None if offers_another(line) else values
        if not pairs or hedges(rest) or _OTHER_VALUE.match(rest) or _DOUBT.match(rest.lstrip()):
            return None
        for number, value in pairs:
            if 1 <= number <= variables and values.setdefault(number, value) != value:
                return None
    return values


def _from_first_pair(lines: list[str]) -> Iterator[str]:
    """The lines without what introduces the pairs, such as a few words or a table's heading."""
    for index, line in enumerate(lines[: _MAX_HEADINGS + 1]):
        introduction = _ANY_NAME.split(line, maxsplit=1)[0]
        if _DOUBT.search(introduction):
            return
        if introduction != line:
            yield line.removeprefix(introduction)
            yield from (_ITEM_NUMBER.sub("", later) for later in lines[index + 1 :])
            return


def _pairs(line: str) -> tuple[list[tuple[int, bool]], str]:
    """The pairs that a line starts with, and the rest of it."""
    line = _GLOSS.sub(lambda both: both[1] if _is_true(both[1]) == _is_true(both[2]) else "?", line)
    line = _ASIDE.sub(lambda aside: aside[0] if hedges(aside["words"]) else "", line)
    pairs, end = [], 0
    while pair := _PAIR.match(line, end):
        pairs.append((int(pair["number"]), _is_true(pair["value"])))
        end = pair.end()
    return pairs, line[end:]


def _is_true(word: str) -> bool:
    return word.lower() in _TRUE.split("|")


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _transposed(lines: list[str]) -> list[str]:
    """A row of names and a row of values, as in a table or (x1, x2) = (T, F), turned into pairs."""
    rows = lines[:2]
    if lines and lines[0].count("=") == 1:
        rows = lines[0].split("=")
    if len(rows) != 2:
        return lines
    names, values = (re.findall(r"[^\s|,&()\[\].]++", row) for row in rows)
    if len(names) < 2 or len(names) != len(values) or not all(map(_ANY_NAME.fullmatch, names)):
        return lines
    paired = " ".join(f"{name}={value}" for name, value in zip(names, values, strict=True))
    lines_used = 1 if "=" in lines[0] else 2
    return [paired, *lines[lines_used:]]
