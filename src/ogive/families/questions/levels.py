"""A question file's levels, and the dial that they make."""

import re
from collections.abc import Collection, Sequence

from ogive.core.cases import Dial
from ogive.core.errors import UsageError
from ogive.core.text import clip
from ogive.families.questions.records import Record, cell_text

_DECIMALS = 6
_LEVEL = re.compile(r"(?i)\s*(?:level )?([-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:e[-+]?0?\d)?)\s*")


def read_levels(rows: Sequence[Record], column: str | None) -> list[float] | None:
    """Each row's level, or None if no row has a number for one."""
    texts = [cell_text(row.fields.get(column or "")) or "" for row in rows]
    if not any(map(_LEVEL.fullmatch, texts)):
        return None
    levels = []
    for row, text in zip(rows, texts, strict=True):
        found = _LEVEL.fullmatch(text)
        if not found:
            raise UsageError(
                f"{row.place}: the level {clip(text, 40)!r} is not a number such as 3 or 2.5, as others are. "
                "Fix it, or set the option level=none."
            )
        level = round(float(found[1]), _DECIMALS)
        levels.append(int(level) if level.is_integer() else level)
    return levels


def dial_of(levels: Collection[float], log: bool) -> Dial:
    """With the largest step, of 1, 0.1 and so on, that reaches every level."""
    if log and min(levels) <= 0:
        raise UsageError("The option log needs a level above 0 for every question. Leave it out.")
    decimals = next(n for n in range(_DECIMALS + 1) if all(round(level, n) == level for level in levels))
    return Dial("level", min(levels), max(levels), 10**-decimals, log)
