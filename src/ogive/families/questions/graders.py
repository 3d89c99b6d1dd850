"""The verdict on a reply to a question: by text, number, choice or regular expression."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_uppercase

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers import undecorated, visible_text
from ogive.families.questions.numbers import key_number, read_number
from ogive.families.questions.options import QuestionOptions
from ogive.families.questions.statements import (
    conclusion,
    given_answers,
    is_hedged,
    stated_values,
    without_denials,
    written_answers,
)
from ogive.families.questions.text_matching import contains_words, same_text

UNREADABLE = Verdict(Outcome.UNREADABLE, 0.0, "No single final answer could be read.")
_NEARLY_THE_KEY = Verdict(
    Outcome.UNREADABLE, 0.0, "It has the key among other words, or with other punctuation, and may be right."
)

_LETTER = re.compile(
    r"(?i:(?:option|choice|letter):? )?[(\[]?"
    r"(?:([A-Za-z])[)\].:]*+$|([A-Za-z])[)\]]|([A-Z])(?:[.:]| ?[-—(]))(.*)"
)
_OTHER_LETTER = re.compile(r"(?:^|\W)(?:or|and|/) \(?[A-Z]\b|(?<![\w(])\(?[A-Z]\)|^\W*[A-Z](?:[.,]|\W*$)")
_LETTERED_LINE = re.compile(r"^\(?[A-Z][.)]", re.MULTILINE)
_TURNING = re.compile(
    r"(?im)\b(?:wait|actually|alternatively|therefore|thus|instead|correction)\b|^(?:or|so)\b"
)
_IS_CORRECT = re.compile(
    r" is (?:the )?(?:correct|right|best)(?: answer| choice| option)?(?:,? because .*|\.?)$", re.IGNORECASE
)
_REJECTION = re.compile(r"(?i)\bno[,.]|\b(?:not|incorrect|wrong)\b|n't")


def grade_reply(reply: str, key: Json, options: QuestionOptions) -> Verdict:
    if options.pattern:
        found = re.findall(options.pattern, visible_text(reply))
        if not found:
            return UNREADABLE
        reply = f"ANSWER: {found[-1]}"
    elif field := _answer_field(reply):
        reply = f"ANSWER: {field}"
    graders = {"exact": _exact, "number": _number, "choice": _choice, "regex": _regex}
    return graders[key["grader"]](reply, key, options)


def _answer_field(reply: str) -> str:
    """The `answer` of a reply that is one JSON object, as under structured output."""
    text = visible_text(reply).strip().removeprefix("```json").removesuffix("```")
    with suppress(ValueError, RecursionError):
        match json.loads(text, parse_int=str, parse_float=str):
            case {"answer": str(answer)}:
                return answer
    return ""


def _verdict(passed: bool, given: object, key: Json) -> Verdict:
    answers = clip(" or ".join(key["answers"]), 80)
    return Verdict.of(passed, f"It gave {clip(str(given), 60)}, and the answer is {answers}.")


def _exact(reply: str, key: Json, options: QuestionOptions) -> Verdict:
    given = given_answers(reply, key["question"])
    for answer in key["answers"]:
        readings = written_answers(reply) if _has_marks(answer) or _has_vowel_signs(reply, answer) else given
        if "frac{" in reply:
            readings = [*readings, *written_answers(reply)]
        if any(same_text(reading, answer, options.match_case) for reading in readings):
            return _verdict(True, answer, key)
    if not given or all(map(is_hedged, given)):
        return UNREADABLE
    if any(all(contains_words(reading, answer) for reading in given) for answer in key["answers"]):
        return _NEARLY_THE_KEY
    return _verdict(False, given[0], key)


def _has_marks(answer: str) -> bool:
    """Whether taking a reply's styling off would take something off this answer too."""
    answer = unicodedata.normalize("NFC", answer).replace("’", "'")
    return undecorated(answer) != answer or "\n" in answer or not any(map(str.isalnum, answer))


def _has_vowel_signs(reply: str, answer: str) -> bool:
    """Whether the reply has marks that are part of a word in the answer's script, as in Hindi or Thai."""
    marks = (each for each in unicodedata.normalize("NFC", reply) if unicodedata.category(each) == "Mn")
    return not answer.isascii() and any(mark != "\ufe0f" for mark in marks)


def _number(reply: str, key: Json, options: QuestionOptions) -> Verdict:
    given = read_number(reply, key["question"])
    if given is None:
        return UNREADABLE
    answers = filter(None, map(key_number, key["answers"]))
    pairs = [pair for answer in answers for pair in given.pairings(answer)]
    return _verdict(
        any(abs(ours - right) <= options.allowed_error(right) for ours, right in pairs), given, key
    )


def _regex(reply: str, key: Json, options: QuestionOptions) -> Verdict:
    given = given_answers(reply, key["question"])
    readings = [*written_answers(reply), *given, *(each.removesuffix(".") for each in given)]
    flags = re.DOTALL if options.match_case else re.DOTALL | re.IGNORECASE
    for reading in filter(None, readings):
        if any(re.fullmatch(pattern, reading, flags) for pattern in key["answers"]):
            return _verdict(True, reading, key)
    return _verdict(False, given[0], key) if given else UNREADABLE


def _choice(reply: str, key: Json, options: QuestionOptions) -> Verdict:
    choices = key["choices"]
    text = undecorated(visible_text(reply))
    given = given_answers(reply, key["question"])
    opening, _, rest = text.partition("\n")
    # An opening "B) Paris" stands, unless the lines under it list others or reach their own conclusion.
    if _LETTER.match(opening) and not re.search(r"(?i)\banswer\b|\\boxed", reply):
        if _LETTERED_LINE.search(rest) and not conclusion(text):
            return UNREADABLE
        if rest and _rejects(opening, choices):
            given = stated_values(rest, key["question"])
        elif not _TURNING.search(rest):
            given = [opening]
    for readings in (given, written_answers(reply)):
        for reading in readings:
            letters = _letters(_IS_CORRECT.sub("", without_denials(reading)), choices)
            if len(letters) == 1:
                return _verdict(letters[0] in key["answers"], letters[0], key)
            if letters:
                return UNREADABLE
    return UNREADABLE


def _rejects(line: str, choices: Sequence[str]) -> bool:
    """Whether a line goes on to rule its choice out, as in "A) Lyon - no, too small"."""
    for text in sorted(choices, key=len, reverse=True):
        line = re.sub(rf"(?i)(?<!\w){re.escape(text)}(?!\w)", "", line)
    return bool(choices and _REJECTION.search(line))


def _letters(given: str, choices: Sequence[str]) -> list[str]:
    """The choices that an answer names, by letter or by text. More than one is a hedge or a contradiction."""
    offered = ascii_uppercase[: len(choices)] if choices else ascii_uppercase
    letter, _, text = given.partition(" ")
    if letter in _named(text, choices):
        return [letter]
    found = _LETTER.fullmatch(given.strip(' "'))
    letter = (found[1] or found[2] or found[3]).upper() if found else ""
    if not found or letter not in offered:
        return _named(given, choices)
    if found[1]:
        return [letter]
    named = _named(found[4].strip(" )"), choices)
    if letter in named:
        return [letter]
    whole = _named(given, choices)  # As with the choice "C. elegans".
    if whole:
        return whole
    if named or _OTHER_LETTER.search(found[4]) or re.match(r"\W*is (?:not|wrong|incorrect)", found[4]):
        return [letter, "another"]
    return [letter]


def _named(given: str, choices: Sequence[str]) -> list[str]:
    for match_case in (True, False):
        found = {text: i for i, text in enumerate(choices) if same_text(given, text, match_case)}
        if found:
            return [ascii_uppercase[i] for i in found.values()]
    return []
