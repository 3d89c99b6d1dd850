"""How a function uses the names around it. It reads bytecode, since a function may have no source.

Whatever is not recognised counts as a read of the whole value, which hides nothing.
"""

import dis
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType
from typing import Literal, TypeAlias

Action: TypeAlias = Literal["read", "assign", "set item"]

_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
_CELL_LOADS = ("LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_NAME_STORES = ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_DEREF", "DELETE_DEREF")
_LOOKAHEAD = 50


@dataclass(frozen=True, order=True)
class Use:
    """`self.client.model = x` is an "assign" to the name `self` with two attributes."""

    name: str
    is_global: bool
    attributes: tuple[str, ...] = ()
    action: Action = "read"


@dataclass(frozen=True)
class Uses:
    names: frozenset[Use]
    attributes: frozenset[str]  # Those that it reads, of any object.
    imports: frozenset[str]  # Modules that its body may import. A relative one begins with dots.
    strings: frozenset[str]


@lru_cache(maxsize=4096)
def uses_of(code: CodeType) -> Uses:
    """Those of the functions and comprehensions inside it too."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    names = set(_names(code, steps))
    attributes = {step.argval for step in steps if step.opname in _ATTRIBUTE_LOADS}
    imports = set(_imports(steps))
    strings = {each for each in code.co_consts if isinstance(each, str)}
    for nested in (each for each in code.co_consts if isinstance(each, CodeType)):
        inner = uses_of(nested)
        names |= {use for use in inner.names if use.is_global or use.name in nested.co_freevars}
        attributes |= inner.attributes
        imports |= inner.imports
        strings |= inner.strings
    return Uses(frozenset(names), frozenset(attributes), frozenset(imports), frozenset(strings))


def _names(code: CodeType, steps: Sequence[dis.Instruction]) -> Iterator[Use]:
    cells = {*code.co_cellvars, *code.co_freevars}
    for index, step in enumerate(steps):
        following = steps[index + 1 : index + 1 + _LOOKAHEAD]
        if step.opname in _NAME_STORES:
            yield Use(step.argval, "GLOBAL" in step.opname, action="assign")
        elif step.opname in (*_GLOBAL_LOADS, *_CELL_LOADS):
            yield _use(step.argval, step.opname in _GLOBAL_LOADS, following)
        elif "LOAD_FAST" in step.opname:
            # From Python 3.13 one instruction may name two variables, or load a cell to make a closure.
            *first, last = step.argval if isinstance(step.argval, tuple) else [step.argval]
            yield from (
                Use(name, False) for name in first if name not in cells and "STORE" not in step.opname
            )
            if last not in cells:
                yield _use(last, False, following)


def _use(name: str, is_global: bool, following: Sequence[dis.Instruction]) -> Use:
    path = tuple(step.argval for step in takewhile(lambda step: step.opname in _ATTRIBUTE_LOADS, following))
    rest = following[len(path) :]
    match [(step.opname, step.argval) for step in rest[:2]]:
        case [("STORE_ATTR" | "DELETE_ATTR", attribute), *_] | [("COPY", 1), ("LOAD_ATTR", attribute)]:
            return Use(name, is_global, (*path, attribute), "assign")
    return Use(name, is_global, path, _action(name, rest))


def _action(name: str, following: Sequence[dis.Instruction]) -> Action:
    """What becomes of the value on top of the stack."""
    above = 0  # How many values lie on it.
    for step, after in pairwise(following):
        if step.opcode in dis.hasjrel:
            break
        if above == 1:
            updates_item = (step.opname, step.arg) == (after.opname, after.arg) == ("COPY", 2)
            if updates_item or step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR"):
                return "set item"
            in_place = step.opname == "BINARY_OP" and step.argrepr.endswith("=")
            if in_place and after.opname in _NAME_STORES and after.argval == name:
                return "assign"
        above += dis.stack_effect(step.opcode, step.arg)
        takes_item = step.opname == "BINARY_SUBSCR" or (step.opname, step.argrepr) == ("BINARY_OP", "[]")
        if above < 0 or (above == 0 and not takes_item):
            break
    return "read"


def _imports(steps: Sequence[dis.Instruction]) -> Iterator[str]:
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            module = "." * level.argval + step.argval
            yield module
            separator = "." if step.argval else ""
            yield from (f"{module}{separator}{member}" for member in members.argval or ())
