"""What the checks of behaviour share."""

import copy
from pathlib import Path

from pelican.settings import DEFAULT_CONFIG


def settings(**changes):
    return {**copy.deepcopy(DEFAULT_CONFIG), **changes}


def write(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def show(probe, *arguments):
    """One line with the probe's result. It is a repr, so a Path cannot pass for a string."""
    try:
        result = repr(probe(*arguments))
    except Exception as error:
        result = f"raised {type(error).__name__}"
    print(f"{probe.__name__}{arguments!r}: {result}")
