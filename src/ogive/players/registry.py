"""From a name to a player."""

from collections.abc import Callable, Mapping
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.family import Strength
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.core.settings import Settings
from ogive.core.user_code import import_extra
from ogive.players.function import FunctionPlayer, load_function
from ogive.players.imported.player import ImportedPlayer
from ogive.players.outside.player import OutsidePlayer
from ogive.players.scripted import Baseline
from ogive.providers.presets import PRESETS


def build_player(
    name: str | Callable[..., Any], settings: Settings, agents: Mapping[str, Json] | None = None
) -> Player:
    """The player for a name or a function. `agents` holds a study file's definitions of agents."""
    player = _unlabelled(name, settings, agents)
    if settings.label:
        player.played_by, player.name = player.name, settings.label
    return player


def _unlabelled(
    name: str | Callable[..., Any], settings: Settings, agents: Mapping[str, Json] | None
) -> Player:
    if callable(name):
        return FunctionPlayer(name, settings.sampling)
    provider, _, rest = name.partition("/")
    if not rest:
        raise UsageError(
            f"Cannot read the player {name!r}. Write PROVIDER/MODEL, such as anthropic/MODEL or "
            "baseline/weak. A family goes after -f."
        )
    if provider == "baseline":
        if rest not in tuple(Strength):
            raise UsageError.unknown("baseline", rest, Strength)
        return Baseline(Strength(rest))
    if provider == "python":
        return FunctionPlayer(load_function(rest), settings.sampling)
    if provider == "outside":
        return OutsidePlayer(name, settings.sampling)
    if provider == "imported":
        return ImportedPlayer(name, settings)
    if provider == "agent":
        from ogive.players.agent.player import AgentPlayer

        return AgentPlayer(rest, settings, agents or {})
    if provider == "inspect":
        import_extra("inspect_ai", "inspect")
        from ogive.players.inspect import inspect_player

        return inspect_player(name, settings)
    if provider not in PRESETS:
        others = ("agent", "baseline", "inspect", "outside", "python")
        raise UsageError.unknown("provider", provider, [*PRESETS, *others])

    from ogive.players.model import ModelPlayer

    return ModelPlayer(name, settings)
