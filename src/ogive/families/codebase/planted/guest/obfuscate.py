"""Prints, as JSON, the `files` that standard input names, after its `steps` and with names from its `seed`.

Every file loses its comments and its layout. A step is one of:
    ["docstrings", path]                  Remove the file's docstrings.
    ["order", path]                       Shuffle its functions.
    ["variable", path, function, name]    Rename a variable of one function.
    ["name", stem]                        Rename it everywhere, with or without underscores around it.
"""

import ast
import gc
import hashlib
import json
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, groupby
from pathlib import Path
from random import Random

from .source import FunctionNode, functions, is_docstring

# Hardly any word ends in these, so a new name suggests nothing and hides no library's attribute.
_CONSONANTS, _VOWELS, _ENDINGS = "bdfghklmnprstvwz", "aeiou", "jqvz"
_VARIABLE_FIELDS = {ast.Name: "id", ast.arg: "arg", ast.ExceptHandler: "name", ast.Nonlocal: "names"}
_NAME_FIELDS = ("id", "attr", "arg", "name", "asname", "rest", "names", "kwd_attrs")


class Aliases:
    """New names. They do not depend on the order of the code, so a missing line leaves no gap in them."""

    def __init__(self, seed: str, taken: Collection[str]) -> None:
        self._seed, self._taken = seed, set(taken)

    def new(self, *place: str) -> str:
        for attempt in count():
            digest = hashlib.sha256(repr((self._seed, place, attempt)).encode()).digest()
            syllables = range(0, 4 if attempt < 3 else 8, 2)
            word = "".join(_CONSONANTS[digest[at] % 16] + _VOWELS[digest[at + 1] % 5] for at in syllables)
            word += _ENDINGS[digest[-1] % 4]
            if word not in self._taken:
                break
        self._taken.add(word)
        return word


def obfuscated(sources: Mapping[str, bytes], steps: Sequence[Sequence[str]], seed: str) -> dict[str, str]:
    words = {word.lower() for data in sources.values() for word in re.findall(rb"[A-Za-z]+", data)}
    aliases = Aliases(seed, {word.decode() for word in words})
    names: dict[str, str] = {}
    variables: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for kind, *place in sorted(map(tuple, steps)):
        if kind == "name":
            names[place[0]] = _in_case_of(place[0], aliases.new(*place))
        elif kind == "variable":
            variables[place[0], place[1]][place[2]] = aliases.new(*place)
    wanted = set(map(tuple, steps))
    texts = {}
    for path, data in sources.items():
        module = ast.parse(data)
        for function in functions(module):
            if (path, function.name) in variables:
                _rename_variables(function.node, variables[path, function.name])
        for node in ast.walk(module):
            if isinstance(node, ast.Module | ast.ClassDef | FunctionNode) and node.body:
                if ("docstrings", path) in wanted:
                    node.body = [each for each in node.body if not is_docstring(each)] or [ast.Pass()]
                if ("order", path) in wanted and not isinstance(node, FunctionNode):
                    node.body = _shuffled(node.body, Random(f"{seed} {path} {getattr(node, 'name', '')}"))
            _rename(node, names)
        texts[path] = ast.unparse(module) + "\n"
    return texts


def _in_case_of(name: str, alias: str) -> str:
    if name.isupper():
        return alias.upper()
    return alias.capitalize() if name[0].isupper() else alias


def _rename_variables(function: FunctionNode, aliases: Mapping[str, str]) -> None:
    # Defaults, annotations and decorators belong to the scope outside.
    parameters = [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    inside = [node for statement in function.body for node in ast.walk(statement)]
    for node in (*parameters, *inside):
        field = _VARIABLE_FIELDS.get(type(node))
        if field:
            old = getattr(node, field)
            new = (
                [aliases.get(each, each) for each in old] if isinstance(old, list) else aliases.get(old, old)
            )
            setattr(node, field, new)


def _rename(node: ast.AST, aliases: Mapping[str, str]) -> None:
    def renamed(name: object) -> object:
        if not isinstance(name, str) or name.strip("_") not in aliases:
            return name
        return name.replace(name.strip("_"), aliases[name.strip("_")])

    for field in node._fields:
        if field in _NAME_FIELDS:
            old = getattr(node, field)
            setattr(node, field, list(map(renamed, old)) if isinstance(old, list) else renamed(old))


def _shuffled(body: list[ast.stmt], random: Random) -> list[ast.stmt]:
    """Functions move only among their neighbours, and only if defining them does nothing."""
    result: list[ast.stmt] = []
    for _, group in groupby(body, lambda node: isinstance(node, FunctionNode)):
        run = list(group)
        definitions = [node for node in run if isinstance(node, FunctionNode)]
        names = [node.name for node in definitions]
        headings = [part for node in definitions for part in (node.args, node.returns, *node.decorator_list)]
        used = {node.id for part in headings if part for node in ast.walk(part) if isinstance(node, ast.Name)}
        places = [
            index
            for index, node in enumerate(definitions)
            if not node.decorator_list and names.count(node.name) == 1
        ]
        if used.isdisjoint(names):
            for place, other in zip(places, random.sample(places, len(places)), strict=True):
                run[place] = definitions[other]
        result += run
    return result


if __name__ == "__main__":
    gc.disable()  # It would take a third of the time, and free nothing.
    asked = json.load(sys.stdin)
    files = {path: Path(path).read_bytes() for path in asked["files"]}
    print(json.dumps(obfuscated(files, asked["steps"], asked["seed"])))
