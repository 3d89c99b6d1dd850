"""The player of a row whose replies were made elsewhere. It holds what the user says of them."""

from contextlib import AbstractAsyncContextManager

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.player import Mover, Player, PlayerContext
from ogive.core.settings import Settings
from ogive.providers.presets import PRESETS

IMPORTED = "imported/"  # What the name of such a player starts with.


def cannot_be_played(name: str) -> UsageError:
    return UsageError(f"ogive cannot call {name}. Its replies come from files, by `ogive import`.")


class ImportedPlayer(Player):
    kind = "imported"

    def __init__(self, name: str, settings: Settings) -> None:
        from ogive.providers.prices import given_tariff

        if name != name.strip() or not name.isprintable():
            raise UsageError(f"Cannot use the name {name!r}. Write one line, with no space at either end.")
        self.name = name
        self.max_tokens = settings.sampling.max_tokens
        self.tariff = given_tariff(PRESETS["compatible"], settings.price) if settings.price else None
        self._sampling = settings.sampling

    def condition(self) -> Json:
        return self._sampling.given()

    def join(self, context: PlayerContext) -> AbstractAsyncContextManager[Mover]:
        raise cannot_be_played(self.name)
