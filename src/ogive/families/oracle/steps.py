"""The steps that hidden functions are made of, and how a menu and a chain of them are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from random import Random

from ogive.families.oracle.reference_search import SIZE


class StepKind(Enum):
    """Two steps of one kind, one after the other, are about as simple as one step."""

    LINEAR = auto()  # a * v + b, on the even values and on the odd ones.
    MODULO_99 = auto()  # Swapping the digits multiplies by 10 modulo 99, and halving by 50.
    REVERSAL = auto()  # Reverses a range of values.
    ONES_DIGIT = auto()  # Leaves the tens digit alone.


@dataclass(frozen=True)
class ChainStep:
    """A one-to-one map of 0..99, which lets the search run a chain backwards."""

    text: str
    kind: StepKind
    mixing: bool  # Whether it changes the distance between nearly all neighbouring values.
    values: tuple[int, ...]


def _step(text: str, kind: StepKind, rule: Callable[[int], int], mixing: bool = False) -> ChainStep:
    return ChainStep(text, kind, mixing, tuple(rule(v) % SIZE for v in range(SIZE)))


def _add(k: int) -> ChainStep:
    return _step(f"add {k}", StepKind.LINEAR, lambda v: v + k)


def _add_if_even(k: int) -> ChainStep:
    return _step(f"if v is even, add {k}", StepKind.LINEAR, lambda v: v + k if v % 2 == 0 else v)


def _multiply(k: int) -> ChainStep:
    return _step(f"multiply by {k}", StepKind.LINEAR, lambda v: v * k, mixing=True)


def _reverse_up_to(last: int) -> ChainStep:
    text = f"if v is at most {last}, replace v by {last} - v"
    return _step(text, StepKind.REVERSAL, lambda v: last - v if v <= last else v)


def _reverse_from(first: int) -> ChainStep:
    total = first + SIZE - 1
    text = f"if v is at least {first}, replace v by {total} - v"
    return _step(text, StepKind.REVERSAL, lambda v: total - v if v >= first else v)


_HALVE = _step(
    "replace v by v / 2 if v is even, or by (v + 99) / 2 if v is odd",
    StepKind.MODULO_99,
    lambda v: v // 2 if v % 2 == 0 else (v + 99) // 2,
    mixing=True,
)
_SWAP_DIGITS = _step(
    "swap the tens digit and the ones digit (47 becomes 74, 3 becomes 30, and 30 becomes 3)",
    StepKind.MODULO_99,
    lambda v: v % 10 * 10 + v // 10,
    mixing=True,
)
_ADD_DIGITS = _step(
    "replace the ones digit by the last digit of the sum of both digits (23 becomes 25, and 47 becomes 41)",
    StepKind.ONES_DIGIT,
    lambda v: v // 10 * 10 + (v // 10 + v % 10) % 10,
)
_COMPLEMENT_ONES = _step(
    "replace the ones digit d by 9 - d (47 becomes 42)",
    StepKind.ONES_DIGIT,
    lambda v: v // 10 * 10 + 9 - v % 10,
)

# A menu takes one step from each row.
_CHOICES = (
    [_add(k) for k in range(11, 50, 2)],
    [_add_if_even(k) for k in range(12, 50, 2)],
    [_multiply(k) for k in (3, 7, 9)],
    [_multiply(k) for k in (13, 17, 19, 23)],
    [_HALVE],
    [_SWAP_DIGITS],
    [_reverse_up_to(last) for last in range(40, 70)],
    [_reverse_from(first) for first in range(30, 60)],
    [_ADD_DIGITS],
    [_COMPLEMENT_ONES],
)
STEPS_BY_TEXT = {step.text: step for row in _CHOICES for step in row}


def draw_menu(random: Random) -> list[ChainStep]:
    return [random.choice(row) for row in _CHOICES]


def draw_chain(random: Random, menu: Sequence[ChainStep], depth: int) -> list[ChainStep]:
    """A chain whose neighbouring steps differ in kind, and of which half mix, rounded up or down."""
    while True:
        chain = [random.choice(menu)]
        while len(chain) < depth:
            chain.append(random.choice([step for step in menu if step.kind is not chain[-1].kind]))
        if sum(step.mixing for step in chain) in (depth // 2, (depth + 1) // 2):
            return chain
