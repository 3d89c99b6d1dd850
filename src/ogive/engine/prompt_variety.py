"""Counts a family's distinct prompts, since a study of a few prompts has only a few items."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

from ogive.core.family import Family, draw_for
from ogive.core.plugin_exits import exits_refused

_MAX_DRAWS = 100
_MIN_DRAWS = 4
# For a level: until a prompt has come twice, and in all. A slow generator gets fewer draws. The first is CPU
# time, so that a busy machine finds the same repeats.
_SECONDS_TO_REPEAT, _SECONDS = 0.1, 2.0
_SLOW_SECONDS = 0.5  # After a level that took this long and never repeated, harder ones are left out.
_FEW = 50


@dataclass(frozen=True)
class LevelVariety:
    level: float
    drawn: int
    distinct: int


@dataclass(frozen=True)
class Variety:
    ok: bool
    drawn: int
    distinct: int
    levels: Sequence[LevelVariety]


def prompt_variety(family: Family, seed: str, levels: Sequence[float]) -> Variety:
    """The easiest levels of a sound family may have few prompts, so it fails only if most levels do.

    A prompt is a case's brief and world. A family that lists its cases is not sampled.
    """
    levels = [family.dial.check(level) for level in levels] if family.catalogue() is None else []
    drawn: dict[float, list[str]] = {}
    for level in levels:
        began = time.monotonic()
        with exits_refused(family.name):
            drawn[level] = _contents(family, seed, level)
        if time.monotonic() - began > _SLOW_SECONDS and not _repeats(drawn[level]):
            break
    one_of_many = len(levels) == 1 < len(family.dial.spread(2))
    ok = one_of_many or sum(map(_are_few, drawn.values())) <= len(levels) / 2
    counts = [LevelVariety(level, len(each), len(set(each))) for level, each in drawn.items()]
    everything = [content for each in drawn.values() for content in each]
    return Variety(ok, len(everything), len(set(everything)), counts)


def _contents(family: Family, seed: str, level: float) -> list[str]:
    found: list[str] = []
    began, cpu_before = time.monotonic(), time.thread_time()
    for index in range(_MAX_DRAWS):
        if time.monotonic() - began > _SECONDS:
            break
        if (
            index >= _MIN_DRAWS
            and time.thread_time() - cpu_before > _SECONDS_TO_REPEAT
            and not _repeats(found)
        ):
            break
        found.append(family.generate(draw_for(family, seed, level, index)).content())
    return found


def _repeats(contents: Sequence[str]) -> int:
    """How many pairs of them are equal."""
    return sum(comb(count, 2) for count in Counter(contents).values())


def _are_few(contents: Sequence[str]) -> bool:
    """Whether they repeat more often than draws from `_FEW` prompts would."""
    return _repeats(contents) > comb(len(contents), 2) / _FEW
