"""ogive: a measuring instrument for language models and agents.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ogive._api import Card, load, run, run_async
    from ogive._bank import Bank
    from ogive._statistics.comparing import compare
    from ogive._statistics.detection import sdt
    from ogive._statistics.fitting import fit
    from ogive._statistics.planning import power
    from ogive.adapters.rl.curriculum import Curriculum
    from ogive.adapters.rl.environment import Environment, make
    from ogive.adapters.rl.rewards import reward, sample
    from ogive.core.cases import Dial
    from ogive.core.errors import UsageError
    from ogive.core.family import Options
    from ogive.core.findings import Estimate, Threshold
    from ogive.families.answers import final_answer, read_assignment, read_integer
    from ogive.families.text_family import TextFamily
    from ogive.families.tool_family import ToolFamily, tool
    from ogive.players.function_reply import Reply
    from ogive.stats.duel import Duel
    from ogive.stats.search import Search

__all__ = [
    "Bank",
    "Card",
    "Curriculum",
    "Dial",
    "Duel",
    "Environment",
    "Estimate",
    "Options",
    "Reply",
    "Search",
    "TextFamily",
    "Threshold",
    "ToolFamily",
    "UsageError",
    "compare",
    "final_answer",
    "fit",
    "load",
    "make",
    "power",
    "read_assignment",
    "read_integer",
    "reward",
    "run",
    "run_async",
    "sample",
    "sdt",
    "tool",
]

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "_api": ("Card", "load", "run", "run_async"),
    "_bank": ("Bank",),
    "_statistics.comparing": ("compare",),
    "_statistics.detection": ("sdt",),
    "_statistics.fitting": ("fit",),
    "_statistics.planning": ("power",),
    "adapters.rl.curriculum": ("Curriculum",),
    "adapters.rl.environment": ("Environment", "make"),
    "adapters.rl.rewards": ("reward", "sample"),
    "core.cases": ("Dial",),
    "core.errors": ("UsageError",),
    "core.family": ("Options",),
    "core.findings": ("Estimate", "Threshold"),
    "families.answers": ("final_answer", "read_assignment", "read_integer"),
    "families.text_family": ("TextFamily",),
    "families.tool_family": ("ToolFamily", "tool"),
    "players.function_reply": ("Reply",),
    "stats.duel": ("Duel",),
    "stats.search": ("Search",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ogive.{module}"), name)
    raise AttributeError(f"module 'ogive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
