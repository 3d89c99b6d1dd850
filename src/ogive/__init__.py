"""ogive: a measuring instrument for language models and agents.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ogive._api import Card, load, run
    from ogive.core.errors import UsageError
    from ogive.core.findings import Estimate, Threshold
    from ogive.families.answers import read_assignment, read_integer
    from ogive.stats.search import Search

__all__ = [
    "Card",
    "Estimate",
    "Search",
    "Threshold",
    "UsageError",
    "load",
    "read_assignment",
    "read_integer",
    "run",
]

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "_api": ("Card", "load", "run"),
    "core.errors": ("UsageError",),
    "core.findings": ("Estimate", "Threshold"),
    "families.answers": ("read_assignment", "read_integer"),
    "stats.search": ("Search",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ogive.{module}"), name)
    raise AttributeError(f"module 'ogive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
