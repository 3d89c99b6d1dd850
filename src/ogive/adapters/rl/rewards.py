"""Cases as plain records, and a plain function that scores a reply to one."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ogive.core.cases import Brief, Case
from ogive.core.errors import UsageError
from ogive.core.family import Family, Host
from ogive.core.moves import Move
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.engine.case_sampling import sample_records
from ogive.engine.grading import judge
from ogive.engine.sync_bridge import LoopThread
from ogive.families.registry import BUILT_IN, family_class, load_family, split_spec, unversioned

_RECORDS = (dict, Mapping)  # The first is the quicker to test for.


def sample(
    family: str, level: float | None = None, *, seed: int | str | None = None, count: int = 1
) -> list[dict[str, Any]]:
    """Cases as `ogive sample --key` prints them. Show a learner the `prompt` alone."""
    if not isinstance(count, int) or count < 1:
        raise UsageError(f"Cannot sample {count!r} cases. Give a count of 1 or more.")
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
    if not isinstance(reply, str):
        raise UsageError(f"A reply is text, not {type(reply).__name__}. Pass the last message's content.")
    chosen = _family(family)
    if chosen.design.multi_turn:
        raise UsageError(f"{chosen.name} takes several turns, so one reply has no reward. Use ogive.make.")
    if not (isinstance(case, _RECORDS) and "prompt" in case and isinstance(case.get("key"), _RECORDS)):
        raise UsageError("The case has no key or no prompt. Pass a whole record of ogive.sample's.")
    label = case.get("family", chosen.name)
    if label != family and Path(unversioned(split_spec(label)[0])).name != chosen.name:
        raise UsageError(f"The case is one of {case['family']}, not of {chosen.name}. Name its own family.")
    played = Case(Brief(case["prompt"]), key=case["key"], tags=case.get("tags", {}))
    return judge(chosen, played, Transcript((Turn(Move(reply)),), Ending.FINISHED)).score or 0.0


def _family(spec: str) -> Family:
    if isinstance(spec, str) and spec.partition(":")[0] in BUILT_IN:
        return _cached_family(spec, None)
    return _cached_family(spec, family_class(split_spec(spec)[0]))


@lru_cache(maxsize=32)
def _cached_family(spec: str, kind: type[Family] | None) -> Family:
    """An edited file gives a new `kind`, so a notebook never keeps the old grader."""
    return load_family(spec)
