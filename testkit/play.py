"""Plays families through the real episode."""

import asyncio
from random import Random

from ogive.core.family import Host, Strength, draw_for
from ogive.engine.audit import play_script
from ogive.engine.grading import judge
from ogive.families.registry import load_family


def prepared(spec):
    family = load_family(spec)
    asyncio.run(family.prepare(Host()))
    return family


def case_of(family, level, index=0, secret="test"):
    return family.generate(draw_for(family, secret, level, index))


def play(family, case, script):
    """The transcript and the verdict of a scripted play."""
    transcript = asyncio.run(play_script(family, case, script, Host()))
    return transcript, judge(family, case, transcript)


def play_baseline(family, case, strength, seed=0):
    return play(family, case, family.baseline(Strength(strength), case.brief, Random(seed)))
