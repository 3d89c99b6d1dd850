"""A pack's files with bugs put in, and with tests taken out."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache

from ogive.core.moves import Json
from ogive.core.python_syntax import parse_python
from ogive.families.codebase.planted.guest.source import FunctionNode, functions
from ogive.families.codebase.trees import Tree
from ogive.sandbox import File


def with_bugs(tree: Tree, bugs: Iterable[Json]) -> Tree:
    """The order of the files is kept, since a listing would show which were written last."""
    tree = dict(tree)
    for bug in sorted(bugs, key=lambda bug: -bug["line"]):
        file = file_at(tree, bug["path"])
        lines = file.data.splitlines(keepends=True)
        lines[bug["line"] - 1] = bug["text"].encode("latin-1")
        tree[bug["path"]] = replace(file, data=b"".join(lines))
    return tree


def removable(tree: Tree, tests: Iterable[str]) -> list[str]:
    """The tests that are a `def` in a Python file of the tree, and that nothing else in it calls."""
    found = []
    for path, names in _by_file(tests).items():
        if path.endswith(".py") and isinstance(tree.get(path), File):
            module = _parsed(file_at(tree, path).data)
            defined = {function.name for function in functions(module)}
            used = {getattr(node, "attr", getattr(node, "id", "")) for node in ast.walk(module)}
            unused = [name for name in names if name.rpartition(".")[2] not in used]
            found += [f"{path}::{name}" for name in unused if name in defined]
    return found


def matching_tests(tree: Tree, paths: Iterable[str], pattern: str) -> Iterator[str]:
    """The tests in whose source the pattern is found."""
    for path in paths:
        file = tree[path]
        if isinstance(file, File) and fnmatchcase(path.rpartition("/")[2], "*test*.py"):
            lines = file.data.splitlines(keepends=True)
            for function in functions(_parsed(file.data)):
                source = b"".join(lines[function.first - 1 : function.last])
                if function.node.name.startswith("test") and re.search(pattern.encode(), source):
                    yield f"{path}::{function.name}"


def without_tests(tree: Tree, tests: Iterable[str]) -> Tree:
    """What is left runs as it did: no cut uncovers an inherited test, or takes one that is called."""
    files = [entry for path, entry in tree.items() if path.endswith(".py") and isinstance(entry, File)]
    text = b"\n".join(file.data for file in files).decode("latin-1")
    called = set(re.findall(r"\.(test\w*)\(", text))
    repeated = {name for name, count in Counter(re.findall(r"def (test\w*)", text)).items() if count > 1}
    tree = dict(tree)
    for path, names in _by_file(tests).items():
        file = file_at(tree, path)
        lines = file.data.splitlines(keepends=True)
        unwanted = {name for name in names if name.rpartition(".")[2] not in called}
        for start, stop, stand_in in sorted(_cuts(_parsed(file.data), "", unwanted, repeated), reverse=True):
            while not stand_in and start and not lines[start - 1].strip():
                start -= 1
            indent = lines[start].removesuffix(lines[start].lstrip())
            lines[start:stop] = [indent + f"{stand_in}\n".encode()] if stand_in else []
        tree[path] = replace(file, data=b"".join(lines))
    return tree


def file_at(tree: Tree, path: str) -> File:
    file = tree[path]
    assert isinstance(file, File)
    return file


def _cuts(
    scope: ast.Module | ast.ClassDef, prefix: str, names: Collection[str], repeated: Collection[str]
) -> Iterator[tuple[int, int, str]]:
    """Slices of lines, each with the statement, if any, that must stand in for it."""
    cut = [node for node in scope.body if isinstance(node, FunctionNode) and prefix + node.name in names]
    imported = [alias.name for node in scope.body if isinstance(node, ast.ImportFrom) for alias in node.names]
    can_inherit = isinstance(scope, ast.ClassDef) or "*" in imported
    for node in cut:
        first = min(each.lineno for each in (node, *node.decorator_list))
        stand_in = "pass" if cut == scope.body and node is cut[0] else ""
        if can_inherit and node.name in repeated:
            stand_in = f"{node.name} = None"
        yield first - 1, node.end_lineno or first, stand_in
    for inner in scope.body:
        if isinstance(inner, ast.ClassDef):
            yield from _cuts(inner, f"{prefix}{inner.name}.", names, repeated)


@lru_cache(maxsize=128)
def _parsed(data: bytes) -> ast.Module:
    return parse_python(data)


def _by_file(tests: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for test in tests:
        path, _, name = test.partition("::")
        found[path].append(name)
    return found
