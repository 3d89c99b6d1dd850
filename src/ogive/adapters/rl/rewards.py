"""Cases as plain records, and a plain function that scores a reply to one."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ogive.core.cases import Brief, Case
from ogive.core.errors import UsageError
from ogive.core.family import Host
from ogive.core.moves import Move
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.engine.blocking import LoopThread
from ogive.engine.drawing import sample_records
from ogive.engine.grading import judge
from ogive.families.registry import load_family

_family = lru_cache(maxsize=32)(load_family)


def sample(
    family: str, level: float | None = None, *, seed: int | str | None = None, count: int = 1
) -> list[dict[str, Any]]:
    """Cases as `ogive sample --key` prints them. Show a learner the `prompt` alone."""
    chosen = load_family(family)
    with LoopThread() as loop:
        loop.wait(chosen.prepare(Host()))
    return list(sample_records(chosen, None if seed is None else str(seed), level, count, key=True))


def reward(family: str, case: Mapping[str, Any], reply: str) -> float:
    """The score of a reply, from 0 to 1, to a sampled case of a single-turn family.

    >>> import ogive
    >>> (case,) = ogive.sample("arithmetic", level=5, seed=1)
    >>> ogive.reward("arithmetic", case, f"ANSWER: {case['key']['answer']}")
    1.0
    """
    chosen = _family(family)
    if chosen.design.multi_turn:
        raise UsageError(f"{chosen.name} takes several turns, so one reply has no reward. Use ogive.make.")
    if "key" not in case:
        raise UsageError("The case has no key. Take it from ogive.sample, or from `ogive sample --key`.")
    played = Case(Brief(case["prompt"]), key=case["key"], tags=case.get("tags", {}))
    return judge(chosen, played, Transcript((Turn(Move(reply)),), Ending.FINISHED)).score or 0.0
