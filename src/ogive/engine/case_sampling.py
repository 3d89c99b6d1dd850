"""Cases outside any study: to print, to play by hand, or to audit. A seed gives a study's own cases."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from ogive.core.cases import Draw, Item
from ogive.core.errors import UsageError
from ogive.core.family import Family, draw_for
from ogive.core.json_encoding import as_stored
from ogive.engine.episode import Limits
from ogive.engine.item_chooser import in_playing_order
from ogive.families.registry import family_label


def random_seed() -> str:
    return secrets.token_hex(16)


def draws(
    family: Family, seed: str | None, levels: Sequence[float] | None, count: int | None
) -> dict[str, Draw]:
    """By name, `count` draws that cycle through `levels`, from a prepared family.

    Without a count: one for each level, or all the cases of a family that lists them.
    """
    secret = seed or random_seed()
    levels = [family.dial.check(level) for level in levels or ()]
    items = _listed(family, levels, secret)
    if items is None:
        levels = levels or [_middle_level(family)]
        cycled = enumerate(levels[i % len(levels)] for i in range(count or len(levels)))
        items = [Item(f"case {index} at level {level:g}", level, index) for index, level in cycled]
    return {i.name: draw_for(family, secret, i.level, i.index) for i in items[:count]}


def nth_draw(family: Family, secret: str, level: float | None, number: int) -> Draw:
    """One of an endless sequence, which starts again at the end of a family's list."""
    items = _listed(family, as_levels(level), secret)
    if items:
        item = items[number % len(items)]
        level, number = item.level, item.index
    if level is None:
        level = _middle_level(family)
    return draw_for(family, secret, level, number)


def as_levels(level: float | None) -> list[float]:
    return [] if level is None else [level]


def sample_records(
    family: Family, seed: str | None, level: float | None, count: int, *, key: bool
) -> Iterator[dict[str, Any]]:
    """With its keys, a case carries a seed that was drawn here, so that `ogive import` needs no other."""
    secret, listed = seed or random_seed(), family.catalogue() is not None
    for draw in draws(family, secret, as_levels(level), count).values():
        case = family.generate(draw)
        record: dict[str, Any] = {
            "id": case.identify(draw),
            "family": family_label(family),
            "family_version": family.version,
            "level": draw.level,
        }
        if not listed:
            record["index"] = draw.index
        record["prompt"] = Limits.of(family).stated_in(case.brief, family).prompt
        if case.brief.tools:
            record["tools"] = case.brief.tools
        if key:
            record |= {"key": case.key, "tags": case.tags}
        if key and not seed:
            record["seed"] = secret
        yield as_stored(record)


def _listed(family: Family, levels: Sequence[float], secret: str) -> list[Item] | None:
    catalogue = family.catalogue()
    if catalogue is None:
        return None
    items = [item for item in catalogue if not levels or item.level in levels]
    if not items:
        raise UsageError(f"{family.name} has no case at that level. Leave the level out.")
    return in_playing_order(family, items, secret)


def _middle_level(family: Family) -> float:
    levels = family.design.levels or family.dial.spread(3)
    return levels[(len(levels) - 1) // 2]
