"""Strategies that understand nothing of a task. They give a floor, and a free way to try a pack."""

import shlex
from pathlib import Path
from random import Random

from ogive.core.family import Script, Strength
from ogive.families.terminal import bash

_TRIES = {Strength.WEAK: 0, Strength.MEDIUM: 3, Strength.STRONG: 40}


def mutation_script(strength: Strength, prompt: str, random: Random) -> Script:
    yield bash("ls")
    tries = _TRIES[strength]
    if tries:
        program = Path(__file__).with_name("mutate.py").read_text("utf-8")
        yield bash(shlex.join(["python3", "-c", program, prompt, str(tries), str(random.getrandbits(32))]))
