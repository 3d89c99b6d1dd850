"""Reads a whole number from plain sentences, for prompts that ask for no format."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ogive.families.answers.decoration import undecorated
from ogive.families.answers.integer import MAX_DIGITS, read_integer
from ogive.families.answers.labels import is_labelled
from ogive.families.answers.reasoning import visible_text

# Digits in groups of three are one number. Letters, a point or a power beside them make them no whole number.
_NUMBER = re.compile(
    r"(?<![\w.^])(?:(?<![\d)] )(?<![\d)])-)?"
    r"(?>\d{1,3}(?P<comma>[, '_])\d{3}(?>(?:(?P=comma)\d{3})*)(?!\d)|\d++)(?:\.0++(?!\d))?+"
    r"(?P<spoiled>\.\d++|,\d++|[a-z%^]| ?× ?10\^| (?:hundred|thousand|[mb]illion|trillion|percent)\b)?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.) ")
_LIST_MARK = re.compile(r"^(?:step )?\d{1,2}[.):] (?=\S)", re.IGNORECASE | re.MULTILINE)
# A statement goes on past a line break after "is" or before "=".
_BROKEN_STATEMENT = re.compile(r"(?:(?<=\bis)|(?<=\bequals)|(?<==)):?\n++(?=-?\d)|\n++(?==)")
_IS = r" ?(?:(?:is |will be |would be )?equals?(?: to)?|is|=|gives(?: us)?|makes|comes to|:)(?: exactly)?:? ?"
_ANSWER_IS = re.compile(rf"\banswer{_IS}", re.IGNORECASE)
_SUM = re.compile(r"[-+×x/() ,.\d^]*+=\s?")
_MORE_TO_DO = re.compile(r" ?(?:[-+×/] ?\(?\d|x \d|(?:times|plus|minus) \d|\.\.\.)", re.IGNORECASE)
_CONCLUDING = re.compile(r"\W*+(?:so|thus|therefore|hence|in conclusion)\b", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:or|not|no|never|cannot|if|whether|maybe|perhaps|possibly|probably|might|may|could|either|between"
    r"|about|around|approximately|roughly|nearly|than|least|most|wrong|incorrect)\b|n't|[≈~?≠<>]",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"\W*+(?:or|no|wait|actually|alternatively|maybe|perhaps|sorry|oops|scratch|correction|i mean)\b"
    r"|.*\b(?:(?:is|was|'s) (?:wrong|incorrect|not (?:right|correct))|(?:could|might|may)(?: also)? be)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    """What a reply may repeat of the question."""

    subject: str  # A pattern for the thing that was asked for, as in "6 × 7".
    noun: str  # What a last sentence may call it, as in "product".
    numbers: Collection[int] = ()  # Those that the question gave.


def read_plain_integer(reply: str, question: Question) -> int | None:
    """The one whole number that a reply gives as its answer, with a label or in a sentence."""
    if is_labelled(reply):
        return read_integer(reply)
    sentences = _sentences(reply)
    stated = {place: values for place, each in enumerate(sentences) if (values := _stated(each, question))}
    new = [[n for n in _numbers(each) if n not in question.numbers] for each in sentences]
    places = [place for place, numbers in enumerate(new) if numbers or place in stated]
    if not places:
        return None
    last = places[-1]
    closing = stated.get(last) or _closing_values(sentences[last], question)
    alone = _standing_alone(sentences, stated, question)
    all_stated = {value for values in stated.values() for value in values}

    if closing and _CONCLUDING.match(sentences[last]):
        place, candidates = last, closing
    elif closing:
        rivals = _closing_values(sentences[last - 1], question) if last else set()
        place, candidates = last, closing | rivals | all_stated
    elif alone:
        place, candidates = alone[-1], all_stated
    else:
        place, candidates = last, all_stated | {number for numbers in new for number in numbers}
    if len(candidates) != 1 or _is_doubted(sentences, place, question):
        return None
    return candidates.pop()


def _sentences(reply: str) -> list[str]:
    text = undecorated(visible_text(reply).replace(" * ", " × "))
    text = _BROKEN_STATEMENT.sub(" ", _LIST_MARK.sub("", text))
    return [sentence for line in text.split("\n") for sentence in _SENTENCE_END.split(line) if sentence]


def _numbers(text: str) -> list[int | None]:
    """None stands for a number that is not whole."""
    return [_value(found) for found in _NUMBER.finditer(text)]


def _value(found: re.Match[str]) -> int | None:
    digits = re.sub(r"[^-\d]", "", found[0].partition(".")[0])
    return None if found["spoiled"] or len(digits) > MAX_DIGITS else int(digits)


def _stated(sentence: str, question: Question) -> set[int | None]:
    """The values that a sentence gives to what was asked, as in "6 × 7 = 42" or "the answer is 42"."""
    subject = re.compile(rf"(?:{question.subject}){_IS}", re.IGNORECASE)
    return {*_values_after(subject, sentence), *_values_after(_ANSWER_IS, sentence)}


def _closing_values(sentence: str, question: Question) -> set[int | None]:
    """A last sentence need not repeat the question: "The product is 42", or the number alone."""
    alone = _NUMBER.fullmatch(sentence.rstrip(".!"))
    if alone:
        return {_value(alone)}
    return set(_values_after(re.compile(rf"\b(?:{question.noun}|result){_IS}", re.IGNORECASE), sentence))


def _values_after(lead: re.Pattern[str], sentence: str) -> Iterator[int | None]:
    """After each lead, the number that it ends in: 42 for "6 × 7 = 35 + 7 = 42"."""
    end = 0
    while found := lead.search(sentence, end):
        end = found.end()
        while working := _SUM.match(sentence, end):
            end = working.end()
        number = _NUMBER.match(sentence, end)
        if number and not _MORE_TO_DO.match(sentence, number.end()):
            yield _value(number)


def _standing_alone(sentences: list[str], stated: Collection[int], question: Question) -> list[int]:
    """The statements that are whole sentences, and so no step of some longer working."""
    opening = re.compile(
        rf"(?:{_CONCLUDING.pattern},? )?(?:the )?(?:(?:final )?answer|{question.subject})", re.IGNORECASE
    )
    return [place for place in stated if opening.match(sentences[place])]


def _is_doubted(sentences: list[str], place: int, question: Question) -> bool:
    """Whether the answer's sentence hedges it or offers another, or a later sentence takes it back."""
    sentence = sentences[place]
    if _DOUBT.search(sentence) or any(map(_RETRACTION.match, sentences[place + 1 :])):
        return True
    after_working = sentence.rpartition("=")[2]
    return len({number for number in _numbers(after_working) if number not in question.numbers}) > 1
