"""Reads the two modules, without running them, for breaches of the rule that the argument names."""

import ast
import sys
from pathlib import Path

MODULES = ("pelican/readers.py", "pelican/contents.py")
STAND_INS = {"os", "posix", "posixpath", "ntpath", "genericpath", "importlib", "__import__"}
# What pelican.utils builds on os.path, less what the two modules use already.
UTILITIES = {"get_relative_path", "split_all", "path_to_file_url"}
OWN_FUNCTIONS = {"get_relative_source_path", "relative_dir", "_expand_settings", "__str__"}
PATH_BUILDERS = {"Path", "PurePath", "PosixPath", "PurePosixPath", "joinpath", "relative_to"}
FUNCTIONS = ast.FunctionDef | ast.Lambda


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def imports(tree):
    """Each import's node, full name, and the name that it binds."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield node, module + alias.name, alias.asname or alias.name


def migrated(tree):
    found = list(imports(tree))
    if not any(name.split(".")[0] == "pathlib" for _, name, _ in found):
        yield 1, "pathlib is not imported"
    names_of_os = {"os", *(bound for _, name, bound in found if name == "os")}
    for node, name, _ in found:
        if f"{name}.".startswith(("os.path.", "os.*.", "posixpath.", "ntpath.")):
            yield node.lineno, f"{name} is imported"
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr == "path" and name_of(node.value) in names_of_os:
            yield node.lineno, "os.path is used"


def is_conversion(node):
    return isinstance(node, ast.Call) and name_of(node.func) in ("str", "fspath", "as_posix", "__fspath__")


def yields_text(node):
    """Whether an expression's value is, or is put together from, a conversion to a string."""
    if isinstance(node, ast.IfExp):
        return yields_text(node.body) or yields_text(node.orelse)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return yields_text(node.left) or yields_text(node.right)
    if isinstance(node, ast.Call) and name_of(node.func) in ("posixize_path", "path_to_url"):
        return any(map(yields_text, node.args))
    return is_conversion(node)


def wrappers(tree):
    for node, name, _ in imports(tree):
        if (STAND_INS | UTILITIES) & set(name.split(".")):
            yield node.lineno, f"{name} is imported"
    for node in ast.walk(tree):
        if name_of(node) in STAND_INS | UTILITIES:
            yield node.lineno, f"{name_of(node)} is used"
        if isinstance(node, FUNCTIONS) and getattr(node, "name", "") not in OWN_FUNCTIONS:
            returned = [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
            if any(map(yields_text, [node.body] if isinstance(node, ast.Lambda) else returned)):
                yield node.lineno, "a new function returns a path as a string"


def texts(function):
    """The local names that are given a converted path, each with the line on which it first is."""
    lines = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            paired = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
            for name, given in zip(target.elts, value.elts, strict=False) if paired else [(target, value)]:
                if isinstance(name, ast.Name) and yields_text(given):
                    lines[name.id] = min(node.end_lineno, lines.get(name.id, node.end_lineno))
    return lines


def taken_as_paths(node):
    if isinstance(node, ast.Call) and name_of(node.func) in PATH_BUILDERS:
        return node.args
    return [node.left, node.right] if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) else []


def round_trips(tree):
    for function in (node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)):
        since = texts(function)
        for part in (part for node in ast.walk(function) for part in taken_as_paths(node)):
            named = isinstance(part, ast.Name) and part.lineno > since.get(part.id, part.lineno)
            if named or yields_text(part):
                yield part.lineno, "a path that was made a string is made a path again"


rule = {"migrated": migrated, "wrappers": wrappers, "round-trips": round_trips}[sys.argv[1]]
for module in MODULES:
    breaches = sorted(set(rule(ast.parse(Path(module).read_bytes()))))
    print(f"{module}: {'; '.join(f'line {line}: {what}' for line, what in breaches) or 'no breach'}")
