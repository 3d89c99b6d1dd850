"""What a function player may return in place of plain text."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import SupportsFloat

from ogive.core.errors import UsageError
from ogive.core.moves import Finish

_MAX_TOKENS = 10**12
# ogive's own words, and those of the APIs that a function is likely to pass on.
_STOPS = {
    Finish.COMPLETE: ("complete", "completed", "stop", "end_turn", "stop_sequence", "tool_calls", "tool_use"),
    Finish.TRUNCATED: ("truncated", "length", "max_tokens", "max_output_tokens"),
    Finish.REFUSED: ("refused", "refusal", "content_filter"),
}
_FINISH_OF = {word: finish for finish, words in _STOPS.items() for word in words}


@dataclass(frozen=True)
class Reply:
    """A function player's text, with what it used and why it ended. None is unknown, never zero.

    `stop` is "complete", "truncated" or "refused", or an API's word for one, such as "length".

    >>> import ogive
    >>> ogive.Reply("ANSWER: 4", input_tokens=52, output_tokens=6, cost_usd=0.0002, stop="end_turn").text
    'ANSWER: 4'
    """

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    stop: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise UsageError(f'A Reply\'s text is {type(self.text).__name__}. Give text, or "" for none.')
        # As plain numbers, since NumPy's and Decimal cannot be stored.
        object.__setattr__(self, "input_tokens", _count("input_tokens", self.input_tokens))
        object.__setattr__(self, "output_tokens", _count("output_tokens", self.output_tokens))
        object.__setattr__(self, "cost_usd", _dollars(self.cost_usd))
        finish_of(self.stop)


def finish_of(stop: object) -> Finish:
    if stop is None:
        return Finish.COMPLETE
    if not (isinstance(stop, str) and stop.lower() in _FINISH_OF):
        raise UsageError.unknown("stop", str(stop), _FINISH_OF)
    return _FINISH_OF[stop.lower()]


def _count(name: str, value: object) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= _MAX_TOKENS:
        raise UsageError(f"A Reply's {name} is {value!r}. Give a whole number from 0, or None if unknown.")
    return int(value)


def _dollars(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, SupportsFloat) or not 0 <= float(value) < math.inf:
        raise UsageError(f"A Reply's cost_usd is {value!r}. Give dollars, from 0, or None if unknown.")
    return float(value)
