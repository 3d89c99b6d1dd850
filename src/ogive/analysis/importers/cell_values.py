"""What one cell means: a number as people write it, a verdict in words, or nothing."""

import math
import re
import unicodedata
from typing import Literal, TypeAlias

from ogive.core.text import spreadsheet_safe
from ogive.core.transcripts import Outcome

Value: TypeAlias = str | float | bool | None
DecimalMark: TypeAlias = Literal[".", ","]

UNSCORED = frozenset(outcome.value for outcome in Outcome if not outcome.scored)
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "–", "—", *UNSCORED}
_PASSES = "true t yes y pass passed correct right success solved ok ✓ ✔ ✅ wahr vrai verdadero ja oui"
_FAILURES = "false f no n fail failed incorrect failure unsolved ✗ ✘ ❌ falsch faux falso nein non"
_WORDS = {
    **dict.fromkeys(_MISSING, math.nan),
    **{outcome.value: 0.0 for outcome in Outcome if outcome.scored},
    **dict.fromkeys(_FAILURES.split(), 0.0),
    **dict.fromkeys(_PASSES.split(), 1.0),
}
_MAX_NUMBER = 1e100  # Squares of anything smaller cannot overflow.

_INVISIBLE = re.compile(r"\u200b|\x1b\[[\d;]*m")  # Spaces of no width, and a terminal's colours.
_CURRENCIES = "$€£"
_UNITS = re.compile(rf"[{_CURRENCIES}%]|^'")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FORMS: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(r"[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?"),
}
# As a program writes a number, and with no point that could separate thousands.
_PLAIN = re.compile(
    r"-?(?![1-9][0-9]{0,2}\.[0-9]{3}(?![0-9]))[0-9]{1,20}+(?:\.[0-9]{1,30}+)?(?:e-[0-9]{1,2})?"
)
_NOT_IN_A_KEY = re.compile(r"[\W_]+")
_THOUSANDS_MARKS = {".": ",", ",": "."}
_MAX_NUMBER_CHARS = 64


def key(name: str) -> str:
    """A name without its letter case, spacing and punctuation, for matching."""
    return _NOT_IN_A_KEY.sub("_", _normalized(name)).strip("_")


def label(value: Value) -> str:
    """A cell as the name of a player, an item or a group."""
    if isinstance(value, str):
        if value.isascii() and value.isprintable() and " " not in value and "'" not in value:
            return value  # As most are, and nothing below would change it.
        text = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", value).split()))
        return text[1:] if spreadsheet_safe(text[1:]) == text else text
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return ""
    return str(value).removesuffix(".0")


def group_key(name: str) -> str:
    """A key that is equal for two spellings of one group, such as Easy and easy, or 2 and 2,0."""
    return re.sub(r"(?<=\d),(?=\d)", ".", _normalized(name)).removesuffix(".0")


def word_key(word: str) -> str:
    """A key that is equal for two spellings of a verdict. Signs count, since A+ is not A-."""
    return _normalized(word).removesuffix(".")


def is_missing(value: Value) -> bool:
    return value is None or (isinstance(value, str) and _normalized(value) in _MISSING)


def is_percentage(value: Value) -> bool:
    return isinstance(value, str) and "%" in _normalized(value)


def is_money(value: Value) -> bool:
    return isinstance(value, str) and any(sign in value for sign in _CURRENCIES)


def is_number(value: Value) -> bool:
    return number(value, ".") is not None or number(value, ",") is not None


def is_plain_number(value: Value) -> bool:
    """Whether `float` reads it as `number` does, unless the user says that the decimal mark is a comma."""
    if isinstance(value, str):
        return _PLAIN.fullmatch(value) is not None
    return value is not None and abs(value) <= _MAX_NUMBER


def decimal_mark(value: Value) -> DecimalMark | None:
    """The decimal mark that this cell proves, if it can be read in only one way."""
    if not isinstance(value, str):
        return None
    marks = [mark for mark in _FORMS if number(value, mark) is not None]
    return marks[0] if len(marks) == 1 else None


def is_ambiguous(value: Value) -> bool:
    """Whether its one mark could separate either thousands or decimals, as in 1,234."""
    return isinstance(value, str) and bool(_AMBIGUOUS.fullmatch(_digits(value)))


def number(value: Value, mark: DecimalMark) -> float | None:
    """The cell's number, NaN if it is missing, or None if it cannot be read."""
    if value is None:
        return math.nan
    if not isinstance(value, str):
        return None if abs(value) > _MAX_NUMBER else float(value)
    word = _normalized(value)
    if word in _WORDS:
        return _WORDS[word]
    digits = _digits(value)
    if len(digits) > _MAX_NUMBER_CHARS or not _FORMS[mark].fullmatch(digits):
        return None
    read = float(digits.replace(_THOUSANDS_MARKS[mark], "").replace(",", "."))
    if abs(read) > _MAX_NUMBER:
        return None
    return percent(read) if is_percentage(value) else read


def percent(amount: float) -> float:
    """A percentage as a share, rounded so that 33.3% is the very same number as 0.333."""
    return float(f"{amount / 100:.15g}")


def _normalized(text: str) -> str:
    if text.isascii() and "\x1b" not in text:
        return text.strip().lower()
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("\ufe0f", "").strip().casefold()


def _digits(text: str) -> str:
    return _SPACED_THOUSANDS.sub("", _UNITS.sub("", _normalized(text)).replace("−", "-").strip())
