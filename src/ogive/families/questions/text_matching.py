"""Whether an answer in words is the key, or only comes close."""

import re
import unicodedata

_QUOTED = re.compile(r"""(["'])(.*)\1""", re.DOTALL)
_ARTICLE = re.compile(r"^(?:[Tt]he|an?) (?=[^\W\d_]{2})")
_BETWEEN_INITIALS = re.compile(r"(?<=\b[A-Za-z]\.) (?=[A-Za-z]\.)")
_LIST_OF_NUMBERS = re.compile(r"[(\[][-\d.,/ ]+[)\]]")
_TRUTH_VALUES = {"true": "yes", "false": "no"}  # A key is often a boolean where the question asks yes or no.
_LATEX_FRACTION = re.compile(r"\\frac\{(\d+)\}\{(\d+)\}")


def same_text(given: str, answer: str, match_case: bool) -> bool:
    given = given.strip()
    readings = [given]
    if quoted := _QUOTED.fullmatch(given.removesuffix(".")):
        readings.append(quoted[2])
    return _normalized(answer, match_case) in [_normalized(each, match_case) for each in readings]


def contains_words(given: str, answer: str) -> bool:
    """Whether the key's words stand in it, whatever their accents and punctuation."""
    wanted = _plain_words(_ARTICLE.sub("", answer))
    if not re.search(r"[^\W\d]{3}", wanted):
        return False  # In a number, a symbol or a formula, the marks are the answer.
    return f" {wanted} " in f" {_plain_words(given)} "


def _normalized(text: str, match_case: bool) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    text = _BETWEEN_INITIALS.sub("", re.sub(r"\\[dt]frac\b", r"\\frac", text))
    text = re.sub(r"(?<=[^.\s])\.$|(?<=[^\W\d_]{2})!$", "", text)
    if _LIST_OF_NUMBERS.fullmatch(text):
        return text.replace(", ", ",")
    if fraction := _LATEX_FRACTION.fullmatch(text):
        return f"{fraction[1]}/{fraction[2]}"
    if not match_case:
        text = _TRUTH_VALUES.get(text.casefold(), text.casefold())
    return _ARTICLE.sub("", text)


def _plain_words(text: str) -> str:
    letters = re.sub(r"[\u0300-\u036f.]", "", unicodedata.normalize("NFD", text.casefold()))
    return " ".join(re.findall(r"\w+", letters))
