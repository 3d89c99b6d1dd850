"""The first release's fingerprint of a user's function. Stored studies hold it, so it must never change.

It misses much that `core/snapshot` sees. It still names a plugin's grader, and the rows that it began.
"""

import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType

from ogive.core.json_encoding import fingerprint

_DEEPEST = 6
_ALTERING = r"(\[.*\] *[-+]?=[^=]| *[-+|]=|\.(append|add|extend|insert|update|setdefault|pop|clear)\()"


def code_fingerprint(function: Callable[..., object]) -> str:
    """A hash of a function's source, the user's functions that it calls, and the values that they read."""
    sources, settings = _reached(function)
    return fingerprint([_joined(sources), [(name, _plain(value)) for name, value in settings]])


def fingerprint_covers(
    function: Callable[..., object], functions: Collection[CodeType], values: Iterable[object]
) -> bool:
    """Whether all these functions and plain values went into the function's fingerprint."""
    sources, settings = _reached(function)
    covered = Counter(_plain(each) for _, value in settings for each in _flattened(value))
    return set(functions) <= set(sources) and Counter(map(_plain, values)) <= covered


def _reached(function: Callable[..., object]) -> tuple[list[CodeType], list[tuple[str, object]]]:
    walk = _Walk(package_of(function))
    walk.visit("", function, ())
    code = _joined(walk.sources)
    state = {name for name in dict(walk.values) if name and _is_altered(name, code)}
    return walk.sources, [(name, value) for name, value in walk.values if name not in state]


def _joined(sources: Iterable[CodeType]) -> str:
    return "\n".join(map(_source, sources))


def _flattened(value: object) -> list[object]:
    if isinstance(value, tuple | set | frozenset):
        return [each for part in value for each in _flattened(part)]
    return [value]


def _is_altered(name: str, code: str) -> bool:
    """A counter, a log or a cache differs from run to run, and is no setting."""
    word = re.escape(name)
    if name.startswith("."):
        return bool(re.search(rf"{word}( *=[^=]|{_ALTERING})", code))
    return bool(re.search(rf"(?m)^\s*(global|nonlocal)\b.*\b{word}\b|(?<![\w.]){word}{_ALTERING}", code))


class _Walk:
    def __init__(self, package: str) -> None:
        self.sources: list[CodeType] = []
        self.values: list[tuple[str, object]] = []
        self._package = package
        self._seen: dict[tuple[int, int], object] = {}  # Holding each keeps its id from being reused.

    def visit(self, name: str, value: object, attributes: Collection[str], depth: int = 0) -> None:
        """`attributes` are the names that the code which reached the value may look up on it."""
        if _plain(value) is not None:
            self.values.append((name, value))
        elif depth < _DEEPEST and self._is_new(value, attributes):
            for inner, held in self._held_by(name, value, attributes):
                self.visit(inner, held, attributes, depth + 1)

    def _held_by(self, name: str, value: object, attributes: Collection[str]) -> Iterator[tuple[str, object]]:
        if isinstance(value, partial):
            self._enter(value.func, None, [*(("", each) for each in value.args), *value.keywords.items()])
        elif isinstance(value, MethodType):
            self._enter(value.__func__, value.__self__)
        elif isinstance(value, FunctionType):
            yield name, value.__code__.co_qualname
            self._enter(value, None)
        elif isinstance(value, list | tuple | dict):
            items = list(value.items() if isinstance(value, dict) else value)
            yield from ((name, each) for each in items)
        elif not inspect.ismodule(value) or self._is_own(value.__name__):
            implied = "__init__" if inspect.isclass(value) else "__call__"
            for attribute in sorted({*attributes, implied, "__wrapped__"}):
                found = inspect.getattr_static(value, attribute, self)
                if isinstance(found, FunctionType | staticmethod | classmethod | property):
                    self._enter(getattr(found, "fget", getattr(found, "__func__", found)), value)
                elif found is not self and not inspect.isroutine(found):
                    yield f".{attribute}", found

    def _enter(self, function: object, owner: object, given: Collection[tuple[str, object]] = ()) -> None:
        code = function.__code__ if isinstance(function, FunctionType) else None
        names = _names(code) if code else []
        for name, value in given:
            self.visit(name, value, names)
        if not isinstance(function, FunctionType):
            self.visit("", function, ())
        elif self._is_new(function, owner):
            self._read(function, owner, names)

    def _read(self, function: FunctionType, owner: object, names: list[str]) -> None:
        if not self._is_own(function.__globals__.get("__name__", "")):
            if hasattr(function, "__wrapped__"):  # A library's decorator.
                self._enter(function.__wrapped__, owner)
            return
        self.sources.append(function.__code__)
        for name, value in _surroundings(function, names):
            self.visit(name, value, names)
        if owner is not None:
            self.visit("", owner, names)

    def _is_new(self, value: object, context: object) -> bool:
        pair = value, context
        return self._seen.setdefault((id(value), id(context)), pair) is pair

    def _is_own(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package == self._package:
            return True
        installed = "-packages" in (getattr(sys.modules.get(module), "__file__", None) or "")
        return not (installed or package == "ogive" or package in sys.stdlib_module_names)


def package_of(function: object) -> str:
    while isinstance(function, partial):
        function = function.func
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _plain(value: object) -> str | None:
    if isinstance(value, re.Pattern):
        return repr((value.pattern, value.flags))
    if isinstance(value, set | frozenset):
        return repr(sorted(_plain(each) or "" for each in value))
    if isinstance(value, tuple) and all(parts := list(map(_plain, value))):
        return repr(parts)
    simple = value is None or isinstance(value, int | float | str | bytes | PurePath | Enum)
    return repr(value) if simple else None


def _surroundings(function: FunctionType, names: list[str]) -> Iterator[tuple[str, object]]:
    yield from ((name, function.__globals__[name]) for name in names if name in function.__globals__)
    yield from (("", default) for default in function.__defaults__ or ())
    yield from (function.__kwdefaults__ or {}).items()
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            yield name, cell.cell_contents


def _names(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return sorted({*code.co_names, *inner} - {"__file__", "__name__"})


def _source(code: CodeType) -> str:
    with suppress(OSError):
        return inspect.getsource(code)
    # It was typed at a prompt.
    constants = [_source(each) if isinstance(each, CodeType) else _plain(each) for each in code.co_consts]
    return repr((code.co_code, code.co_names, constants))
