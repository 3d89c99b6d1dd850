"""Prints, as JSON, which of the `files` on standard input can be obfuscated, and the steps that seem safe."""

import ast
import builtins
import gc
import importlib
import json
import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from .source import FunctionNode, functions, is_docstring

_WORD = re.compile(r"[^\W\d]\w*")
_PLACEHOLDER = re.compile(r"%s|\{\w*\}")
_MIN_FRAGMENT = 3
_LOOKUPS = {"getattr", "hasattr", "setattr", "globals"}
# A function that calls one of these can reach its variables by name.
_INTROSPECTION = {"locals", "vars", "eval", "exec"}


def steps(modules: Mapping[str, ast.Module], others: str, library: Collection[str]) -> list[tuple[str, ...]]:
    """`others` is the text of the tests and all other files. `library` holds the names in imported code."""
    nodes = [node for module in modules.values() for node in ast.walk(module)]
    strings = set(_strings(nodes))
    keywords = {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}
    keywords |= strings | set(re.findall(r"[(,]\s*(\w+)\s*=(?!=)", others))

    defined = {name.strip("_") for name in _defined(nodes, keywords)}
    kept = {*library, *_WORD.findall(" ".join([others, *strings, *modules]))}
    kept |= {name for name in _defined(nodes, keywords) if name.startswith("__") and name.endswith("__")}
    kept |= set(_computed(defined, nodes))
    found: list[tuple[str, ...]] = [
        ("name", stem) for stem in defined - {"", *(name.strip("_") for name in kept)}
    ]
    for path, module in modules.items():
        found += [("docstrings", path), ("order", path)]
        outer = {*dir(builtins), *_module_names(module), "self", "cls", "_"}
        for function in functions(module):
            names = _variables(function.node, keywords) - outer
            found += [("variable", path, function.name, name) for name in names]
    return sorted(set(found))


def _strings(nodes: list[ast.AST]) -> Iterator[str]:
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr) and is_docstring(node)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value


def _defined(nodes: list[ast.AST], keywords: Collection[str]) -> Iterator[str]:
    """The names that mean the same in more than one function."""
    for node in nodes:
        if isinstance(node, ast.Module | ast.ClassDef):
            yield from _module_names(node, imported=False)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif isinstance(node, FunctionNode):
            yield node.name
        elif isinstance(node, ast.arg) and node.arg in keywords:
            yield node.arg


def _module_names(scope: ast.AST, imported: bool = True) -> Iterator[str]:
    """The names that a module or a class binds in its own body."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.ClassDef | FunctionNode):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias) and imported:
            yield node.asname or node.name.partition(".")[0]
        else:
            yield from _module_names(node, imported)


def _computed(stems: Collection[str], nodes: list[ast.AST]) -> Iterator[str]:
    """Names that the code may put together, as in `"visit" + type(node).__name__`, and their other parts."""
    callers = [node for node in nodes if isinstance(node, FunctionNode) and _mentions(node, _LOOKUPS)]
    inside = [node for function in callers for node in ast.walk(function)]
    joined = [node for node in inside if isinstance(node, ast.BinOp | ast.JoinedStr | ast.Attribute)]
    for text in set(_strings([part for node in joined for part in ast.iter_child_nodes(node)])):
        if not _PLACEHOLDER.sub("", text).isidentifier():
            continue
        for fragment in (part.strip("_") for part in _PLACEHOLDER.split(text)):
            for stem in stems if len(fragment) >= _MIN_FRAGMENT else ():
                if stem.startswith(fragment) or stem.endswith(fragment):
                    yield from (stem, stem.removeprefix(fragment), stem.removesuffix(fragment))


def _mentions(function: FunctionNode, names: Collection[str]) -> bool:
    return any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(function))


def _variables(function: FunctionNode, keywords: Collection[str]) -> set[str]:
    if _mentions(function, _INTROSPECTION):
        return set()
    bound: set[str] = set()
    fixed: set[str | None] = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            (fixed if node.arg in keywords else bound).add(node.arg)
        elif isinstance(node, ast.ExceptHandler):
            bound.update([node.name] if node.name else [])
        elif isinstance(node, ast.Global):
            fixed.update(node.names)
        elif isinstance(node, ast.ClassDef):
            fixed.update([node.name, *_module_names(node)])
        elif isinstance(node, ast.alias):
            fixed.add(node.asname or node.name.partition(".")[0])
        elif node is not function:
            # An inner function, or a capture in a pattern.
            fixed.update(getattr(node, field, None) for field in ("name", "rest"))
    return bound - fixed


def library_names(modules: Mapping[str, ast.Module]) -> set[str]:
    """Every name in the other code that these modules import, and in what that imports."""
    own = {part for path in modules for part in Path(path).with_suffix("").parts}
    names: set[object] = set()
    for node in (node for module in modules.values() for node in ast.walk(module)):
        if isinstance(node, ast.Import):
            imported, members = [alias.name for alias in node.names], []
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            imported, members = [node.module], [alias.name for alias in node.names]
        else:
            continue
        for name in imported:
            top = name.partition(".")[0]
            if top not in own or top in sys.stdlib_module_names:
                names.update(name.split("."), members)
                with suppress(Exception, SystemExit), redirect_stdout(sys.stderr):
                    importlib.import_module(name)
    ours = (os.getcwd(), os.path.dirname(__file__))
    for each in (*gc.get_objects(), *_classes(object)):
        if type(each) is FunctionType and not each.__code__.co_filename.startswith(ours):
            names.update(_names_in(each.__code__))
        elif type(each) is ModuleType:
            names.update(() if str(vars(each).get("__file__")).startswith(ours) else vars(each))
        elif issubclass(type(each), type) and str(each.__module__).partition(".")[0] not in own:
            names.update(vars(each))
    return {name for name in names if isinstance(name, str)}


def _names_in(code: CodeType) -> tuple[str, ...]:
    return code.co_names + code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def _classes(base: type) -> Iterator[type]:
    """The garbage collector does not list the classes that are written in C."""
    subclasses: list[type] = type.__subclasses__(base)
    for each in subclasses:
        yield each
        yield from _classes(each)


def main() -> None:
    modules = {}
    for path in json.load(sys.stdin)["files"]:
        with suppress(SyntaxError, ValueError):
            modules[path] = ast.parse(Path(path).read_bytes())
    others = [file for file in Path().rglob("*") if file.is_file() and str(file) not in modules]
    text = "\n".join(f"{file}\n{file.read_text('utf-8', 'ignore')}" for file in others)
    print(json.dumps({"files": list(modules), "steps": steps(modules, text, library_names(modules))}))


if __name__ == "__main__":
    main()
