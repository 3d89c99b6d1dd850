"""Which code is the user's own, and its text."""

import ast
import inspect
import linecache
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def is_own(module: str, own_package: str, file: str | None = None) -> bool:
    """`own_package` is the user's even if it is installed."""
    package = module.partition(".")[0]
    file = file or getattr(sys.modules.get(module), "__file__", None) or ""
    standard = package in sys.stdlib_module_names and (not file or file.startswith(_STANDARD_LIBRARY))
    if standard or package == "ogive":
        return False
    if package == own_package:
        return True
    # A compiled module may have no file of its own.
    return "-packages" not in (file or getattr(sys.modules.get(package), "__file__", None) or "")


def code_text(code: CodeType) -> str:
    """Its source, which outlasts an upgrade of Python, or else its bytecode.

    A file may have been edited since it was imported, and a lambda's line holds more than the lambda.
    """
    if code.co_name != "<lambda>":
        linecache.checkcache(code.co_filename)
        if code in _compiled("".join(linecache.getlines(code.co_filename))):
            with suppress(OSError):
                return inspect.getsource(code)
    return _bytecode(code)


def class_text(cls: type) -> str:
    try:
        return inspect.getsource(cls)
    except (OSError, TypeError, SyntaxError):
        return cls.__qualname__


def module_text(name: str, package: str | None, own_package: str) -> str:
    """The source of a module of the user's, found without running it. Empty for any other name."""
    try:
        top, *rest = resolve_name(name, package).split(".")
        spec = find_spec(top)
    except (ImportError, ValueError):
        return ""
    if spec is None:
        return ""
    folders = list(spec.submodule_search_locations or ())
    if not is_own(top, own_package, spec.origin or "".join(folders)):
        return ""
    paths = [Path(folder, *rest) for folder in folders]
    files = [file for path in paths for file in (path / "__init__.py", path.with_suffix(".py"))]
    if not rest and spec.origin:
        files = [Path(spec.origin)]
    return "".join(file.read_text("utf-8", "replace") for file in files if file.is_file())


@lru_cache(maxsize=64)
def _compiled(source: str) -> frozenset[CodeType]:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # As in a notebook.
    try:
        with warnings.catch_warnings(action="ignore"):
            return frozenset(_with_nested(compile(source, "", "exec", flags, dont_inherit=True)))
    except (SyntaxError, ValueError):
        return frozenset()


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _bytecode(constant: object) -> str:
    if isinstance(constant, CodeType):
        names = constant.co_names, constant.co_varnames, constant.co_freevars
        return repr((constant.co_code, names, list(map(_bytecode, constant.co_consts))))
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)
