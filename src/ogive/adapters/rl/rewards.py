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
from ogive.families.registry import family_class, load_family, split_spec, unversioned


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
    chosen = _family(family, family_class(split_spec(family)[0]))
    if chosen.design.multi_turn:
        raise UsageError(f"{chosen.name} takes several turns, so one reply has no reward. Use ogive.make.")
    if not (isinstance(case, Mapping) and "prompt" in case and isinstance(case.get("key"), Mapping)):
        raise UsageError("The case has no key or no prompt. Pass a whole record of ogive.sample's.")
    if Path(unversioned(split_spec(case.get("family", chosen.name))[0])).name != chosen.name:
        raise UsageError(f"The case is one of {case['family']}, not of {chosen.name}. Name its own family.")
    played = Case(Brief(case["prompt"]), key=case["key"], tags=case.get("tags", {}))
    return judge(chosen, played, Transcript((Turn(Move(reply)),), Ending.FINISHED)).score or 0.0


@lru_cache(maxsize=32)
def _family(spec: str, kind: type[Family]) -> Family:
    """The family, cached. An edited file gives a new `kind`, so a notebook never keeps the old grader."""
    return load_family(spec)
