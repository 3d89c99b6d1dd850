"""Families from outside ogive: a file, or a package's entry point."""

import inspect
import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeGuard

from ogive.core.cases import Dial
from ogive.core.errors import UsageError
from ogive.core.family import Family
from ogive.core.user_code import import_user_code

_ENTRY_POINTS = "ogive.families"
_BASES = "ogive.TextFamily or ogive.ToolFamily"


@cache
def installed_plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=_ENTRY_POINTS)}


def family_of_plugin(name: str) -> type[Family]:
    point = installed_plugins()[name]
    cls = _checked(getattr(import_user_code(point.module), point.attr or "", None), point.value)
    if cls.name != name:
        raise UsageError(f"The plugin {name} gives a family named {cls.name}. Give both the same name.")
    return cls


def family_in_file(path: str) -> type[Family]:
    module = import_user_code(path)
    own = [cls for cls in vars(module).values() if _is_family(cls) and cls.__module__ == module.__name__]
    leaves = [cls for cls in own if not any(other is not cls and issubclass(other, cls) for other in own)]
    if len(leaves) != 1:
        raise UsageError(f"{path} defines {len(leaves)} families. Give it one subclass of {_BASES}.")
    return _checked(leaves[0], path)


def _is_family(cls: object) -> TypeGuard[type[Family]]:
    return isinstance(cls, type) and issubclass(cls, Family)


def _checked(cls: object, source: str) -> type[Family]:
    if not _is_family(cls):
        raise UsageError(f"{source} is not a family. Name a subclass of {_BASES}.")
    if inspect.isabstract(cls):
        missing = ", ".join(sorted(cls.__abstractmethods__))
        raise UsageError(f"The family in {source} is incomplete. Write its methods: {missing}.")
    if not re.fullmatch(r"[\w-]+", str(getattr(cls, "name", ""))):
        raise UsageError(f"The family in {source} needs a `name` of letters, digits and dashes.")
    if not isinstance(getattr(cls, "dial", None), Dial | property):
        raise UsageError(f'The family in {source} needs a dial, such as: dial = ogive.Dial("size", 1, 100)')
    return cls
