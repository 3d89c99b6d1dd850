"""A Python syntax tree, with what surrounds each node and what each name was assigned."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from ogive.core.python_syntax import parse_python

# These keep the rules' work in proportion to the length of the text.
_MAX_DEPTH, _MAX_FUNCTIONS, _MAX_RECURSIVE_CALLS = 100, 300, 20
_Node = TypeVar("_Node", bound=ast.AST)


def find(root: ast.AST, kind: type[_Node]) -> list[_Node]:
    return [node for node in ast.walk(root) if isinstance(node, kind)]


def names_in(root: ast.AST, use: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {name.id for name in find(root, ast.Name) if isinstance(name.ctx, use)}


def name_of(node: ast.AST) -> str:
    """The last name of `a`, `self.a` or `a(...)`, or "" for any other node."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function):
            return name_of(function)
    return ""


class Tree:
    """Like `ast.parse`, it raises RecursionError for code that is too complex."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings(action="ignore"):  # A player's bad escapes are not the user's concern.
            self.root = parse_python(text)
        self._ancestors: dict[ast.AST, tuple[ast.AST, ...]] = {self.root: ()}
        for node in ast.walk(self.root):
            path = (node, *self._ancestors[node])
            if len(path) > _MAX_DEPTH:
                raise RecursionError
            self._ancestors.update(dict.fromkeys(ast.iter_child_nodes(node), path))
        self.calls = find(self.root, ast.Call)
        self._imported = {each.asname or each.name for each in find(self.root, ast.alias)}
        self._callees: dict[str, set[str]] = defaultdict(set)
        for call in self.calls:
            self._callees[self.scope(call)].add(self.callee(call))
        self.assignments: list[tuple[ast.expr, ast.expr]] = []
        for node in find(self.root, ast.Assign):
            if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
                self.assignments += zip(node.targets[0].elts, node.value.elts, strict=False)
            else:
                self.assignments += [(target, node.value) for target in node.targets]
        self._values = {(self.scope(target), name_of(target)): value for target, value in self.assignments}
        functions = find(self.root, ast.FunctionDef)
        self.recursive_calls = [call for call in self.calls if self.callee(call) == self.scope(call) != ""]
        if len(functions) > _MAX_FUNCTIONS or len(self.recursive_calls) > _MAX_RECURSIVE_CALLS:
            raise RecursionError
        self.recursive = [each for each in functions if each.name in self.reached_from([each])]

    def around(self, node: ast.AST, kind: type[_Node]) -> list[_Node]:
        """The nodes of this kind that hold it, the innermost first."""
        return [each for each in self._ancestors[node] if isinstance(each, kind)]

    def loops(self, node: ast.AST) -> list[ast.stmt]:
        return [each for each in self.around(node, ast.stmt) if isinstance(each, ast.For | ast.While)]

    def scope(self, node: ast.AST) -> str:
        """The name of its function, or "" at the top level."""
        return next((function.name for function in self.around(node, ast.FunctionDef)), "")

    def callee(self, call: ast.Call) -> str:
        """The name that it calls, or "" for a module's function or another object's namesake method."""
        owner = name_of(call.func.value) if isinstance(call.func, ast.Attribute) else "self"
        if owner in self._imported or (owner != "self" and name_of(call) == self.scope(call)):
            return ""
        return name_of(call)

    def value(self, node: ast.expr) -> ast.expr:
        """What a name was last assigned in its function. Any other node stands for itself."""
        return self._values.get((self.scope(node), node.id), node) if isinstance(node, ast.Name) else node

    def reached_from(self, blocks: Iterable[ast.AST]) -> set[str]:
        """The names that these blocks call, directly or not."""
        waiting = [self.callee(call) for block in set(blocks) for call in find(block, ast.Call)]
        reached = {""}
        while waiting:
            name = waiting.pop()
            if name not in reached:
                reached.add(name)
                waiting += self._callees.get(name, ())
        return reached - {""}
