"""Finds a key that a player could copy, with no work, from what it is shown.

A key may rightly be among the words shown, as one choice of several. It has leaked when one rule, such as
"the third word" or "what follows `secret`", finds it in case after case.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ogive.core.moves import Json, Tool, ToolCall

_PLAINEST = {"string": "a", "integer": 1, "number": 1, "boolean": False, "array": [], "null": None}

Place = tuple[str, str, str, object]  # A part of the key, a text, and a rule with its argument.


def blind_calls(tool: Tool) -> list[ToolCall]:
    """A call with the plainest arguments of the right types, and one whose arguments are broken."""
    arguments = _plainest(tool.parameters, tool.parameters.get("$defs", {}))
    return [ToolCall.of(tool.name, **arguments), ToolCall("", tool.name, "{")]


def key_parts(key: object) -> dict[str, list[str]]:
    """The words of each part, by a name for a message."""
    if isinstance(key, Mapping):
        return {f"The key's {name!r}": list(_words_in(value)) for name, value in key.items()}
    return {"The key": list(_words_in(key))}


def places_of(parts: Mapping[str, list[str]], shown: Mapping[str, str]) -> set[Place]:
    """Each rule that would find a part of the key in one of the named texts."""
    places: set[Place] = set()
    for source, text in shown.items():
        words = _words(text)
        for part, wanted in parts.items():
            places |= {(part, source, *rule) for rule in _rules(wanted, words)}
    return places


def _rules(wanted: Sequence[str], words: Sequence[str]) -> Iterator[tuple[str, object]]:
    for start, word in enumerate(words):
        if wanted and word == wanted[0] and words[start : start + len(wanted)] == wanted:
            yield "from the start", start
            yield "from the end", len(words) - start - len(wanted)
            if start and words.index(words[start - 1]) == start - 1:
                yield "after", words[start - 1]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _words_in(value: object) -> Iterator[str]:
    yield from _words(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _plainest(schema: Json, definitions: Json) -> Any:
    if "$ref" in schema:
        return _plainest(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    for choices in ("anyOf", "oneOf"):
        if choices in schema:
            simplest = min(schema[choices], key=lambda choice: "$ref" in choice)  # A type may hold itself.
            return _plainest(simplest, definitions)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {
            name: _plainest(schema["properties"][name], definitions) for name in schema.get("required", ())
        }
    return schema.get("const", schema.get("minimum", _PLAINEST.get(schema.get("type", "string"))))
