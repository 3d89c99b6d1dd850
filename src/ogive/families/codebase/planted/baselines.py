"""Mutate and retry, guided by the failing tests and by which lines look unusual."""

import json
import re
import shlex
from random import Random

from ogive.core.family import Script, Strength
from ogive.families.codebase.controls import edit_script
from ogive.families.codebase.planted.programs import GUEST, guest_command, guest_sources
from ogive.families.terminal import bash
from ogive.sandbox import File

TRIES = {Strength.WEAK: 2, Strength.MEDIUM: 15, Strength.STRONG: 500}
_MODULES = ("__init__", "live_code", "mutations", "repair", "source", "suite", "time_limit")


def repair_script(strength: Strength, prompt: str, random: Random) -> Script:
    code = re.findall(r"`([^`]+)`", re.findall(r"The code under (.+?) has \d", prompt)[-1])
    paths = shlex.split(re.findall(r"--tb=short (.+?)`", prompt)[-1])
    yield from edit_script({f"{GUEST}/{name}.py": File(guest_sources()[name]) for name in _MODULES})
    arguments = str(TRIES[strength]), str(random.getrandbits(32)), json.dumps({"code": code, "paths": paths})
    yield bash(f"{shlex.join([*guest_command('repair'), *arguments])} 2>/dev/null")
