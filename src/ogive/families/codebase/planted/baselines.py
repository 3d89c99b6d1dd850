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
    """Of several projects it works on the first."""
    code = re.findall(r"`([^`]+)`", re.findall(r"The code under (`.+?`) has (?:\d|bugs)", prompt)[0])
    setting, paths = re.findall(
        r"Run the tests with `([^`]*)python3 -m pytest [^`]*--tb=short (.+?)`", prompt
    )[0]
    asked = json.dumps({"code": code, "paths": shlex.split(paths)})
    yield from edit_script({f"{GUEST}/{name}.py": File(guest_sources()[name]) for name in _MODULES})
    arguments = str(TRIES[strength]), str(random.getrandbits(32)), asked
    yield bash(f"{setting}{shlex.join([*guest_command('repair'), *arguments])} 2>/dev/null")
