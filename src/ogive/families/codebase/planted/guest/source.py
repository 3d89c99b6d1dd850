"""The functions of a Python file, and which of its lines can change without disturbing the layout."""

import ast
import io
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Function(NamedTuple):
    name: str  # With its classes, as `Parser.parse`.
    node: FunctionNode

    @property
    def first(self) -> int:
        return min(each.lineno for each in (self.node, *self.node.decorator_list))

    @property
    def last(self) -> int:
        return self.node.end_lineno or self.node.lineno


def functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[Function]:
    """The functions of a module and of its classes. One inside another counts as part of it."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif isinstance(node, FunctionNode):
            yield Function(prefix + node.name, node)


def plain_lines(data: bytes) -> set[int]:
    """The lines that hold a whole statement or heading, and no comment."""
    plain, start, commented = set(), 0, False
    for token in tokenize.tokenize(io.BytesIO(data).readline):
        if token.type == tokenize.NEWLINE:
            if start == token.start[0] and not commented:
                plain.add(start)
            start, commented = 0, False
        elif token.type == tokenize.COMMENT:
            commented = bool(start)
        elif token.type not in (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING):
            start = start or token.start[0]
    return plain
