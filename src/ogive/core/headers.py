"""Extra HTTP headers. Their values may be keys, so no message and no printed command holds one."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

from ogive.core.errors import UsageError

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_BY_CLIENT = ("content-length", "content-type", "transfer-encoding")
_FLAG = "--header"
_UNREADABLE = (
    "Cannot read a header. Write --header NAME:VALUE, with no space in the name, "
    'or headers = {NAME = "VALUE"} in a study file.'
)


def read_headers(given: object) -> dict[str, str]:
    """From a mapping, or from one or more texts of the form NAME:VALUE."""
    headers: dict[str, str] = {}
    by_lower_name: dict[str, str] = {}
    for name, text in _pairs(given):
        value = _checked_value(name, text)
        if name.lower() not in by_lower_name:
            headers[name] = by_lower_name[name.lower()] = value
        elif by_lower_name[name.lower()] != value:
            raise UsageError(f"The header {name} is given twice, with different values. Give it once.")
    return headers


def shell_command(words: Sequence[str]) -> str:
    """The words as a command, with a shell variable in place of each header's value."""
    quoted = []
    for previous, word in zip(["", *words], words, strict=False):
        if previous == _FLAG:
            quoted.append(_with_variable(word))
        elif word.startswith(f"{_FLAG}="):
            quoted += [_FLAG, _with_variable(word.partition("=")[2])]
        else:
            quoted.append(shlex.quote(word))
    return " ".join(quoted)


def _with_variable(header: str) -> str:
    name = header.partition(":")[0].strip()
    variable = re.sub(r"\W", "_", name).upper()
    return f'{shlex.quote(name)}:"$HEADER_{variable}"'


def _pairs(given: object) -> Iterable[tuple[str, object]]:
    if isinstance(given, str):
        given = [given]
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, list | tuple) and all(isinstance(each, str) and ":" in each for each in given):
        pairs = [(name.strip(), value) for name, _, value in (each.partition(":") for each in given)]
    else:
        raise UsageError(_UNREADABLE)
    if not all(isinstance(name, str) and _NAME.fullmatch(name) for name, _ in pairs):
        raise UsageError(_UNREADABLE)
    return pairs


def _checked_value(name: str, value: object) -> str:
    if name.lower() in _SET_BY_CLIENT:
        raise UsageError(f"The header {name} describes the request's body, so ogive sets it. Leave it out.")
    if not isinstance(value, str):
        raise UsageError(f"The value of the header {name} is not text. Put it in quotes.")
    value = value.strip()
    if not value:
        raise UsageError(f"The header {name} is empty. Give it a value, or set the shell variable for it.")
    if not (value.isascii() and value.isprintable()):
        raise UsageError(f"The header {name} has a line break or a character outside ASCII. Take it out.")
    return value
