"""Reads actions from lines of text. Throughout, `many` is whether AssignMany is one of them."""

import re
from collections.abc import Sequence
from itertools import groupby

from ogive.families.answers import undecorated, visible_text
from ogive.families.constraints.actions import (
    ASSIGN,
    ASSIGN_MANY,
    CHECK,
    GIVE_UP,
    MANY_VERB,
    VERBS,
    Action,
    words_of,
)

_OPENS_WITH_MANY = re.compile(rf"\W*+(?:\d++\W*+)?{MANY_VERB.pattern}", re.IGNORECASE)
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
    if not MANY_VERB.search(line):
        return _read_line(line)
    actions: list[Action] = []
    for assigning, run in groupby(_read_line(MANY_VERB.sub(ASSIGN, line)), lambda each: each.verb == ASSIGN):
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
        actions = _read_words(words_of(text))
        if actions:
            return actions
    return _read_invalid_action(line)


def _read_words(words: list[str]) -> list[Action]:
    """The actions, or none unless every word belongs to one. After an Assign, more pairs need no verb."""
    actions: list[Action] = []
    place = 0
    while place < len(words):
        verb = VERBS.get(words[place].lower())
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
    if found and found[1].lower() not in VERBS and not _NOTE.fullmatch(found[1]):
        return [Action(found[1])]
    return []
