"""Values that a user gives as a flag's text or as a Python argument. Messages name the flag."""

import math
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import TypeAlias

from ogive.core.errors import UsageError

Amount: TypeAlias = float | str  # As in 0.05 or "5%".

MAX_COUNT = 10**9


def parse_amount(given: Amount, option: str) -> float:
    """A number from 0 up, as in 0.05 or 5%."""
    text = str(given)
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise UsageError(f"Cannot use {given!r} for {option}. Give a number from 0 up, as in 0.05 or 5%.")
    return number / 100 if "%" in text else number


def whole_number(given: object, option: str, minimum: int = 1) -> int:
    if not isinstance(given, Real) or not minimum <= float(given) <= MAX_COUNT or float(given) % 1:
        raise UsageError(f"{option} is {given!r}. Give a count from {minimum} to {MAX_COUNT:,}.")
    return round(float(given))


def plain_number(given: object, option: str) -> float | None:
    if given is None:
        return None
    if not isinstance(given, Real):
        raise UsageError(f"{option} is {given!r}. Give a number.")
    return float(given)


def full_marks(out_of: float | None) -> float | None:
    out_of = plain_number(out_of, "--out-of")
    if out_of is not None and not 0 < out_of < math.inf:
        raise UsageError(f"--out-of is {out_of:g}. Give the full marks: a number above 0.")
    return out_of


def pass_rate(at: Amount | None) -> float | None:
    if at is None:
        return None
    rate = parse_amount(at, "--at")
    if not 0 < rate < 1:
        raise UsageError(f"Cannot use {at!r} for --at. Give a pass rate between 0 and 1, as in 0.8 or 80%.")
    return rate


def check_outputs(sources: Iterable[Path], outputs: Iterable[Path]) -> None:
    taken = {source.resolve() for source in sources}
    for output in outputs:
        if output.resolve() in taken or (output.exists() and output.suffix in (".sqlite", ".eval", ".jsonl")):
            raise UsageError(f"Writing {output} would replace results. Choose another name.")
        taken.add(output.resolve())
