"""A question with its reference answer, and the case and prompt that it becomes."""

import re
from dataclasses import dataclass

from ogive.core.cases import Brief, Case
from ogive.core.moves import Json, Tool
from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.strata import AnswerType, Tier

LIMIT_FACTOR = 4  # The hard limit on tool calls, as a multiple of the budget.

_OPEN_BOOK = (
    "Answer a question about a network inventory kept in NetBox, using the read-only tools. Aim for at most "
    "{budget} tool calls: any more are recorded, and going past {limit} ends the attempt with no answer. "
    "A reply with no tool call is your final one."
)
_CLOSED_BOOK = (
    "Answer a question about a network inventory kept in NetBox. You cannot look anything up, so give your "
    "best guess."
)
QUESTION_LABEL = "\n\nQuestion: "
_HOW_TO_NAME = (
    "Name each object as NetBox does (a circuit by its cid, a cable by its label), with commas between."
)
_WRONG_NAME_CANCELS = "A wrong name cancels a right one."
_WRONG_NAME_FAILS = "An answer with a wrong name earns nothing."
_FORMS = {
    AnswerType.COUNT: "End with a line of the form ANSWER: <number>",
    AnswerType.LIST: (
        f"{_HOW_TO_NAME} {_WRONG_NAME_CANCELS} If nothing matches, write none for the names. "
        "End with a line of the form ANSWER: <names>"
    ),
    AnswerType.VALUE: "Give the value as NetBox shows it. End with a line of the form ANSWER: <value>",
    AnswerType.BOOLEAN: "End with a line of the form ANSWER: <yes or no>",
    AnswerType.EXPLANATION: (
        f"Explain briefly. {_HOW_TO_NAME} {_WRONG_NAME_CANCELS} "
        "End with a line of the form ANSWER: <defect>: <names of all the objects at fault>"
    ),
}


@dataclass(frozen=True)
class Question:
    """A question and its reference answer. A user's question is stored by a hash of these fields."""

    name: str
    template: str
    tier: Tier
    domain: str
    type: AnswerType
    text: str
    answer: Answer
    reference: str  # The answer in words, for a judge and for entity coverage.
    entities: tuple[str, ...]
    island: str = ""
    tenant: str = ""
    query: Json | None = None  # How the answer to a user's question was found.

    def case(self, world: Json, tools: tuple[Tool, ...]) -> Case:
        """With no tools, it is asked closed-book."""
        budget = self.tier.budget
        rules = opening(budget) if tools else _CLOSED_BOOK
        form = _FORMS[AnswerType.LIST if self.type is AnswerType.ABSENCE else self.type]
        if self.answer.unfiltered is None:
            form = form.replace(_WRONG_NAME_CANCELS, _WRONG_NAME_FAILS)
        key = {
            "answer": self.answer.value,
            "defect": self.answer.defect,
            "unfiltered": self.answer.unfiltered,
            "reference": self.reference,
            "entities": list(self.entities),
            "budget": budget,
            "query": self.query,
        }
        tags = {
            "question": self.name,
            "template": self.template,
            "tier": self.tier.label,
            "domain": self.domain,
            "answer_type": self.type.value,
            "island": self.island or None,
            "tenant": self.tenant or None,
        }
        brief = Brief(f"{rules}{QUESTION_LABEL}{self.text}\n\n{form}", tools)
        return Case(brief, world, key, tags)


def opening(budget: int) -> str:
    return _OPEN_BOOK.format(budget=budget, limit=budget * LIMIT_FACTOR)


def read_prompt(prompt: str) -> tuple[str, AnswerType]:
    """The question in a prompt, and the type of answer that it asks for. An absence reads as a list."""
    question, _, form = prompt.partition(QUESTION_LABEL)[2].rpartition("\n\n")
    form = form.replace(_WRONG_NAME_FAILS, _WRONG_NAME_CANCELS)
    return question, next(kind for kind, wording in _FORMS.items() if wording == form)


def offered_defects(question: str) -> list[str]:
    return re.findall(r"^- ([\w-]+): ", question, re.MULTILINE)


def format_answer(answer: Answer) -> str:
    """An answer in the form that the prompt asks for."""
    value = answer.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, list):
        return str(value)
    names = ", ".join(value) or "none"
    return f"{answer.defect}: {names}" if answer.defect else names


def answer_line(answer: Answer) -> str:
    return f"ANSWER: {format_answer(answer)}"


def entities_of(answer: Answer) -> tuple[str, ...]:
    """The names in an answer. A bare number is not one, since it turns up in a reply by chance."""
    names = answer.value if isinstance(answer.value, list) else [answer.value]
    return tuple(name for name in names if isinstance(name, str) and not is_number(name))


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[\d,]*(?:\.\d+)?%?", text.strip()))


def mentions(text: str, entity: str) -> bool:
    """Whether some text holds a name whole, so that sw10 is no mention of sw1."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(entity.casefold())}(?![^\W_])", text.casefold()))
