"""What an object holds, read without running its properties."""

import hashlib
import inspect
import json
import re
from collections import deque
from collections.abc import Sized
from contextlib import suppress
from enum import Enum
from functools import cached_property, partialmethod
from numbers import Number
from pathlib import PurePath
from types import FunctionType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

MISSING = "<missing>"
MAPPINGS = (dict, MappingProxyType)
CONTAINERS = (list, tuple, set, frozenset, deque, *MAPPINGS)

_PLAIN = (type(None), str, Number, PurePath, Enum, range)
_BULK = 1000  # Items.
_CREDENTIAL = re.compile(
    r"(api[_-]?key|secret[_-]?key|password|authorization|(auth|access|api|bearer|hf)[_-]?token)$",
    re.IGNORECASE,
)
# Their objects differ from one process to the next, and set nothing about a player.
_PLUMBING = re.compile(
    r"_?(aiohttp\.connector|asyncio|concurrent|contextvars|http\.cookiejar|httpcore\d*|io|logging|loguru"
    r"|multiprocessing|numpy\.random|os|queue|random|rich|socket|ssl|structlog|tempfile|thread|threading|tqdm"
    r"|urllib3\._collections|weakref)(\.|$)"
)


def plain_text(value: object) -> str | None:
    """None for a value that holds others."""
    if isinstance(value, re.Pattern):
        return repr((value.pattern, value.flags))
    if isinstance(value, bytes):
        return f"bytes {hashlib.sha256(value).hexdigest()}"
    if type(value).__name__ == "ClientState":  # Whether an httpx client has been used yet.
        return "ClientState"
    return repr(value) if isinstance(value, _PLAIN) else None


def bulk_text(container: Sized) -> str | None:
    """A large table of plain data as JSON, which is far quicker than a walk through it."""
    if len(container) > _BULK:
        with suppress(TypeError, ValueError, RecursionError):
            return json.dumps(container)
    return None


def is_credential(name: object) -> bool:
    return isinstance(name, str) and bool(_CREDENTIAL.search(name[-20:]))


def is_plumbing(value: object) -> bool:
    return bool(_PLUMBING.match(str(type(value).__module__)))


def attributes_of(value: object) -> dict[str, object]:
    """Its own, in slots too, without what a `cached_property` has kept."""
    found: dict[str, object] = {}
    for cls in type(value).__mro__:
        if "__slots__" in vars(cls):
            slots = (name for name, each in vars(cls).items() if isinstance(each, MemberDescriptorType))
            found |= {name: attribute(value, name) for name in slots}
    with suppress(AttributeError):
        found |= object.__getattribute__(value, "__dict__")
    return {name: found[name] for name in sorted(found, key=str) if not _is_cached(value, name)}


def attribute(value: object, name: str) -> object:
    """A method or a property comes as its class holds it."""
    found = inspect.getattr_static(type(value) if _is_cached(value, name) else value, name, MISSING)
    if isinstance(found, MemberDescriptorType) and not isinstance(value, type):
        try:
            return found.__get__(value)
        except AttributeError:
            return MISSING
    return found


def is_computed(value: object, name: str) -> bool:
    """Whether looking the attribute up runs code, as for a method, and does not just fetch a value."""
    if isinstance(value, ModuleType):
        return False
    found = attribute(value, name)
    if found is MISSING:
        return hasattr(type(value), "__getattr__") or isinstance(value, MethodType)
    if isinstance(value, type) or name not in attributes_of(value):
        return hasattr(type(found), "__get__")
    return False


def method_function(member: object) -> FunctionType | None:
    """The function behind a method or a property of any kind."""
    inner: Any = member
    if isinstance(member, property):
        inner = member.fget
    elif isinstance(member, cached_property | partialmethod):
        inner = member.func
    elif isinstance(member, staticmethod | classmethod):
        inner = member.__func__
    if not isinstance(inner, FunctionType) and hasattr(type(inner), "__get__"):
        inner = attribute(inner, "__wrapped__")  # As under `functools.cache`.
    return inner if isinstance(inner, FunctionType) else None


def pickled_parts(value: object) -> list[object] | None:
    """What a compiled type, such as an array or a date, says that it holds. None if it will not say."""
    try:
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced]
        return [*reduced[1:3], *(list(items or ()) for items in reduced[3:5])]
    except Exception:
        return None


def _is_cached(value: object, name: str) -> bool:
    return any(isinstance(vars(cls).get(name), cached_property) for cls in type(value).__mro__)
