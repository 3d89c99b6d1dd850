"""One question, and the case that it becomes."""

from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from ogive.core.cases import Brief, Case, Draw, Item
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json

_INSTRUCTION = "End your reply with ANSWER: followed by {}."
# A pattern or a function has its own idea of an answer's form, so its prompt gets no instruction.
_WANTED = {
    "choice": "the letter of your choice",
    "number": "the number",
    "exact": "your answer",
    "regex": "your answer",
}


@dataclass(frozen=True)
class Question:
    id: str
    place: str  # Where it is in its file.
    text: str
    grader: str  # exact, number, choice, regex or function.
    # Any of them is right. They are letters for a choice, and for a function the one value in the file.
    answers: tuple[Any, ...]
    choices: tuple[str, ...] = ()
    level: float = 0
    tags: Json = field(default_factory=dict)

    @cached_property
    def item(self) -> Item:
        digest = fingerprint([self.id, self.text, self.choices, self.answers, float(self.level)])
        return Item(self.id, self.level, int(digest, 16) >> 1, {"item": self.id, **self.tags})

    def case(self, instruction: bool) -> Case:
        parts = [self.text]
        if self.choices:
            lettered = zip(ascii_uppercase, self.choices, strict=False)
            parts.append("\n".join(f"{letter}) {text}" for letter, text in lettered))
        if instruction and self.grader in _WANTED:
            parts.append(_INSTRUCTION.format(_WANTED[self.grader]))
        key = {
            "grader": self.grader,
            "answers": list(self.answers),
            "choices": list(self.choices),
            "question": self.text,
            "digest": f"{self.item.index:016x}",
        }
        # Equal prompts count as one item, unless their answers differ.
        world = {"answers": fingerprint(self.answers)}
        return _QuestionCase(Brief("\n\n".join(parts)), world, key, self.item.tags)


class _QuestionCase(Case):
    def identify(self, draw: Draw) -> str:
        """No seed has a part in a question, so any two studies pair on it."""
        return str(self.key["digest"])
