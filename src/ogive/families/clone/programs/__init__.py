"""Programs that run inside a sandbox. They use the standard library and each other, and nothing else."""

import re
from functools import cache
from importlib.resources import files

_SIBLING = re.compile(rf"^from {re.escape(__name__)}\.(\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)


@cache
def source(name: str) -> str:
    """A program as one file, with the text of the siblings that it imports in place of the imports."""
    text = files(__name__).joinpath(f"{name}.py").read_text(encoding="utf-8")
    return _SIBLING.sub(lambda found: f"{source(found[1])}\n", text)
