"""Reads a typed answer out of a reply, and scores it against a reference."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ogive.families.answers import answer_texts, read_integer, undecorated, visible_text
from ogive.families.answers.labels import offers_another, standing_lines
from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.plans.plan import Answer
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
_HEDGE = re.compile(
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
_SECOND_ANSWER = re.compile(
    r"\W*+(?:or|maybe|perhaps|possibly|yes|no|true|false)\W*+$|\W*+or\b", re.IGNORECASE
)
_ADDRESS = re.compile(r"\d++\.\d++\.\d++\.[1-9]\d*+/\d++")
_SIZE = r"(?:[kmg]bps|[mg]i?b)"
_UNIT = re.compile(
    rf"(?<=\d)(?: ?{_SIZE}\b)? ?\((?:[=≈~] ?)?[\d.,]{{1,20}} ?{_SIZE}\)|(?<=\d)(?:{_SIZE}|r?u|a)\b",
    re.IGNORECASE,
)
_WRAPPING = " \"'[]<>.!:"


@dataclass(frozen=True)
class ScoredAnswer:
    score: float
    given: object  # What the reply was taken to say.


def score_reply(
    reply: str, kind: AnswerType, key: Answer, defects: Collection[str] = ()
) -> ScoredAnswer | None:
    """A reply's score, or None if it gives no answer of the type. `defects` are those the question offers."""
    reply = _ANSWER_LINE.sub(lambda line: _BRACKETED.sub(r"\1", line[0]), visible_text(reply))
    lines = _answer_lines(reply)
    if lines:
        return _score_lines(lines, reply, kind, key, defects)
    # With no label, a reply that is nothing but the right answer still counts.
    bare_lines = undecorated(reply).splitlines()
    if lines is None and len(bare_lines) == 1:
        bare = _score_lines(bare_lines, reply, kind, key, defects)
        if bare and (bare.score == 1 or kind in (AnswerType.COUNT, AnswerType.BOOLEAN)):
            return bare
    return None


def matches_key(reply: str, kind: AnswerType, key: Answer) -> bool:
    found = score_reply(reply, kind, key)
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


def _score_lines(
    lines: list[str], reply: str, kind: AnswerType, key: Answer, defects: Collection[str]
) -> ScoredAnswer | None:
    match kind:
        case AnswerType.COUNT:
            says_none = _NONE.fullmatch(_without_remarks(lines[0]).strip(_WRAPPING))
            number = 0 if says_none else _read_number(reply)
            return None if number is None else ScoredAnswer(float(number == key.value), number)
        case AnswerType.BOOLEAN:
            said = _YES_OR_NO.fullmatch(lines[0])
            if not said or _SECOND_ANSWER.match(said["rest"] or ""):
                return None
            truth = said[1].lower() in ("yes", "true")
            return ScoredAnswer(float(truth == key.value), truth)
        case AnswerType.VALUE:
            return _score_value(lines[0], reply, key.value)
        case AnswerType.EXPLANATION:
            return _score_explanation(lines, key, defects)
    return _score_names(lines, key)


def _score_value(line: str, reply: str, expected: str) -> ScoredAnswer:
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,30})", expected):
        number = _read_number(reply)
        if number is not None:
            return ScoredAnswer(float(number == int(expected)), number)
    forms = (line, _without_remarks(line), _LEADING.sub("", _without_remarks(line)))
    right = {_normalised(expected)}
    if _ADDRESS.fullmatch(expected):
        right.add(expected.partition("/")[0])
    return ScoredAnswer(float(not right.isdisjoint(map(_normalised, forms))), line)


def _read_number(reply: str) -> int | None:
    """The reply's number. A unit may touch it, and the same amount in another unit may follow."""
    return read_integer(_UNIT.sub(" units", reply))


def _score_explanation(lines: list[str], key: Answer, offered: Collection[str]) -> ScoredAnswer | None:
    """The objects' score, halved if the defect is misnamed, and zero if several defects are named."""
    kinds = {_normalised(kind): kind for kind in (*DEFECTS, *offered, key.defect or "") if kind}
    spellings = "|".join(
        re.escape(kind).replace(r"\-", "[-_ ]") for kind in sorted(kinds, key=len, reverse=True)
    )
    pattern = re.compile(
        rf"(?:defect: ?)?(?<![\w-])({spellings})(?![\w-])(?: ?(?:[-—:;,]|on\b))?", re.IGNORECASE
    )
    named = sorted({kinds[_normalised(found)] for line in lines for found in pattern.findall(line)})
    rest = [pattern.sub("", line) for line in lines]
    if not named:
        rest = [re.sub(r"^[\w -]+: ", "", line) for line in rest]
    objects = _score_names(rest, key)
    if named == [key.defect]:
        weight = 1.0
    elif len(named) < 2:
        weight = 0.5
    else:
        weight = 0.0
    return ScoredAnswer(objects.score * weight, {"defect": named, "objects": objects.given})


def _score_names(lines: Sequence[str], key: Answer) -> ScoredAnswer:
    """A list's score, in which each wrong name cancels a right one.

    That makes listing everything worthless only where the candidates are known, and at most half are right.
    Elsewhere one wrong name forfeits the answer.
    """
    expected = set(map(_normalised, key.value))
    known = expected | set(map(_normalised, key.unfiltered or ()))
    # An address is the same address without its mask.
    masked = {name.partition("/")[0]: name for name in sorted(expected) if _ADDRESS.fullmatch(name)}
    given = {masked.get(name, name) for line in lines for name in _read_names(line.strip(), known)}
    if not expected:
        return ScoredAnswer(float(given == {"none"}), sorted(given))
    right, wrong = len(given & expected), len(given - expected)
    if wrong and key.unfiltered is None:
        return ScoredAnswer(0.0, sorted(given))
    return ScoredAnswer(max(right - wrong, 0) / len(expected), sorted(given))


def _read_names(line: str, known: set[str]) -> list[str]:
    """The names on a line. One that is known is taken as it stands, even if it holds a bracket or "and"."""
    parts = [_normalised(part) for part in re.split("[,;]", line) if part.strip(_WRAPPING)]
    if known.issuperset(parts):
        return parts
    names = []
    for part in re.split("[,;]", _without_remarks(line)):
        name = _LEADING.sub("", part.strip()).strip(_WRAPPING)
        words = [_normalised(word) for word in name.split() if word.lower() not in ("and", "&")]
        if _normalised(part) in known:
            names.append(_normalised(part))
        elif _normalised(name) in known:
            names.append(_normalised(name))
        elif _NONE.fullmatch(part.strip(_WRAPPING)):
            names.append("none")
        elif known.issuperset(words):
            names += words
        else:
            names += [_normalised(each) for each in re.split(" and | & ", name)]
    return names


def _without_remarks(line: str) -> str:
    """A line without its asides and its closing remark, unless they cast doubt on it."""
    line = _ASIDE.sub(lambda aside: aside[0] if _HEDGE.search(aside[0]) else "", line)
    remark = _REMARK.search(line)
    if remark and not _HEDGE.search(line[remark.start() :]):
        return line[: remark.start()]
    return line


@lru_cache(maxsize=4096)
def _normalised(name: str) -> str:
    """A name in the form that it shares with its slug and its label."""
    return re.sub(r"[\s_-]+", "-", undecorated(name).strip(_WRAPPING).casefold())
