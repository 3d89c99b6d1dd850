"""The actions, read from tool calls or from lines of text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ogive.core.moves import Json, Move, Tool, ToolCall
from ogive.families.answers import undecorated, visible_text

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

_VERBS = {verb.lower(): verb for verb in (ASSIGN, CHECK, GIVE_UP)}
_MANY = re.compile(r"\bassign[ _-]?many\b(?:\W*assignments\b)?", re.IGNORECASE)
_OPENS_WITH_MANY = re.compile(rf"\W*+(?:\d++\W*+)?{_MANY.pattern}", re.IGNORECASE)
_FILLERS = {"action", "actions", "answer", "entity", "property", "to", "and", "then"}
# These start notes such as "So B blue", which have the form of an action and are not one.
_NOTE = re.compile(
    r"also|and|assume|because|but|case|entity|forces?|given|hence|if|let|maybe|now|or|since|so|suppose|then"
    r"|therefore|thus|try|with|[a-z]\d+",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^\W*(?:(?:step|action) )?\d+[.):]", re.IGNORECASE)
_COMMENT = re.compile(r"\s(?:#|//).*|\s\([^()]*\)\W*$")
_ENTITY = re.compile(r"[A-Z]\d*")
_NAMES_ASSIGN = re.compile(r"^\W*+(?:\d++\W*+)?assign\b", re.IGNORECASE | re.MULTILINE)
_MISTYPED = re.compile(r"(?!check )[a-z]+(?: [a-z]\d* [a-z]+)?|assign [\w ]+", re.IGNORECASE)
_MAX_LINE_LENGTH = 2000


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
    """The action in a tool call. Here and below, `many` is whether AssignMany is one of the actions."""
    verb = _VERBS.get(re.sub(r"[\s_-]", "", call.name).lower(), call.name)
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        arguments = {}
    if many and _MANY.fullmatch(verb):
        return Action(ASSIGN_MANY, pairs=_read_pairs(arguments.get("assignments")))
    if verb != ASSIGN:
        return Action(verb)
    strings = {name: value.strip() for name, value in arguments.items() if isinstance(value, str)}
    return Action(verb, strings.get("entity", ""), strings.get("property", ""))


def _read_pairs(given: object) -> tuple[tuple[str, str], ...]:
    """The pairs of an AssignMany call. Models also send a list or an object in place of the string."""
    words = _words(str(given or ""))
    if len(words) % 2:
        return ()
    return tuple(zip(words[::2], words[1::2], strict=True))


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text) if word.lower() not in _FILLERS]


def read_lines(reply: str, *, terse: bool, many: bool = True) -> list[Action]:
    """The actions on lines that hold nothing else. A mention in a sentence is never carried out.

    With `terse`, where text is the only way to act, a whole reply such as `chek` is an attempt at one.
    """
    text = visible_text(reply).strip()
    actions = []
    for paragraph in re.split(r"\n\s*\n", text):
        if many:
            found = [action for line in _unwrapped(paragraph) for action in _read_line_with_many(line)]
        else:
            found = [action for line in paragraph.splitlines() for action in _read_line(line)]
        verbs = {action.verb for action in found}
        # A player that recites the actions has not given up.
        if not (verbs == {CHECK, GIVE_UP} and _NAMES_ASSIGN.search(paragraph)):
            actions += found
    if terse and not actions and _MISTYPED.fullmatch(text):
        verb = text.split()[0]
        return [Action(ASSIGN if verb.lower() == "assign" else verb)]
    return actions


def read_typing(text: str, properties: Sequence[str], *, many: bool = True) -> list[Action]:
    """The actions that a person typed. `A red` needs no verb, since two such slips would end play."""
    words = re.findall(r"\w+", text)
    bare = []
    if len(words) > 1 and words[1].lower() in properties:
        bare = _read_words([ASSIGN, *words])
    return bare or read_lines(text, terse=True, many=many)


def _unwrapped(paragraph: str) -> list[str]:
    """The lines, with those that only continue the pairs of an AssignMany joined to it."""
    lines: list[str] = []
    for line in paragraph.splitlines():
        words = re.findall(r"\w+", line)
        only_pairs = words and len(words) % 2 == 0 and all(map(_ENTITY.fullmatch, words[::2]))
        if only_pairs and lines and _OPENS_WITH_MANY.match(lines[-1]):
            lines[-1] += f" {' '.join(words)}"
        else:
            lines.append(line)
    return lines


def _read_line_with_many(line: str) -> list[Action]:
    """The actions on a line, reading AssignMany as Assign and then gathering its pairs."""
    if not _MANY.search(line):
        return _read_line(line)
    actions: list[Action] = []
    for assigning, run in groupby(_read_line(_MANY.sub(ASSIGN, line)), lambda each: each.verb == ASSIGN):
        if assigning:
            actions.append(Action(ASSIGN_MANY, pairs=tuple((each.entity, each.property) for each in run)))
        else:
            actions += run
    # One slip in a long list must get an error, and not be passed over as prose.
    opening = _OPENS_WITH_MANY.match(line)
    if not actions and opening and re.match(r"\W*[A-Z]\d*\b", line[opening.end() :]):
        return [Action(ASSIGN_MANY)]
    return actions


def _read_line(line: str) -> list[Action]:
    if (
        len(line) > _MAX_LINE_LENGTH
        or line.lstrip().startswith("#")
        or line.rstrip(" *_").endswith((":", "?"))
    ):
        return []  # Prose, a heading or a question.
    line = undecorated(_LIST_MARK.sub("", line)).strip()
    line = re.sub(r"\bgive[\s_-]up\b", GIVE_UP, line, flags=re.IGNORECASE)
    for text in (_COMMENT.sub("", line), line):
        actions = _read_words(_words(text))
        if actions:
            return actions
    return _read_invalid_action(line)


def _read_words(words: list[str]) -> list[Action]:
    """The actions, or none unless every word belongs to one. After an Assign, more pairs need no verb."""
    actions: list[Action] = []
    place = 0
    while place < len(words):
        verb = _VERBS.get(words[place].lower())
        if verb:
            place += 1
        if verb in (CHECK, GIVE_UP):
            actions.append(Action(verb))
            continue
        follows_assign = bool(actions) and actions[-1].verb == ASSIGN
        pair = _read_pair(words[place : place + 2])
        if not pair or not (verb or follows_assign):
            return []
        actions.append(Action(ASSIGN, pair[0], pair[1]))
        place += 2
    return actions


def _read_pair(words: list[str]) -> list[str]:
    """An entity and a property, which may have come the other way round, as in `Assign red to A`."""
    if len(words) < 2:
        return []
    if _ENTITY.fullmatch(words[0].upper()):
        return words
    if _ENTITY.fullmatch(words[1]):
        return words[::-1]
    return []


def _read_invalid_action(line: str) -> list[Action]:
    """The action on a line that has the form of one, with a verb or arguments that do not exist."""
    found = re.fullmatch(r"(?i:assign) (\w+)(?: (\w+))?", line)
    if found:
        return [Action(ASSIGN, found[1], found[2] or "")]
    found = re.fullmatch(r"([A-Za-z]\w+)(?:\([\w, ]*\)| [A-Z]\d* [a-z]+)", line)
    if found and found[1].lower() not in _VERBS and not _NOTE.fullmatch(found[1]):
        return [Action(found[1])]
    return []
