"""Makes a command's function into a public one, whose errors and warnings name arguments and not flags."""

import inspect
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeAlias, TypeVar

from ogive._statistics.result import Result
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError

OnRead: TypeAlias = Callable[[str], None]
"""Is given each line that says how a table was understood."""

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=Result)

_SUGGESTED_WORD = r"(?:none|point|comma|wald|tier|resolved)\b|(?:score|cost)(?=\.)"
_CONDITION = r"[^\s=]+=[^\s,]*?(?=\.?(?:\s|$))"
# A flag, with its value where a message suggests one.
_FLAG = re.compile(
    r"(?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?!\w)"
    rf"(?: (?P<value>{_SUGGESTED_WORD}|{_CONDITION}))?"
)
_SWITCHES = {"higher_is_better": "lower_is_better=False", "linear": "log=False"}
_SWITCHES |= {name: f"{name}=True" for name in ("lower_is_better", "log", "pool", "threshold", "all_pairs")}
# These say how a result was reached. Any other caveat may mean that it is not what its reader expects.
_DESCRIPTIONS = {
    *("baselines", "clustered", "clusters", "holm-over-groups", "holm-per-family"),
    *("items", "own-measure", "same-questions", "thresholds-only"),
}


def for_python(
    name: str, function: Callable[Concatenate[OnRead, _Arguments], _Result]
) -> Callable[_Arguments, _Result]:
    signature = inspect.signature(function)
    _, *parameters = signature.parameters.values()
    names = [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_POSITIONAL]
    reworded = partial(with_argument_names, arguments=names)

    @wraps(function)
    def public(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        for keyword in keywords:
            if keyword not in names:
                raise UsageError.unknown("keyword", keyword, names)
        read: list[str] = []
        with reworded_errors(reworded):
            result = function(read.append, *arguments, **keywords)
        result._read, result._reworded = read, reworded
        warn(result._caveats, reworded)
        return result

    public.__name__ = public.__qualname__ = name
    public.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return public


def with_argument_names(text: str, arguments: Collection[str]) -> str:
    """Flags that are none of these arguments belong to another command or program, and stay."""

    def as_argument(flag: re.Match[str]) -> str:
        name, value = flag["name"].replace("-", "_"), flag["value"]
        name = "pass_" if name == "pass" else name
        switch = _SWITCHES.get(name)
        if switch and switch.partition("=")[0] in arguments:
            return f"{switch} {value}" if value else switch
        if name not in arguments:
            return flag[0]
        return f"{name}={value!r}" if value else f"`{name}`"

    return _FLAG.sub(as_argument, text)


@contextmanager
def reworded_errors(reworded: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(reworded(str(error))) from None


def warn(caveats: Iterable[Caveat], reworded: Callable[[str], str]) -> None:
    """The warnings point at the line that called the public function."""
    for text in dict.fromkeys(caveat.text for caveat in caveats if caveat.code not in _DESCRIPTIONS):
        warnings.warn(reworded(text).removeprefix("Warning: "), RuntimeWarning, stacklevel=3)
