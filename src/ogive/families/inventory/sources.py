"""Where questions come from: a generated estate, or a real NetBox pinned as it was."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from threading import Lock
from typing import Generic, TypeVar

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.inventory.estate.generate import generate_history
from ogive.families.inventory.islands import Island, find_islands
from ogive.families.inventory.netbox.api import Api, Query, Response, newest_change
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.live import LiveNetBox
from ogive.families.inventory.question_sampler import QuestionSampler
from ogive.families.inventory.questions import Question
from ogive.families.inventory.strata import Tier

_T = TypeVar("_T")


class _LruCache(Generic[_T]):
    """A least-recently-used cache. Threads that want the same value wait for it to be made once."""

    def __init__(self, max_size: int) -> None:
        self._max_size, self._lock = max_size, Lock()
        self._values: OrderedDict[Hashable, _T] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], _T]) -> _T:
        with self._lock:
            if key not in self._values:
                self._values[key] = make()
            self._values.move_to_end(key)
            if len(self._values) > self._max_size:
                self._values.popitem(last=False)
            return self._values[key]


class QuestionSource:
    def __init__(self, api: Api, world: Json, max_islands: int) -> None:
        """`world` is what a case needs to find this data again."""
        self.api, self.world, self._max_islands = api, world, max_islands
        self._samplers = _LruCache[QuestionSampler](2 * len(Tier))

    @cached_property
    def islands(self) -> list[Island]:
        return find_islands(self.api, self._max_islands)

    def question(self, seed: int, tier: Tier, position: int) -> Question:
        make_sampler = partial(QuestionSampler, self.api, self.islands, tier, seed)
        return self._samplers.get((seed, tier), make_sampler).question(position)


class Estates:
    """Generates estates of one size, and keeps the last few."""

    def __init__(self, size: int, islands: int) -> None:
        self._size, self._islands = size, islands
        self._cache = _LruCache[QuestionSource](4)

    def seeded(self, seed: int) -> QuestionSource:
        name = fingerprint([seed, self._size, self._islands])

        def generate() -> QuestionSource:
            history = generate_history(seed, self._size, self._islands)
            return self._source({"estate": name, "history": history})

        return self._cache.get(name, generate)

    def stored(self, world: Json) -> QuestionSource:
        return self._cache.get(world["estate"], lambda: self._source(world))

    def _source(self, world: Json) -> QuestionSource:
        return QuestionSource(EmbeddedNetBox(world["history"]), world, self._islands)


class _CachedApi:
    """Caches a server's responses, since many questions begin with the same look-up."""

    def __init__(self, api: Api) -> None:
        self._api, self._responses = api, _LruCache[Response](4096)

    def get(self, kind: str, query: Query = (), object_id: int | None = None) -> Response:
        key = kind, tuple(query), object_id
        return self._responses.get(key, lambda: self._api.get(kind, query, object_id))


def pin_netbox(netbox: LiveNetBox, islands: int) -> QuestionSource:
    """A real NetBox as it is at this moment. Any later entry in its change log breaks the pin."""
    return QuestionSource(_CachedApi(netbox), {"newest_change": newest_change(netbox)}, islands)
