"""Reads a whole number from plain sentences, for prompts that ask for no format."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from ogive.families.answers.decoration import undecorated
from ogive.families.answers.integer import MAX_DIGITS, integer_in_line, read_integer
from ogive.families.answers.labels import is_labelled, plain_last_line
from ogive.families.answers.reasoning import visible_text

# Digits in groups of three are one number. Letters, a point or a power beside them make them no whole number.
_NUMBER = re.compile(
    r"(?<![\w.^])(?:(?<![\d)] )(?<![\d)])-)?"
    r"(?>\d{1,3}(?P<comma>[, '_])\d{3}(?>(?:(?P=comma)\d{3})*)(?!\d)|\d++)(?>(?:\.0++(?!\d))?)"
    r"(?P<not_whole>\.\d++|,\d++|[a-z%^]| ?× ?10\^| (?:hundred|thousand|[mb]illion|trillion|percent)\b)?",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.) ")
_LIST_MARK = re.compile(r"^(?:step )?\d{1,2}[.):] (?=\S)", re.IGNORECASE | re.MULTILINE)
# A statement goes on past a line break after "is" or before "=".
_BROKEN_STATEMENT = re.compile(r"(?:(?<=\bis)|(?<=\bequals)|(?<==)):?\n++(?=-?\d)|(?<!\n)\n++(?==)")
_IS = (
    r" ?(?:(?:is |will be |would be )?(?:equals?|equivalent)(?: to)?|is|=|gives(?: us)?|makes|comes to"
    r"|results in|:)(?: exactly)?:? ?"
)
_ANSWER_IS = re.compile(rf"\banswer{_IS}", re.IGNORECASE)
_SUM = re.compile(r"[-+×x/() ,.\d^]*+=\s?")
_ENDS_IN_A_SUM = re.compile(r"\+ ?\d++ ?= ?\d++\.?$")
_UNFINISHED_SUM = re.compile(r" ?\d++ ?[-+×/] ?\(?\d")
_REMARK = re.compile(r"\([a-z][^()]*+\)", re.IGNORECASE)
_MORE_TO_DO = re.compile(r" ?(?:[-+×/] ?\(?\d|x \d|(?:times|plus|minus) \d|\.\.\.)", re.IGNORECASE)
_CONCLUDING = re.compile(r"\W*+(?:so|thus|therefore|hence|in conclusion)\b", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:or|not|no|never|cannot|if(?! you| we)|whether|maybe|perhaps|possibly|probably|might|may|could"
    r"|either|between|about|around|approximately|roughly|nearly|than|least|most|wrong|incorrect)\b"
    r"|n't|[≈~?≠<]|(?<![-=])>",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"\W*+(?:or|no(?=[,.!])|wait|actually|alternatively|maybe|perhaps|sorry|oops|scratch|correction|i mean)\b"
    r"|.*\b(?:(?:is|was|'s) (?:wrong|incorrect|not (?:right|correct))"
    r"|(?:could|might|may)(?: also)? be \d++)\b",
    re.IGNORECASE,
)


# Control characters, which no undecorated text has.
FIRST_TERM, SECOND_TERM = "\x01", "\x02"


class QuestionTerms(NamedTuple):
    """What sets an answer apart from the other numbers in a reply.

    Compiling a pattern takes far longer than reading a reply, so a case's own words and numbers are in
    none. `mask` overwrites them in a sentence with FIRST_TERM and SECOND_TERM, which the patterns name.
    """

    subject: str  # A pattern for the thing that was asked for, as in "6 × 7". It meets no commas in numbers.
    noun: str  # What a reply may call it, as in "product".
    working: str  # A pattern for a sentence whose numbers are about something else.
    min_answer: int  # A smaller number counts only if it is stated as the answer.
    numbers: Collection[int] = ()  # Those that the question gave.
    mask: Callable[[str], str] = str  # It keeps the sentence's length.

    def could_be(self, number: int | None) -> bool:
        return number is None or (abs(number) >= self.min_answer and number not in self.numbers)


def read_plain_integer(reply: str, question: QuestionTerms) -> int | None:
    """The one whole number that a reply gives as its answer, with a label or in a sentence."""
    plain = plain_last_line(reply)
    if plain:
        return integer_in_line(plain)
    if is_labelled(reply):
        return read_integer(reply)
    sentences = _sentences(reply)
    numbers = [set(filter(question.could_be, _numbers(each))) for each in sentences]
    stated = [_stated(each, question) for each in sentences]
    places = [place for place in range(len(sentences)) if numbers[place] or stated[place]]
    if not places:
        return _bare_number(sentences)
    last, before_last = places[-1], max(places[-1] - 1, 0)
    standing_alone = [place for place in places if stated[place] and _opens_with(sentences[place], question)]
    # In the middle of the working, "it is 252" is about some part of it.
    for place in {places[0], before_last, last}:
        brief = _stated_briefly(sentences[place], question)
        stated[place] |= brief
        if brief:
            standing_alone.append(place)
    candidates = set().union(*stated)

    place = last
    if stated[last] and _CONCLUDING.match(sentences[last]):
        # A conclusion replaces the working, though not another conclusion beside it.
        candidates = set(stated[last])
        if _CONCLUDING.match(sentences[before_last]):
            candidates |= stated[before_last]
    elif standing_alone and not stated[last]:
        place = max(standing_alone)
        for later in range(place + 1, last + 1):
            if not re.search(question.working, question.mask(sentences[later]), re.IGNORECASE):
                candidates |= numbers[later]
    elif not candidates and _adds_up_earlier_results(sentences, last):
        candidates = {_numbers(sentences[last])[-1]}
    elif not stated[last]:
        candidates = candidates.union(*numbers)
    if len(candidates) != 1 or _is_doubted(sentences, place, question):
        return None
    return candidates.pop()


def _sentences(reply: str) -> list[str]:
    text = undecorated(visible_text(reply).replace(" * ", " × "))
    if len(_LIST_MARK.findall(text)) > 1:
        text = _LIST_MARK.sub("", text)
    text = _NUMBER.sub(_ungrouped, _BROKEN_STATEMENT.sub(" ", text))
    return [sentence for line in text.split("\n") for sentence in _SENTENCE_END.split(line) if sentence]


def _bare_number(sentences: list[str]) -> int | None:
    """A reply that is one number, or "It is" one, gives that number however unlikely it is."""
    found = _NUMBER.fullmatch(re.sub(r"(?i)^it is |[.!]$", "", " ".join(sentences)))
    return _value(found) if found else None


def _adds_up_earlier_results(sentences: list[str], place: int) -> bool:
    """Whether a sentence is the last step of a long multiplication, as in "1440 + 252 = 1692"."""
    if not _ENDS_IN_A_SUM.search(sentences[place]):
        return False
    earlier = {number for sentence in sentences[:place] for number in _numbers(sentence)}
    return earlier.issuperset(_numbers(sentences[place])[:-1])


def _ungrouped(number: re.Match[str]) -> str:
    if number["comma"] and not number["not_whole"]:
        return number[0].replace(number["comma"], "")
    return number[0]


def _numbers(text: str) -> list[int | None]:
    """The numbers in a text, with None for each that is not whole."""
    return [_value(found) for found in _NUMBER.finditer(text)]


def _value(found: re.Match[str]) -> int | None:
    digits = found[0]
    if not digits.isdecimal():
        digits = re.sub(r"[^-\d]", "", digits.partition(".")[0])
    if found["not_whole"] or len(digits) > MAX_DIGITS:
        return None
    return int(digits)


def _stated(sentence: str, question: QuestionTerms) -> set[int | None]:
    """The values that a sentence gives to what was asked, as in "6 × 7 = 42" or "the answer is 42"."""
    if not _DIGIT.search(sentence):
        return set()
    values = set(_values_after(_lead(question.subject), sentence, question.mask(sentence)))
    for lead in (_lead(f"^the {question.noun}"), _ANSWER_IS):
        values.update(_values_after(lead, sentence, sentence))
    return values


@lru_cache(maxsize=64)
def _lead(subject: str) -> re.Pattern[str]:
    """A pattern for the subject, and the words that give it a value."""
    return re.compile(f"(?:{subject}){_IS}", re.IGNORECASE)


def _stated_briefly(sentence: str, question: QuestionTerms) -> set[int | None]:
    """The same without repeating the question: "The product is 42", "It is 42", or the number alone."""
    alone = _NUMBER.fullmatch(sentence.rstrip(".!"))
    if alone:
        return set(filter(question.could_be, [_value(alone)]))
    nouns = rf"\b(?:{question.noun}|result|total|adding (?:these|them)(?: up| together)?)"
    return set(_values_after(_lead(rf"{nouns}|^(?:\w+,? )?it"), sentence, sentence))


def _values_after(lead: re.Pattern[str], sentence: str, masked: str) -> Iterator[int | None]:
    """After each lead in the masked sentence, the number that it ends in: 42 for "6 × 7 = 35 + 7 = 42"."""
    end = 0
    while found := lead.search(masked, end):
        end = found.end()
        while working := _SUM.match(sentence, end):
            end = working.end()
        number = _NUMBER.match(sentence, end)
        if number and not _MORE_TO_DO.match(sentence, number.end()):
            yield _value(number)


def _opens_with(sentence: str, question: QuestionTerms) -> bool:
    """Whether the sentence is about what was asked from its start, and so no step of some longer working."""
    opening = rf"(?:{_CONCLUDING.pattern},? )?(?:the )?(?:answer|{question.noun} is|{question.subject})"
    return bool(re.match(opening, question.mask(sentence), re.IGNORECASE))


def _is_doubted(sentences: list[str], place: int, question: QuestionTerms) -> bool:
    """Whether the answer's sentence hedges it or offers another, or a later sentence takes it back."""
    sentence = sentences[place]
    if _DOUBT.search(sentence) or any(map(_RETRACTION.match, sentences[place + 1 :])):
        return True
    after_working = _REMARK.sub("", sentence).rpartition("=")[2]
    if "=" in sentence and _UNFINISHED_SUM.match(after_working):
        return True
    return len(set(filter(question.could_be, _numbers(after_working)))) > 1
