"""Reads a typed answer out of a reply, and scores it against a reference."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ogive.families.answers import answer_texts, read_integer, undecorated, visible_text
from ogive.families.answers.labels import offers_another, standing_lines
from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.plans import Answer
from ogive.families.inventory.strata import AnswerType

_NOUN = (
    r"(?:device|site|rack|prefix|vlan|vid|(?:ip )?address|cluster|vm|virtual machine|circuit|cable|provider"
    r"|tenant|(?:power )?(?:feed|panel)|serial(?: number)?|status|model|host|object|match)(?:e?s)?"
)
_LEADING = re.compile(rf"^(?:\d{{1,3}}[.)] )?(?:and |& )?(?:the )?(?:{_NOUN}:? )?", re.IGNORECASE)
_NONE = re.compile(
    rf"(?:there (?:are|is) )?(?:none(?: of them)?|nothing|no (?:such |matching )?{_NOUN})"
    r"(?: found| match(?:es)?)?",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"^\W*+(?:but |and )?(?:or|also|except)\b"
    r"|\b(?:maybe|perhaps|possibly|(?:could|might|may)(?: also)? be)\b",
    re.IGNORECASE,
)
_ANSWER_LINE = re.compile(r"answer\W{0,4}:(?!.{0,2000}</).*", re.IGNORECASE)
# An answer left in the form's angle brackets, which is not the form itself.
_BRACKETED = re.compile(r"<(?!(?:number|names?|names of [^<>]*+|value|yes or no|defect|br)>)([^<>|]++)>")
_ASIDE = re.compile(r" ?\([^()]{0,300}+\)")
_REMARK = re.compile(r"(?<!^\d)(?<!^\d\d)[.!] (?=[A-Z])| - | ?— ?| because ")
_YES_OR_NO = re.compile(r"\W*+(yes|true|no|false)(?:\W*+$|\s?[-—,.:;!(] ?(?P<rest>.*))", re.IGNORECASE)
_RIVAL = re.compile(r"\W*+(?:or|maybe|perhaps|possibly|yes|no|true|false)\W*+$|\W*+or\b", re.IGNORECASE)
_ADDRESS = re.compile(r"\d++\.\d++\.\d++\.[1-9]\d*+/\d++")
_SIZE = r"(?:[kmg]bps|[mg]i?b)"
_UNIT = re.compile(
    rf"(?<=\d)(?: ?{_SIZE}\b)? ?\((?:[=≈~] ?)?[\d.,]{{1,20}} ?{_SIZE}\)|(?<=\d)(?:{_SIZE}|r?u|a)\b",
    re.IGNORECASE,
)
_WRAPPING = " \"'[]<>.!:"


@dataclass(frozen=True)
class Mark:
    score: float
    given: object  # What the reply was taken to say.


def mark(reply: str, kind: AnswerType, key: Answer, defects: Collection[str] = ()) -> Mark | None:
    """None where a reply commits to no answer of the type. `defects` are those that the question offered."""
    reply = _ANSWER_LINE.sub(lambda line: _BRACKETED.sub(r"\1", line[0]), visible_text(reply))
    lines = _answer_lines(reply)
    if lines is not None:
        return _mark_lines(lines, reply, kind, key, defects) if lines else None
    # With no label, a reply that is nothing but the right answer still counts.
    alone = undecorated(reply).splitlines()
    bare = _mark_lines(alone, reply, kind, key, defects) if len(alone) == 1 else None
    return bare if bare and (bare.score == 1 or kind in (AnswerType.COUNT, AnswerType.BOOLEAN)) else None


def matches_key(reply: str, kind: AnswerType, key: Answer) -> bool:
    found = mark(reply, kind, key)
    return found is not None and found.score == 1


def _answer_lines(reply: str) -> list[str] | None:
    """The answer's own line, or the block of lines that it runs on into."""
    lines, texts = standing_lines(reply), answer_texts(reply)
    if texts and texts[-1].strip(" \n.") == "[]":
        return ["none"]
    if not lines or not texts:
        return lines
    if len(lines) > 1 and offers_another(lines[1]):
        return []
    if not (texts[-1].startswith("\n") or lines[0].endswith((",", ":", "["))):
        return lines[:1]
    block = re.split(r"(?<![,:])\n\n", texts[-1].strip(), maxsplit=1)[0]
    return [line for line in block.split("\n") if any(map(str.isalnum, line))]


def _mark_lines(
    lines: list[str], reply: str, kind: AnswerType, key: Answer, defects: Collection[str]
) -> Mark | None:
    match kind:
        case AnswerType.COUNT:
            number = 0 if _NONE.fullmatch(_claim(lines[0]).strip(_WRAPPING)) else _number(reply)
            return None if number is None else Mark(float(number == key.value), number)
        case AnswerType.BOOLEAN:
            said = _YES_OR_NO.fullmatch(lines[0])
            if not said or _RIVAL.match(said["rest"] or ""):
                return None
            truth = said[1].lower() in ("yes", "true")
            return Mark(float(truth == key.value), truth)
        case AnswerType.VALUE:
            return _mark_value(lines[0], reply, key.value)
        case AnswerType.EXPLANATION:
            return _mark_explanation(lines, key, defects)
    return _mark_names(lines, key)


def _mark_value(line: str, reply: str, expected: str) -> Mark:
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,30})", expected) and (number := _number(reply)) is not None:
        return Mark(float(number == int(expected)), number)
    forms = (line, _claim(line), _LEADING.sub("", _claim(line)))
    right = {_folded(expected), *([expected.partition("/")[0]] if _ADDRESS.fullmatch(expected) else ())}
    return Mark(float(not right.isdisjoint(map(_folded, forms))), line)


def _number(reply: str) -> int | None:
    """A unit may touch the number, and the same amount in a larger unit is no second answer."""
    return read_integer(_UNIT.sub(" units", reply))


def _mark_explanation(lines: list[str], key: Answer, offered: Collection[str]) -> Mark | None:
    """The objects keep half their credit if the defect is misnamed, and none if several are named."""
    kinds = {_folded(kind): kind for kind in (*DEFECTS, *offered, key.defect or "") if kind}
    spellings = "|".join(
        re.escape(kind).replace(r"\-", "[-_ ]") for kind in sorted(kinds, key=len, reverse=True)
    )
    pattern = re.compile(
        rf"(?:defect: ?)?(?<![\w-])({spellings})(?![\w-])(?: ?(?:[-—:;,]|on\b))?", re.IGNORECASE
    )
    named = sorted({kinds[_folded(found)] for line in lines for found in pattern.findall(line)})
    rest = [pattern.sub("", line) for line in lines]
    objects = _mark_names(rest if named else [re.sub(r"^[\w -]+: ", "", line) for line in rest], key)
    weight = 1.0 if named == [key.defect] else 0.5 if len(named) < 2 else 0.0
    return Mark(objects.score * weight, {"defect": named, "objects": objects.given})


def _mark_names(lines: Sequence[str], key: Answer) -> Mark:
    """Each wrong name cancels a right one.

    That makes listing everything worthless only where the candidates are known, and at most half are right.
    Elsewhere one wrong name forfeits the answer.
    """
    expected = set(map(_folded, key.value))
    known = expected | set(map(_folded, key.unfiltered or ()))
    # An address is the same address without its mask.
    masked = {name.partition("/")[0]: name for name in sorted(expected) if _ADDRESS.fullmatch(name)}
    given = {masked.get(name, name) for line in lines for name in _names(line.strip(), known)}
    if not expected:
        return Mark(float(given == {"none"}), sorted(given))
    right, wrong = len(given & expected), len(given - expected)
    earned = 0 if wrong and key.unfiltered is None else max(right - wrong, 0)
    return Mark(earned / len(expected), sorted(given))


def _names(line: str, known: set[str]) -> list[str]:
    """The names on a line. One that is known is taken as it stands, even if it holds a bracket or "and"."""
    parts = [_folded(part) for part in re.split("[,;]", line) if part.strip(_WRAPPING)]
    if known.issuperset(parts):
        return parts
    names = []
    for part in re.split("[,;]", _claim(line)):
        name = _LEADING.sub("", part.strip()).strip(_WRAPPING)
        words = [_folded(word) for word in name.split() if word.lower() not in ("and", "&")]
        if _folded(part) in known or _folded(name) in known:
            names.append(_folded(part) if _folded(part) in known else _folded(name))
        elif _NONE.fullmatch(part.strip(_WRAPPING)):
            names.append("none")
        elif known.issuperset(words):
            names += words
        else:
            names += [_folded(each) for each in re.split(" and | & ", name)]
    return names


def _claim(line: str) -> str:
    """A line without its asides and its closing remark, unless they cast doubt on it."""
    line = _ASIDE.sub(lambda aside: aside[0] if _DOUBT.search(aside[0]) else "", line)
    remark = _REMARK.search(line)
    return line[: remark.start()] if remark and not _DOUBT.search(line[remark.start() :]) else line


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    """A name, its slug and its label come out alike."""
    return re.sub(r"[\s_-]+", "-", undecorated(name).strip(_WRAPPING).casefold())
