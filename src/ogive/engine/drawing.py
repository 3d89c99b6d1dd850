"""Cases outside any study: to print, to play by hand, or to audit. A seed gives a study's own cases."""

import secrets
from collections.abc import Sequence

from ogive.core.cases import Draw
from ogive.core.errors import UsageError
from ogive.core.family import Family


def middle_level(family: Family) -> float:
    levels = family.design.levels or family.dial.spread(3)
    return levels[(len(levels) - 1) // 2]


def draws(
    family: Family, seed: str | None, levels: Sequence[float] | None, count: int | None
) -> dict[str, Draw]:
    """By name, `count` draws that cycle through `levels`, from a prepared family.

    Without a count: one for each level, or all the cases of a family that lists them.
    """
    secret = seed or secrets.token_hex(16)
    levels = [family.dial.check(level) for level in levels or ()]
    if (items := family.catalogue()) is not None:
        wanted = [(item.name, item.level, item.index) for item in items if not levels or item.level in levels]
        if not wanted:
            raise UsageError(f"{family.name} has no case at that level. Leave out --level.")
    else:
        levels = levels or [middle_level(family)]
        cycled = enumerate(levels[i % len(levels)] for i in range(count or len(levels)))
        wanted = [(f"case {i} at level {level:g}", level, i) for i, level in cycled]
    return {
        name: Draw.of(secret, family.name, family.version, level, index)
        for name, level, index in wanted[:count]
    }
