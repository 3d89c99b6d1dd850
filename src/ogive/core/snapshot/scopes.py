"""What the names in a function stand for: its globals, its closure, and the arguments that it already has."""

import builtins
import inspect
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import CodeType, FunctionType

from ogive.core.snapshot.uses import Use, uses_of
from ogive.core.snapshot.values import MISSING, plain_text

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN$|SECRET|PASSWORD")


def used_values(
    function: FunctionType, arguments: Mapping[str, object]
) -> Iterator[tuple[Use, object, object]]:
    """Each use, with what holds its name, and the name's value. Nothing holds an argument."""
    names, closure = function.__globals__, closure_of(function)
    uses = uses_of(function.__code__).names
    used = {use.name for use in uses if not use.is_global}
    # `super()` and `locals()` reach an argument without its name.
    implicit = {Use("super", True), Use("locals", True)} & uses
    extra = [
        name for name, value in arguments.items() if implicit or (name not in used and plain_text(value))
    ]
    for use in sorted({*uses, *(Use(name, False) for name in extra)}):
        if use.name.startswith("__") and use.name.endswith("__"):
            continue
        if use == Use("globals", True):
            yield use, None, {name: value for name, value in names.items() if not name.startswith("_")}
        elif use.is_global:
            if use.name in names or not hasattr(builtins, use.name):
                yield use, names, names.get(use.name, MISSING)
        elif use.name in closure:
            yield use, *closure[use.name]
        elif use.name in arguments:
            yield use, None, arguments[use.name]


def closure_of(function: FunctionType) -> dict[str, tuple[object, object]]:
    """Each cell and its value."""
    found: dict[str, tuple[object, object]] = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        found[name] = cell, MISSING
        with suppress(ValueError):  # It has no value yet.
            found[name] = cell, cell.cell_contents
    return found


def bound_arguments(
    function: FunctionType, args: Sequence[object], keywords: Mapping[str, object]
) -> dict[str, object]:
    """The parameters that have a value before the call: by default, as `self`, or from a `partial`."""
    parameters = inspect.getargs(function.__code__)
    positional = parameters.args[: function.__code__.co_argcount]
    bound = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    bound |= function.__kwdefaults__ or {}
    bound |= dict(zip(positional, args, strict=False))
    bound |= {name: value for name, value in keywords.items() if name in parameters.args}
    if parameters.varargs and args[len(positional) :]:
        bound[parameters.varargs] = tuple(args[len(positional) :])
    if parameters.varkw and keywords.keys() - parameters.args:
        bound[parameters.varkw] = {name: keywords[name] for name in sorted(keywords.keys() - parameters.args)}
    return bound


def environment_read(code: CodeType) -> dict[str, str]:
    """The environment variables that it names, apart from credentials."""
    uses = uses_of(code)
    if not {"environ", "getenv"} & {*uses.attributes, *(use.name for use in uses.names)}:
        return {}
    return {
        name: os.environ[name] for name in uses.strings & set(os.environ) if not _SECRET_VARIABLE.search(name)
    }
