"""The actions, and the tool calls that stand for them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ogive.core.moves import Json, Move, Tool, ToolCall

ASSIGN, ASSIGN_MANY, CHECK, GIVE_UP = "Assign", "AssignMany", "Check", "GiveUp"

_NOTHING = {"type": "object", "properties": {}}
_PAIR = {
    "type": "object",
    "properties": {"entity": {"type": "string"}, "property": {"type": "string"}},
    "required": ["entity", "property"],
}
_PAIRS = {
    "type": "object",
    "properties": {"assignments": {"type": "string", "description": "As in: A red, B blue, C red"}},
    "required": ["assignments"],
}
TOOLS = (
    Tool(ASSIGN, "Sets the property of one entity.", _PAIR),
    Tool(ASSIGN_MANY, "Sets the properties of any number of entities, as one action.", _PAIRS),
    Tool(CHECK, "Lists the violated constraints.", _NOTHING),
    Tool(GIVE_UP, "Ends the session.", _NOTHING),
)

VERBS = {verb.lower(): verb for verb in (ASSIGN, CHECK, GIVE_UP)}
MANY_VERB = re.compile(r"\bassign[ _-]?many\b(?:\W*assignments\b)?", re.IGNORECASE)
_FILLERS = {"action", "actions", "answer", "entity", "property", "to", "and", "then"}


@dataclass(frozen=True)
class Action:
    """An action as the player gave it, so possibly with an unknown verb, entity or property."""

    verb: str
    entity: str = ""
    property: str = ""
    pairs: tuple[tuple[str, str], ...] = ()  # The entities and properties of an AssignMany.

    def assignments(self) -> tuple[tuple[str, str], ...]:
        if self.verb == ASSIGN:
            return ((self.entity, self.property),)
        return self.pairs

    def call(self) -> ToolCall:
        if self.pairs:
            return ToolCall.of(ASSIGN_MANY, assignments=self._arguments())
        if self.verb == ASSIGN:
            return ToolCall.of(ASSIGN, entity=self.entity, property=self.property)
        return ToolCall.of(self.verb)

    def line(self) -> str:
        return f"{self.verb} {self._arguments()}".strip()

    def to_json(self) -> Json:
        if self.pairs:
            return {"verb": self.verb, "pairs": [list(pair) for pair in self.pairs]}
        return {"verb": self.verb, "entity": self.entity, "property": self.property}

    @classmethod
    def from_json(cls, data: Json) -> "Action":
        if "pairs" in data:
            return cls(data["verb"], pairs=tuple((entity, name) for entity, name in data["pairs"]))
        return cls(**data)

    def _arguments(self) -> str:
        return ", ".join(f"{entity} {name}" for entity, name in self.assignments())


def grouped(actions: Sequence[Action]) -> list[Action]:
    """The actions, with each run of assignments to different entities merged into one AssignMany."""
    result: list[Action] = []
    for action in actions:
        earlier = result[-1].assignments() if result else ()
        later = action.assignments()
        if earlier and later and dict(earlier).keys().isdisjoint(dict(later)):
            result[-1] = Action(ASSIGN_MANY, pairs=earlier + later)
        else:
            result.append(action)
    return result


def move_of(actions: Sequence[Action], *, tools: bool) -> Move:
    if tools:
        return Move(calls=tuple(action.call() for action in actions))
    return Move("\n".join(action.line() for action in actions))


def read_call(call: ToolCall, *, many: bool = True) -> Action:
    """The action in a tool call. `many` is whether AssignMany is one of the actions."""
    verb = VERBS.get(re.sub(r"[\s_-]", "", call.name).lower(), call.name)
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        arguments = {}
    if many and MANY_VERB.fullmatch(verb):
        return Action(ASSIGN_MANY, pairs=_read_pairs(arguments.get("assignments")))
    if verb != ASSIGN:
        return Action(verb)
    strings = {name: value.strip() for name, value in arguments.items() if isinstance(value, str)}
    return Action(verb, strings.get("entity", ""), strings.get("property", ""))


def _read_pairs(given: object) -> tuple[tuple[str, str], ...]:
    """The pairs of an AssignMany call. Models also send a list or an object in place of the string."""
    words = words_of(str(given or ""))
    if len(words) % 2:
        return ()
    return tuple(zip(words[::2], words[1::2], strict=True))


def words_of(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text) if word.lower() not in _FILLERS]
