"""Where questions come from: a generated estate, or a real NetBox pinned as it was."""

from collections.abc import Callable, Hashable
from functools import cached_property
from threading import Lock
from typing import Generic, TypeVar

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.inventory.dealer import Dealer
from ogive.families.inventory.estate.generate import generate_history
from ogive.families.inventory.netbox.api import Api, Query, Response
from ogive.families.inventory.netbox.embedded import Embedded
from ogive.families.inventory.netbox.live import Live
from ogive.families.inventory.questions import Question
from ogive.families.inventory.strata import Tier
from ogive.families.inventory.survey import Island, newest_change, survey

_T = TypeVar("_T")


class _Recent(Generic[_T]):
    """The last few things used. Threads that want the same one wait for it to be made once."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, Lock()
        self._kept: dict[Hashable, _T] = {}

    def fetch(self, key: Hashable, make: Callable[[], _T]) -> _T:
        with self._lock:
            self._kept[key] = self._kept.pop(key) if key in self._kept else make()
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
            return self._kept[key]


class QuestionSource:
    def __init__(self, api: Api, world: Json, islands: int) -> None:
        """`world` is what a case needs to find this data again, and `islands` the most to ask about."""
        self.api, self.world, self._most_islands = api, world, islands
        self._dealers = _Recent[Dealer](2 * len(Tier))

    @cached_property
    def islands(self) -> list[Island]:
        return survey(self.api, self._most_islands)

    def question(self, seed: int, tier: Tier, position: int) -> Question:
        dealer = self._dealers.fetch((seed, tier), lambda: Dealer(self.api, self.islands, tier, seed))
        return dealer.question(position)


class Estates:
    """Generated estates of one shape."""

    def __init__(self, size: int, islands: int) -> None:
        self._size, self._islands = size, islands
        self._recent = _Recent[QuestionSource](4)

    def seeded(self, seed: int) -> QuestionSource:
        name = fingerprint([seed, self._size, self._islands])
        return self._recent.fetch(
            name,
            lambda: self._source(
                {"estate": name, "history": generate_history(seed, self._size, self._islands)}
            ),
        )

    def stored(self, world: Json) -> QuestionSource:
        return self._recent.fetch(world["estate"], lambda: self._source(world))

    def _source(self, world: Json) -> QuestionSource:
        return QuestionSource(Embedded(world["history"]), world, self._islands)


class _Remembering:
    """A server's first answer to each query. Many questions begin with the same look-up."""

    def __init__(self, api: Api) -> None:
        self._api, self._answers = api, _Recent[Response](4096)

    def get(self, kind: str, query: Query = (), number: int | None = None) -> Response:
        return self._answers.fetch((kind, tuple(query), number), lambda: self._api.get(kind, query, number))


def pinned(netbox: Live, islands: int) -> QuestionSource:
    """A real NetBox as it is at this moment. Any later entry in its change log breaks the pin."""
    return QuestionSource(_Remembering(netbox), {"newest_change": newest_change(netbox)}, islands)
