"""The settings of a model's requests that the other kinds of player cannot send."""

import logging
from collections.abc import Sequence
from dataclasses import fields

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.sampling import Sampling
from ogive.core.settings import Settings

_log = logging.getLogger(__name__)

_REQUEST_SETTINGS = (*(each.name for each in fields(Sampling)), "headers", "api_key_env")
_TAKEN = {"baseline": (), "python": ("system", "template"), "outside": ("system", "template")}
# The first release let every player be given these, and its commands must still run.
_TOLERATED = ("max_tokens", "temperature", "reasoning_effort", "upstream")


def without_unsent(player: str, settings: Settings) -> Settings:
    """What a player is measured and recorded with."""
    unsent = unsent_settings(player)
    if not unsent:
        return settings
    sampling = Sampling(
        **{name: value for name, value in settings.sampling.given().items() if name not in unsent}
    )
    return settings.model_copy(update={"sampling": sampling, "headers": {}, "api_key_env": None})


def check_sent(players: Sequence[str], given: Json) -> None:
    """Refuse a setting that was given to these players, if none of them can send it."""
    for name, value in given.items():
        if value in (None, {}) or not all(name in unsent_settings(player) for player in players):
            continue
        flag = "--header" if name == "headers" else f"--{name.replace('_', '-')}"
        names = " or ".join(dict.fromkeys(players))
        if name in _TOLERATED:
            _log.warning("Warning: %s has no effect on %s, and is not recorded.", flag, names)
        else:
            raise UsageError(f"ogive cannot send {flag} to {names}. Leave it out, or give it to a model.")


def unsent_settings(player: str) -> list[str]:
    taken = _TAKEN.get(player.partition("/")[0], _REQUEST_SETTINGS)
    return [name for name in _REQUEST_SETTINGS if name not in taken]
