"""Keeps a key that was given for a whole run from going to more than one server."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.providers.endpoint import KEY_HEADERS


def check_shared_key(run_settings: Json, players: Sequence[Player]) -> None:
    headers = {name.lower() for name in run_settings.get("headers") or ()}
    if not (run_settings.get("api_key_env") or headers & KEY_HEADERS):
        return
    addresses = (player.condition().get("base_url") for player in players)
    servers = sorted({urlsplit(address).netloc for address in addresses if address})
    if len(servers) > 1:
        raise UsageError(
            f"One key would go to {' and '.join(servers)}. "
            "Give api-key-env or the header in each player's table in a study file."
        )
