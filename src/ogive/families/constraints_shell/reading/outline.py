"""Python, C and shell as one kind of outline: statements in blocks, with no comments or strings.

A statement's text is its tokens with a space between each two. Names from the standard library that matter
are replaced by marks such as `@random`, however they were imported.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ogive.families.constraints_shell.reading import shell

_LONGEST_STATEMENT = 100  # Tokens. It bounds the work of every pattern that is tried on one.
_LONGEST_NAME = 40
_DEEPEST = 24

_STRING = r""" "(?>(?:[^"\\\n]|\\.)*)"? | '(?>(?:[^'\\\n]|\\.)*)'? """
_CODE = r"\w++ | \*\* | // | << | >> | && | \|\| | \+\+ | -- | -> | [-+*/%&|^<>=!:]= | \S"
_PYTHON = re.compile(
    rf"""(?P<skip> \#[^\n]*+ | \\\n ) | (?P<line> \n[ \t]*+ )
    | (?P<string> [rbfRBF]{{0,2}} (?: \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) | {_STRING} )) | {_CODE}""",
    re.VERBOSE | re.DOTALL,
)
_C = re.compile(
    rf"(?P<skip> //[^\n]*+ | /\*.*?(?:\*/|\Z) | \#(?>(?:[^\n\\]|\\.)*) ) | (?P<string> {_STRING} ) | {_CODE}",
    re.VERBOSE | re.DOTALL,
)
_WORDS = re.compile(_CODE, re.VERBOSE)
_MARKS = {"itertools": {"product": "@product", "combinations": "@combinations"}, "random": {}}
_RANDOM = {
    "choice",
    "choices",
    "randint",
    "randrange",
    "random",
    "sample",
    "shuffle",
    "getrandbits",
    "Random",
}
_C_RANDOM = {"rand", "random", "rand_r", "drand48", "lrand48", "arc4random"}


class Language(StrEnum):
    PYTHON = "Python"
    C = "C"
    SHELL = "shell"


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    kind: str  # "function", "loop", "branch", or "" for any other.
    within: tuple["Statement", ...]  # The blocks around it from its function on, the innermost last.
    name: str = ""  # Of a function.

    @property
    def function(self) -> "Statement | None":
        return self.within[0] if self.within and self.within[0].kind == "function" else None

    @property
    def loops(self) -> list["Statement"]:
        return [block for block in self.within if block.kind == "loop"]


def outline(text: str, language: Language) -> list[Statement]:
    reader = {Language.PYTHON: _python, Language.C: _c, Language.SHELL: _shell}[language]
    found: list[Statement] = []
    blocks: list[tuple[int, Statement]] = []
    for depth, tokens, name in reader(text):
        while blocks and blocks[-1][0] >= depth:
            blocks.pop()
        parent = blocks[-1][1] if blocks else None
        within = (*parent.within, parent)[:_DEEPEST] if parent and not name else ()
        kind = "function" if name else _KINDS.get(tokens[0], "")
        words = " ".join(token[:_LONGEST_NAME] for token in tokens[:_LONGEST_STATEMENT])
        found.append(Statement(words, kind, within, name[:_LONGEST_NAME]))
        if kind:
            blocks.append((depth, found[-1]))
    return found


_KINDS = dict.fromkeys(("for", "while", "until", "do"), "loop") | dict.fromkeys(
    ("if", "elif", "else"), "branch"
)
# Each statement's depth, its tokens, and the name of the function that it begins.
_Lines = Iterator[tuple[int, list[str], str]]


def _python(text: str) -> _Lines:
    marks: dict[str, str] = {}
    modules: dict[str, str] = {}
    for depth, tokens in _python_statements(text):
        if tokens[0] in ("import", "from"):
            _note_imports(tokens, marks, modules)
        elif tokens[0] == "def" and tokens[1:]:
            marks.pop(tokens[1], None)
            yield depth, tokens, tokens[1]
        else:
            yield depth, _marked(tokens, marks, modules), ""


def _python_statements(text: str) -> Iterator[tuple[int, list[str]]]:
    depth, brackets = 0, 0
    tokens: list[str] = []
    for found in _PYTHON.finditer(f"{text}\n"):
        token = '"' if found["string"] else found[0]
        opens = token == ":" and bool(tokens) and tokens[0] in (*_KINDS, "def", "class", "try", "with")
        if not brackets and (found["line"] or token == ";" or opens):
            if tokens:
                yield depth, tokens
            tokens, depth = [], len(token.expandtabs()) if found["line"] else depth + opens
        elif not (found["skip"] or found["line"]):
            brackets = max(brackets + (token in ("(", "[", "{")) - (token in (")", "]", "}")), 0)
            tokens.append(token)


def _note_imports(tokens: list[str], marks: dict[str, str], modules: dict[str, str]) -> None:
    module, listed = (tokens[1], tokens[3:]) if tokens[0] == "from" and tokens[1:] else ("", tokens[1:])
    for item in " ".join(token for token in listed if token not in "()").split(","):
        if not (words := item.split()):
            continue
        if not module and words[0] in _MARKS:
            modules[words[-1]] = words[0]
        elif words == ["*"]:
            marks |= {
                name: mark for name in (*_RANDOM, *_MARKS["itertools"]) if (mark := _mark(module, name))
            }
        elif mark := _mark(module, words[0]):
            marks[words[-1]] = mark


def _mark(module: str, name: str) -> str | None:
    return "@random" if module == "random" and name in _RANDOM else _MARKS.get(module, {}).get(name)


def _marked(tokens: list[str], marks: dict[str, str], modules: dict[str, str]) -> list[str]:
    marked: list[str] = []
    for token in tokens:
        if marked[-1:] != ["."]:
            marked.append(marks.get(token, token))
        elif marked[1:] and (mark := _mark(modules.get(marked[-2], ""), token)):
            marked[-2:] = [mark]
        else:
            marked.append(token)
    return marked


def _c(text: str) -> _Lines:
    """A body without braces is one deeper than its head, as one with them is."""
    braces, depth, brackets = [0], 0, 0
    tokens: list[str] = []
    for found in _C.finditer(text):
        if found["skip"]:
            continue
        token = '"' if found["string"] else found[0]
        if token == "(" and tokens and tokens[-1] in _C_RANDOM and tokens[-2:-1] not in (["int"], ["void"]):
            tokens[-1] = "@random"
        if brackets or token not in ("{", "}", ";"):
            brackets = max(brackets + (token == "(") - (token == ")"), 0)
            tokens.append(token)
            if tokens[0] in _KINDS and not brackets and token in (")", "else", "do"):
                yield depth, tokens, ""
                tokens, depth = [], depth + 1
            continue
        heads = token == "{" and len(braces) == 1 and tokens[-1:] == [")"] and "(" in tokens[1:]
        if tokens:
            yield depth, tokens, tokens[tokens.index("(", 1) - 1] if heads else ""
        if token == "{":
            braces.append(depth + heads)
        elif token == "}" and braces[1:]:
            braces.pop()
        tokens, depth = [], braces[-1]


def _shell(text: str) -> _Lines:
    depth, after = 0, ""
    functions: set[str] = set()
    for simple in shell.parse(text):
        words = simple.words
        if name := _shell_function(words):
            functions.add(name)
            yield depth, [name], name
            words = words[words.index("{") :] if "{" in words else []
        opened = next((place for place, word in enumerate(words) if word not in ("do", "then", "{")), None)
        depth += words[:opened].count("{")
        words = [] if opened is None else words[opened:]
        if words[:1] in (["done"], ["fi"], ["}"]):
            depth = max(depth - 1, 0)
        elif tokens := _shell_tokens(words, functions):
            chained = after in ("&&", "||") and tokens[0] not in _KINDS
            if chained:
                yield depth, ["if"], ""
            yield depth + chained - (tokens[0] in ("elif", "else")), tokens, ""
            depth += tokens[0] in ("for", "while", "until", "if")
        after = simple.end


def _shell_function(words: list[str]) -> str:
    if words[0] == "function" and words[1:]:
        return words[1].removesuffix("()")
    return words[0].removesuffix("()") if words[0].endswith("()") or words[1:2] == ["()"] else ""


def _shell_tokens(words: list[str], functions: set[str]) -> list[str]:
    if words[:1] in (["echo"], ["printf"]):
        return words[:1]
    tokens: list[str] = []
    for word in words:
        called = word in functions
        tokens += [word, "("] if called else [part for part in _WORDS.findall(word) if part not in "${}"]
    return ["@random" if token in ("RANDOM", "shuf") else token for token in tokens]
