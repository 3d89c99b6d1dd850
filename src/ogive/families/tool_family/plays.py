"""A play as a user writes it, turned into a script."""

from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, TypeAlias

from ogive.core.family import Script
from ogive.core.moves import Move, ToolCall
from ogive.families.tool_family.user_errors import user_code

Play: TypeAlias = str | Iterable[tuple[str, Mapping[str, Any]] | str]
"""A reply; or calls, each a tool's name and its arguments, and then any reply.

A generator is sent each call's result, and may return its reply.
"""


def script_of(write: Callable[[], Play], place: str) -> Script:
    with user_code(place):
        steps = _steps(write())
        result = None
        while True:
            try:
                step = steps.send(result)
            except StopIteration as end:
                step = end.value or ""
            move = _move(step)
            observation = yield move
            if not move.calls:
                return
            result = observation.results[0]


def _steps(play: Play) -> Generator[object, Any, object]:
    if isinstance(play, Generator):
        return play
    return (step for step in ([play] if isinstance(play, str) else play))


def _move(step: object) -> Move:
    match step:
        case str():
            return Move(step)
        case [str(name), Mapping() as arguments]:
            return Move(calls=(ToolCall.of(name, **arguments),))
    raise TypeError(f'a step is a reply, or a call such as ("look", {{"room": 3}}), and not {step!r}')
