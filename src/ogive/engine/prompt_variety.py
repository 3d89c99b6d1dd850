"""Counts a family's distinct prompts, since a study of a few prompts has only a few items."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ogive.core.cases import Draw
from ogive.core.family import Family
from ogive.core.plugin_exits import exits_refused

_MAX_DRAWS = 100
_MIN_DRAWS = 4
# For a level: until a prompt has come twice, and in all. A slow generator gets fewer draws.
_SECONDS_TO_REPEAT, _SECONDS = 0.1, 2.0
_FEW = 0.5  # Of 100 cases, half are distinct when there are about 60 prompts.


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
    with exits_refused(family.name):
        drawn = {level: _contents(family, seed, level) for level in levels}
    counts = [LevelVariety(level, len(each), len(set(each))) for level, each in drawn.items()]
    poor = sum(each.distinct <= _FEW * each.drawn for each in counts)
    one_of_many = len(levels) == 1 < len(family.dial.spread(2))
    everything = [content for each in drawn.values() for content in each]
    return Variety(one_of_many or poor <= len(counts) / 2, len(everything), len(set(everything)), counts)


def _contents(family: Family, seed: str, level: float) -> list[str]:
    found: list[str] = []
    began = time.monotonic()
    for index in range(_MAX_DRAWS):
        allowed = _SECONDS if len(set(found)) < len(found) else _SECONDS_TO_REPEAT
        if index >= _MIN_DRAWS and time.monotonic() - began > allowed:
            break
        found.append(family.generate(Draw.of(seed, family.name, family.version, level, index)).content())
    return found
