"""A question's choices, and which of them its answer names."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, get_args

from ogive.core.errors import UsageError
from ogive.core.text import clip
from ogive.families.questions.options import AnswerForm
from ogive.families.questions.records import cell_text, is_blank

_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
_LETTERED = re.compile(r"\(?([A-Za-z])[.):]\s+(.+)", re.DOTALL)


@dataclass(frozen=True)
class Choices:
    texts: tuple[str, ...]
    labels: tuple[str, ...] = ()  # The file's own, if it gives any. A prompt always uses letters.


@dataclass(frozen=True)
class Answered:
    place: str
    choices: Choices
    answer: str


def read_choices(value: Any) -> Choices:
    """From a list, a mapping of labels to texts, or either written as text. Raises ValueError."""
    if isinstance(value, str):
        value = _parsed(value)
    labels: Sequence[Any] = ()
    if isinstance(value, Mapping) and isinstance(value.get("text"), list):
        value, labels = value["text"], value.get("label") or ()
    elif isinstance(value, Mapping):
        filled = {label: text for label, text in value.items() if text is not None}
        value, labels = list(filled.values()), list(filled)
    if not isinstance(value, list | tuple) or not 2 <= len(value) <= len(ascii_uppercase):
        raise ValueError('the choices are not a list of 2 to 26. Write them as ["red", "green"]')
    texts = [(cell_text(each) or "").strip() for each in value]
    if not all(texts) or any(map(is_blank, value)) or len(labels) not in (0, len(texts)):
        raise ValueError("a choice is empty, or is not text. Fill it in")
    return Choices(_without_letters(texts), tuple(str(label) for label in labels))


def right_choices(answered: Sequence[Answered], form: AnswerForm | None) -> list[int]:
    """The index that each answer names. The whole file decides how they are meant, or else the user must."""
    forms: Sequence[AnswerForm] = [form] if form else get_args(AnswerForm)
    readings = {each: [_index(one, each) for one in answered] for each in forms}
    whole = {each: indexes for each, indexes in readings.items() if None not in indexes}
    if "letter" in whole and all(one.choices.labels for one in answered):
        whole = {"letter": whole["letter"]}  # The file says what its labels are.
    if len(set(map(tuple, whole.values()))) > 1:
        raise UsageError(
            f"the answers fit {' and '.join(f'answer-form={each}' for each in whole)}, which name different "
            "choices. Add the right one as an option: index0 counts the choices from 0, and index1 from 1."
        )
    if whole:
        return [index for index in next(iter(whole.values())) if index is not None]
    # Letters and texts may be mixed, as long as no answer could be either.
    best = max(forms, key=lambda each: sum(index is not None for index in readings[each]))
    tried: Sequence[AnswerForm] = [best] if form or best.startswith("index") else ["letter", "text"]
    return [_only_index(one, tried) for one in answered]


def _only_index(one: Answered, forms: Sequence[AnswerForm]) -> int:
    indexes = [index for form in forms if (index := _index(one, form)) is not None]
    if len(set(indexes)) != 1:
        raise UsageError(
            f"{one.place}: the answer {clip(one.answer, 40)!r} does not name one of its "
            f"{len(one.choices.texts)} choices by {' or '.join(forms)}. Fix it, or set answer-form."
        )
    return indexes[0]


def _index(one: Answered, form: AnswerForm) -> int | None:
    answer, texts = one.answer, one.choices.texts
    if form == "letter":
        letter = _LETTER.fullmatch(answer)
        labels = [label.upper() for label in one.choices.labels or ascii_uppercase[: len(texts)]]
        label = (letter[1] if letter else answer).upper()
        return labels.index(label) if label in labels else None
    if form == "text":
        lettered = [f"{letter} {text}" for letter, text in zip(ascii_uppercase, texts, strict=False)]
        folded = [text.casefold() for text in texts]
        with_letter = _LETTERED.sub(r"\1 \2", answer)
        for wanted, among in ((answer, texts), (answer.casefold(), folded), (with_letter, lettered)):
            if wanted in among:
                return among.index(wanted)
        return None
    number = re.fullmatch(r"([0-9]{1,2})(?:\.0)?", answer)
    index = int(number[1]) - (form == "index1") if number else -1
    return index if 0 <= index < len(texts) else None


def _parsed(text: str) -> Any:
    """JSON, or a list as Python prints it."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return ast.literal_eval(text)
    return None


def _without_letters(texts: Sequence[str]) -> tuple[str, ...]:
    """Choices that come lettered, as in "A) red", would be lettered twice."""
    found = [match for text in texts if (match := _LETTERED.fullmatch(text))]
    if "".join(match[1] for match in found).upper() == ascii_uppercase[: len(texts)]:
        return tuple(match[2] for match in found)
    return tuple(texts)
