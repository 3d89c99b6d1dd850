"""The slips that a programmer might make on one line of a function."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from .source import Function

# Each of these is undone by another of its kind, so trying them all finds the fix.
SWAPS = ("operator", "constant", "negation", "order", "name")
# What these remove has to be written anew.
OMISSIONS = ("missing-condition", "missing-term", "missing-call", "missing-argument", "missing-statement")

_PAIRS = (
    "< <=, > >=, == !=, + -, += -=, and or, min max, any all, break continue, startswith endswith, "
    "lstrip rstrip, find rfind, index rindex, partition rpartition, lower upper, keys values"
)
_OPPOSITE = {
    one.encode(): other.encode()
    for first, second in (*map(str.split, _PAIRS.split(", ")), ("in", "not in"), ("is", "is not"))
    for one, other in ((first, second), (second, first))
}
_NEGATING = (b"==", b"!=", b"in", b"not in", b"is", b"is not")
_COUNTERPARTS = ("start end", "begin end", "old new", "left right", "first last", "min max", "source target")
_LINE_LENGTH = 79  # Within it, no usual formatter would wrap a line.


class Mutation(NamedTuple):
    line: int
    text: bytes  # The whole new line. Empty, it is deleted.
    kind: str


class _Splice(NamedTuple):
    line: int
    start: int
    stop: int
    text: bytes
    kind: str


def mutations(
    function: Function, lines: Sequence[bytes], plain: set[int], attributes: Iterable[str] = ()
) -> list[Mutation]:
    """Only changes that a formatter would leave alone, since odd layout would point at the bug.

    An attribute of `self` is confused with others that the function uses, and with `attributes`.
    """
    found = []
    for line, start, stop, text, kind in _Finder(function, lines, attributes).splices():
        old = lines[line - 1]
        new = old[:start] + text + old[stop:]
        fits = line in plain and len(new.rstrip()) <= max(len(old.rstrip()), _LINE_LENGTH)
        if new != old and (fits or len(new) == len(old)):
            found.append(Mutation(line, new, kind))
    return sorted(set(found))


class _Finder:
    def __init__(self, function: Function, lines: Sequence[bytes], attributes: Iterable[str]) -> None:
        self._function, self._lines = function.node, lines
        self._nodes = [node for statement in function.node.body for node in _walk(statement)]
        # The line on which each variable first has a value.
        self._bound = {arg.arg: 0 for arg in ast.walk(function.node.args) if isinstance(arg, ast.arg)}
        self._attributes = set(attributes)
        for node in self._nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._bound[node.id] = min(node.lineno, self._bound.get(node.id, node.lineno))
            elif isinstance(node, ast.Attribute) and _is_self(node.value):
                self._attributes.add(node.attr)

    def splices(self) -> Iterator[_Splice]:
        for node in (self._function, *self._nodes):
            for block in ("body", "orelse"):
                if isinstance(statements := getattr(node, block, None), list):
                    yield from self._deleted_statements(statements)
        for node in self._nodes:
            if isinstance(node, ast.expr | ast.stmt) and node.lineno == node.end_lineno:
                yield from self._swaps(node)
                yield from self._omissions(node)
            if isinstance(node, ast.If | ast.IfExp) and isinstance(node.test, _TERMS):
                test = node.test
                if test.lineno == test.end_lineno:
                    yield self._replaced(test, b"not " + self._text(test), "negation")

    def _swaps(self, node: ast.expr | ast.stmt) -> Iterator[_Splice]:
        match node:
            case ast.Compare(left=left, comparators=[right]) | ast.BinOp(left=left, right=right):
                if (not _is_text(left) and not _is_text(right)) or isinstance(node, ast.Compare):
                    yield from self._opposite(node.lineno, _end(left), right.col_offset)
            case ast.BoolOp(values=[left, right]) | ast.AugAssign(target=left, value=right):
                yield from self._opposite(node.lineno, _end(left), right.col_offset)
            case ast.Break() | ast.Continue():
                yield from self._opposite(node.lineno, node.col_offset, _end(node))
            case ast.Constant(value=bool(value)):
                yield self._replaced(node, str(not value).encode(), "constant")
            case ast.Constant(value=int(value)) if self._text(node).isdigit():
                for other in {abs(value - 1), value + 1}:
                    splice = self._replaced(node, str(other).encode(), "constant")
                    # Nobody writes `+ 0`.
                    if other or not self._before(node).endswith((b"+ ", b"- ", b"-", b"+= ", b"-= ")):
                        yield splice
            case ast.UnaryOp(op=ast.Not(), operand=operand) if isinstance(operand, _TERMS):
                yield self._replaced(node, self._text(operand), "negation")
            case ast.Name(id=name, ctx=ast.Load()) if name in self._bound:
                for variable, line in self._bound.items():
                    if line < node.lineno and _are_confusable(name, variable):
                        yield self._replaced(node, variable.encode(), "name")
            case ast.Attribute(value=owner, attr=name, ctx=ast.Load()) if _is_self(owner):
                for attribute in self._attributes:
                    if _are_confusable(name, attribute):
                        yield self._replaced(node, f"self.{attribute}".encode(), "name")
            case ast.Call(func=called, args=arguments):
                name = getattr(called, "attr", getattr(called, "id", ""))
                yield from self._opposite(node.lineno, _end(called) - len(name), _end(called))
                yield from self._exchanged(arguments)
            case ast.Tuple(elts=elements):
                yield from self._exchanged(elements)

    def _omissions(self, node: ast.expr | ast.stmt) -> Iterator[_Splice]:
        match node:
            case ast.BoolOp(values=values) if len(values) > 2 or not self._is_bracketed(node):
                for left, right in pairwise(values):
                    if self._between(left, right) in (b" and ", b" or "):
                        yield _Splice(node.lineno, left.col_offset, right.col_offset, b"", OMISSIONS[0])
                        yield _Splice(node.lineno, _end(left), _end(right), b"", OMISSIONS[0])
            case ast.BinOp(left=left, right=right) if not self._is_bracketed(node):
                # A formatter spaces the colon of a slice by what stands beside it.
                in_slice = b" :" in self._lines[node.lineno - 1] or self._before(node).endswith(b": ")
                if self._between(left, right) in (b" + ", b" - ") and not in_slice:
                    yield self._replaced(node, self._text(left), "missing-term")
            case ast.Call(func=called, args=arguments, keywords=keywords):
                if isinstance(called, ast.Attribute) and called.attr in _TIDYING_METHODS:
                    yield self._replaced(node, self._text(called.value), "missing-call")
                is_tidying = isinstance(called, ast.Name) and called.id in _TIDYING_FUNCTIONS
                if is_tidying and len(arguments) == 1 and isinstance(arguments[0], _TERMS):
                    yield self._replaced(node, self._text(arguments[0]), "missing-call")
                given: list[ast.expr | ast.keyword] = [*arguments, *keywords]
                for before, argument in pairwise(given):
                    # Without an argument that is required, the call would only raise TypeError.
                    is_last = argument is given[-1] and getattr(called, "attr", "") in _LAST_IS_OPTIONAL
                    is_optional = is_last or isinstance(argument, ast.keyword)
                    if is_optional and self._between(before, argument) == b", ":
                        yield _Splice(node.lineno, _end(before), _end(argument), b"", "missing-argument")

    def _deleted_statements(self, block: Sequence[ast.stmt]) -> Iterator[_Splice]:
        for index, statement in enumerate(block if len(block) > 1 else ()):
            line = statement.lineno
            above, own, below = (*self._lines[line - 2 : line + 1], b"")[:3]
            # A comment or a blank line that is left on its own would mark the place.
            is_packed = above.strip() and not above.strip().startswith(b"#")
            is_whole_line = statement.end_lineno == line and own.strip() == self._text(statement)
            if is_whole_line and is_packed and (index or below.strip()) and self._is_update(statement):
                yield _Splice(line, 0, len(own), b"", "missing-statement")

    def _is_update(self, statement: ast.stmt) -> bool:
        """Whether it only changes what exists already, so that without it no name is undefined."""
        match statement:
            case ast.Expr(value=ast.Call()) | ast.AugAssign() | ast.Assign(targets=[ast.Subscript()]):
                return True
            case ast.Assign(targets=[ast.Attribute()]):
                return self._function.name != "__init__"
            case ast.Assign(targets=[ast.Name(id=name)]):
                return self._bound[name] < statement.lineno
        return False

    def _opposite(self, line: int, start: int, stop: int) -> Iterator[_Splice]:
        text = self._lines[line - 1][start:stop]
        word = text.strip(b" ()")
        with suppress(KeyError):
            kind = "negation" if word in _NEGATING else "operator"
            yield _Splice(line, start, stop, text.replace(word, _OPPOSITE[word]), kind)

    def _exchanged(self, elements: Sequence[ast.expr]) -> Iterator[_Splice]:
        for left, right in pairwise(elements):
            are_names = all(isinstance(each, ast.Name | ast.Attribute) for each in (left, right))
            if are_names and self._between(left, right) == b", " and not _is_self(left):
                text = self._text(right) + b", " + self._text(left)
                yield _Splice(left.lineno, left.col_offset, _end(right), text, "order")

    def _replaced(self, node: ast.expr | ast.stmt, text: bytes, kind: str) -> _Splice:
        return _Splice(node.lineno, node.col_offset, _end(node), text, kind)

    def _text(self, node: ast.expr | ast.stmt) -> bytes:
        return self._lines[node.lineno - 1][node.col_offset : _end(node)]

    def _before(self, node: ast.expr | ast.stmt) -> bytes:
        return self._lines[node.lineno - 1][: node.col_offset]

    def _between(self, left: ast.expr | ast.keyword, right: ast.expr | ast.keyword) -> bytes:
        return self._lines[left.lineno - 1][_end(left) : right.col_offset]

    def _is_bracketed(self, node: ast.expr | ast.stmt) -> bool:
        """Whether it stands in brackets of its own, which would look odd around a part of it."""
        return bool(re.search(rb"(^|[^\w)\]])\($", self._before(node)))


_TERMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
_LAST_IS_OPTIONAL = ("find", "rfind", "index", "rindex", "count", "split", "rsplit", "get", "pop", "search")
_TIDYING_METHODS = ("strip", "lstrip", "rstrip", "lower", "upper", "copy", "replace")
_TIDYING_FUNCTIONS = ("list", "set", "dict", "tuple", "sorted", "reversed", "abs", "int", "str")


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Leaves out messages, and f-strings, whose positions differ between versions of Python."""
    if not isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def _are_confusable(name: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"[a-z]{3,}", each.lower())) - {"get"} for each in (name, other))
    are_counterparts = any(
        (a in ours and b in theirs) or (b in ours and a in theirs) for a, b in map(str.split, _COUNTERPARTS)
    )
    return name != other and (are_counterparts or bool(ours & theirs))


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _end(node: ast.expr | ast.stmt | ast.keyword) -> int:
    return node.end_col_offset or 0
