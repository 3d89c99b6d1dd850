"""Follows a function to the code and the values that it uses, and sorts those into settings and state.

State is what may differ for one and the same function: what its own code alters, and the insides of a
library's objects. What it only writes to, such as a log, is neither.
"""

import hashlib
import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any

from ogive.core.fingerprint import package_of
from ogive.core.snapshot import sources, values
from ogive.core.snapshot.scopes import bound_arguments, closure_of, environment_read, used_values
from ogive.core.snapshot.uses import Use, uses_of
from ogive.core.snapshot.values import CONTAINERS, MAPPINGS

_MAX_DEPTH = 40  # What lies deeper is put off, so that the stack stays short.
_MAX_LIBRARY_DEPTH = 8
_WRITING = frozenset(("append", "appendleft", "add", "extend", "insert", "update", "clear", "discard"))
_ALTERING = _WRITING | {"pop", "popleft", "popitem", "setdefault", "remove"}
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
_FIELD_TABLES = ("__dataclass_fields__", "__pydantic_fields__")

_log = logging.getLogger(__name__)

_PROCESS = secrets.token_hex(8)
_unreadable_objects: dict[int, object] = {}  # Holding each keeps its id from being reused.


@dataclass
class Snapshot:
    code: str = ""  # A hash of the user's code and its settings.
    state: dict[str, str] = field(default_factory=dict)  # Hashes, by the name that the code uses.
    unreadable: set[str] = field(default_factory=set)  # State that is known only by its identity.
    # What went into these.
    functions: set[CodeType] = field(default_factory=set)
    plain_values: list[object] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)


def take_snapshot(function: Callable[..., object], own_package: str | None = None) -> Snapshot:
    """Two walks, since the code that alters a value may be met after the value."""
    package = own_package or package_of(function)
    first = _Walk(package, _Survey())
    first.run(function)
    second = _Walk(package, first.survey)
    code = second.run(function)
    state = {name: _hash(sorted(parts)) for name, parts in sorted(second.state.items())}
    return replace(second.found, code=code, state=state)


@dataclass
class _Survey:
    """What the user's code does, anywhere."""

    altered: set[tuple[int, str]] = field(default_factory=set)  # A holder's id, and a name in it or "".
    attributes_read: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Place:
    name: str
    in_state: bool = False
    depth: int = 0
    library_depth: int = 0


class _Walk:
    """Each method returns a text that is equal for values that are alike."""

    def __init__(self, package: str, survey: _Survey) -> None:
        self.survey = _Survey(set(survey.altered), set(survey.attributes_read))
        self.found = Snapshot()
        self.state: defaultdict[str, set[str]] = defaultdict(set)
        self._package = package
        self._is_own = cache(lambda module: sources.is_own(str(module), package))
        self._known = survey
        self._put_off: list[tuple[Callable[[_Place], str], _Place]] = []
        self._texts: dict[tuple[object, ...], tuple[str, object]] = {}

    def run(self, function: object) -> str:
        parts = [self.call(function, (), {}, _Place("the function"))]
        for number, (describe, place) in enumerate(self._put_off):  # The list grows meanwhile.
            text = describe(replace(place, depth=0))
            if place.in_state:
                self.state[place.name].add(f"{number} {text}")
            else:
                parts.append(text)
        return _hash(parts)

    def _later(self, describe: Callable[[_Place], str], place: _Place) -> str:
        self._put_off.append((describe, place))
        return "later"

    def describe(self, value: object, place: _Place) -> str:
        try:
            return self._describe(value, place)
        except Exception:  # An object's own `__repr__` or `items` may raise anything.
            _log.debug("Cannot read %s.", place.name, exc_info=True)
            return self._unreadable(value, place)

    def _describe(self, value: object, place: _Place) -> str:
        plain = values.plain_text(value)
        if plain is not None:
            self.found.plain_values.append(value)
            return plain
        if place.depth > _MAX_DEPTH:
            return self._later(partial(self.describe, value), place)
        place = replace(place, depth=place.depth + 1)
        if not place.in_state and (id(value), "") in self._known.altered:
            return self._as_state(value, place)
        return self._once([value], place, partial(self._whole, value, place))

    def _once(self, objects: Sequence[object], place: _Place, describe: Callable[[], str]) -> str:
        key = (*map(id, objects), place.in_state, bool(place.library_depth))
        if key not in self._texts:
            self._texts[key] = "cycle", objects  # Holding them keeps their ids from being reused.
            self._texts[key] = describe(), objects
        return self._texts[key][0]

    def _as_state(self, value: object, place: _Place) -> str:
        text = self.describe(value, replace(place, in_state=True))
        if place.in_state:
            return text
        self.state[place.name].add(text)
        return "state"

    def _unreadable(self, value: object, place: _Place) -> str:
        if place.library_depth:
            return "unreadable"
        _unreadable_objects[id(value)] = value
        self.found.unreadable.add(place.name)
        self.state[place.name].add(f"{_PROCESS} {id(value)}")
        return "state"

    def _whole(self, value: Any, place: _Place) -> str:
        if isinstance(value, CONTAINERS):
            return self._container(value, place)
        if isinstance(value, partial):
            return self.call(value.func, value.args, value.keywords, place)
        if isinstance(value, FunctionType | MethodType):
            return self.call(value, (), {}, place)
        if isinstance(value, BuiltinMethodType | MethodWrapperType):
            return _hash([value.__name__, self.describe(value.__self__, place)])
        if isinstance(value, ModuleType):
            return self._namespace(vars(value), place) if self._is_own(value.__name__) else value.__name__
        if isinstance(value, type):
            return self._class(value, place)
        if self._is_own(type(value).__module__):
            return self._own_object(value, place)
        return self._library_object(value, place)

    def _container(self, value: Any, place: _Place) -> str:
        if text := values.bulk_text(value):
            self.found.plain_values.append(text)
            return _hash([text])
        if isinstance(value, MAPPINGS):
            items = [(key, each) for key, each in list(value.items()) if not values.is_credential(key)]
            parts = [f"{self.describe(key, place)}: {self.describe(each, place)}" for key, each in items]
        else:
            parts = [self.describe(each, place) for each in list(value)]
        unordered = isinstance(value, set | frozenset) or (
            place.library_depth and isinstance(value, MAPPINGS)
        )
        return _hash([self.describe(type(value), place), *(sorted(parts) if unordered else parts)])

    def _namespace(self, names: dict[str, Any], place: _Place) -> str:
        uses = [Use(name, True) for name in sorted(names) if not name.startswith("__")]
        return _hash(f"{use.name}={self._follow(use, names, names[use.name], place)}" for use in uses)

    def _class(self, cls: type, place: _Place, instance: object = None) -> str:
        """With an instance, its methods as they would run on that, and not the code that made it."""
        parts = [cls.__qualname__]
        for base in (base for base in cls.__mro__ if self._is_own(base.__module__)):
            if instance is None:
                parts.append(self._once([base, None], place, partial(sources.class_text, base)))
            for name, member in list(vars(base).items()):
                named = replace(place, name=f"{base.__name__}.{name}")
                if values.method_function(member):
                    if instance is None or name not in _CONSTRUCTORS:
                        parts.append(
                            name + self._method(member, cls if instance is None else instance, named)
                        )
                elif name in _FIELD_TABLES and instance is None:
                    parts.append(self._as_state(member, replace(place, name=base.__name__)))
                elif not name.startswith(("__", "_abc_")) and not hasattr(type(member), "__get__"):
                    parts.append(name + self._held(base, name, member, named))
        return _hash(parts)

    def _own_object(self, value: object, place: _Place) -> str:
        parts = [self._class(type(value), place, value)]
        for name, held in values.attributes_of(value).items():
            named = replace(place, name=f"{place.name}.{name}")
            # What no code reads by name may be a time or an id as well as a setting.
            is_setting = name in self._known.attributes_read
            parts.append(name + self._held(value, name, held, named, is_state=not is_setting))
        return _hash(parts)

    def _library_object(self, value: object, place: _Place) -> str:
        kind = type(value).__qualname__
        if values.is_plumbing(value) or place.library_depth > _MAX_LIBRARY_DEPTH:
            return kind
        attributes = values.attributes_of(value)
        attributes.pop("_platform", None)  # The providers' clients fill it in at their first request.
        if isinstance(attributes.get("__wrapped__"), FunctionType):  # A library's decorator.
            return self.call(value, (), {}, place)
        # Inside another object, an empty one may be a model's weights, which would take minutes to read.
        if attributes or (place.library_depth and type(value).__dictoffset__):
            return kind + self._insides(attributes, place)
        parts = values.pickled_parts(value)
        return kind + (self._unreadable(value, place) if parts is None else self._insides(parts, place))

    def _insides(self, parts: object, place: _Place) -> str:
        return self._as_state(parts, replace(place, library_depth=place.library_depth + 1))

    def _held(self, holder: object, name: str, value: object, place: _Place, is_state: bool = False) -> str:
        if values.is_credential(name):
            return ""
        if is_state or (id(holder), name) in self._known.altered:
            return self._as_state(value, place)
        return self.describe(value, place)

    def _method(self, member: object, owner: object, place: _Place) -> str:
        """`owner` is an instance, or a class whose instances are not made yet."""
        first = [owner]
        if isinstance(member, classmethod):
            first = [owner if isinstance(owner, type) else type(owner)]
        elif isinstance(member, staticmethod) or isinstance(owner, type):
            first = []
        return self.call(values.method_function(member), first, {}, place)

    def call(
        self, function: Any, args: Sequence[object], keywords: Mapping[str, object], place: _Place
    ) -> str:
        """A function with some of its arguments given."""
        if isinstance(function, MethodType):
            return self.call(function.__func__, [function.__self__, *args], keywords, place)
        if place.depth > _MAX_DEPTH:
            return self._later(partial(self.call, function, args, keywords), place)
        wrapped = values.attribute(function, "__wrapped__")
        if isinstance(function, FunctionType) and self._is_own(function.__globals__.get("__name__", "")):
            inside = replace(place, depth=place.depth + 1, library_depth=0)
            describe = partial(
                self._own_function, function, bound_arguments(function, args, keywords), inside
            )
            return self._once([function, *args, keywords or None], place, describe)
        if self._is_own(type(function).__module__) and not isinstance(function, partial):
            method = values.attribute(type(function), "__call__")
            if isinstance(method, FunctionType):
                return self.call(method, [function, *args], keywords, place)
        if isinstance(wrapped, FunctionType):  # A library's decorator.
            return self.call(wrapped, args, keywords, place) + self._library_settings(function, place)
        given = [self.describe(each, place) for each in args]
        given += [name + self._held(keywords, name, each, place) for name, each in sorted(keywords.items())]
        if not isinstance(function, FunctionType):
            return _hash([self.describe(function, place), *given])
        return _hash([function.__qualname__, self._library_settings(function, place), *given])

    def _library_settings(self, function: object, place: _Place) -> str:
        """What a library made a function or a decorator from, as in `@with_model(MODEL)`."""
        if isinstance(function, FunctionType):
            held = {name: value for name, (_, value) in closure_of(function).items()}
        else:
            held = values.attributes_of(function)
            held.pop("cache_parameters", None)  # Of `functools.cache`, which changes no result.
        wrapped = values.attribute(function, "__wrapped__")
        held = {name: value for name, value in held.items() if value is not wrapped and name[:2] != "__"}
        return self._insides(held, place) if held else ""

    def _own_function(self, function: FunctionType, arguments: Mapping[str, object], place: _Place) -> str:
        code = function.__code__
        uses = uses_of(code)
        self.found.functions.add(code)
        self.survey.attributes_read |= uses.attributes
        parts = [sources.code_text(code), *self._imported(function)]
        for use, holder, value in used_values(function, arguments):
            if text := self._follow(use, holder, value, place):
                parts.append(f"{use.name}.{'.'.join(use.attributes)}={text}")
        for name, setting in environment_read(code).items():
            self.state[f"${name}"].add(setting)
        return _hash(parts)

    def _imported(self, function: FunctionType) -> Iterator[str]:
        package = function.__globals__.get("__package__")
        for module in sorted(uses_of(function.__code__).imports):
            if text := sources.module_text(module, package, self._package):
                self.found.imports.add(module)
                yield text

    def _follow(self, use: Use, holder: object, value: object, place: _Place) -> str:
        """Only the attribute that is used counts, so that `args.model` does not bring in `args.trials`."""
        name, place = use.name, replace(place, name=use.name)
        for attribute in use.attributes:
            if (id(holder), name) in self._known.altered:
                break
            if isinstance(value, CONTAINERS) and attribute in _ALTERING:
                self.survey.altered.add((id(value), ""))
                if attribute in _WRITING:
                    return ""
            if isinstance(value, ModuleType) and not self._is_own(value.__name__):
                return value.__name__
            found = values.attribute(value, attribute)
            if values.is_computed(value, attribute):
                if values.method_function(found):
                    return self._method(found, value, place)
                break
            holder = vars(value) if isinstance(value, ModuleType) else value
            name, value, place = attribute, found, replace(place, name=f"{place.name}.{attribute}")
        else:
            if use.action == "assign" and holder is not None:
                self.survey.altered.add((id(holder), name))
                return ""
            if use.action == "set item" and isinstance(value, CONTAINERS):
                self.survey.altered.add((id(value), ""))
                return ""
        return self._held(holder, name, value, place)


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:16]
