"""Random whole numbers from `Random.random` alone, the one method whose stream Python promises to keep."""

from functools import lru_cache
from math import floor
from random import Random

_BITS = 53  # In one result of `Random.random`.
_SCALE = 2.0**_BITS
_ONE_DRAW = 2**20  # Below this limit, one result has bits enough to spare.


def below(limit: int, random: Random) -> int:
    """From 0 to `limit - 1`. Spare bits make the bias of the remainder negligible."""
    if limit < _ONE_DRAW:
        return floor(random.random() * _SCALE) % limit
    number = 0
    for _ in range((limit.bit_length() + 32) // _BITS + 1):
        number = number << _BITS | floor(random.random() * _SCALE)
    return number % limit


def with_digits(digits: int, random: Random) -> int:
    """A number of this many digits, and at least 2: adding 0 or multiplying by 1 is no work."""
    lowest, count = _range_of(digits)
    return lowest + below(count, random)


@lru_cache(maxsize=64)
def _range_of(digits: int) -> tuple[int, int]:
    lowest: int = max(10 ** (digits - 1), 2)
    return lowest, 10**digits - lowest


def distinct_below(limit: int, count: int, random: Random) -> list[int]:
    """`count` different numbers under `limit`, in random order. It shuffles only the places that it uses."""
    moved: dict[int, int] = {}
    numbers = []
    uniform, now_at = random.random, moved.get
    for place in range(count):
        chosen = place + floor(uniform() * (limit - place))
        numbers.append(now_at(chosen, chosen))
        moved[chosen] = now_at(place, place)
    return numbers
