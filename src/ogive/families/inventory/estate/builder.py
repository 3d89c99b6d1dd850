"""Collects an estate's objects, and turns them into the history that would have made them."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeAlias, TypeVar

from ogive.families.inventory.netbox.records import Event
from ogive.families.inventory.netbox.schema import RESOURCES

Draft: TypeAlias = dict[str, Any]
"""An object's `kind` and `id`, and the data that it will be created with."""

_T = TypeVar("_T")
# fmt: off
_STARTS = ("Al", "Bar", "Cal", "Dun", "El", "Fen", "Gar", "Hal", "Is", "Kel", "Lor", "Mar", "Nor", "Os",
           "Pen", "Ros", "Sel", "Tor", "Ul", "Ver", "Wen", "Yar")
_MIDDLES = ("", "a", "en", "i", "o", "er")
_ENDS = ("by", "dale", "ford", "gate", "holm", "mere", "mont", "port", "stead", "ton", "vik", "wick")
# fmt: on


class Builder:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._drafts: dict[str, list[Draft]] = {kind: [] for kind in RESOURCES}
        self._later_events: list[Event] = []
        self._names: set[str] = set()
        self._remaining: dict[str, list[Any]] = {}

    def add(self, kind: str, /, **data: Any) -> Draft:
        """A new object. Its links may be given as drafts."""
        draft = {"kind": kind, "id": len(self._drafts[kind]) + 1, **data}
        self._drafts[kind].append(draft)
        return draft

    def add_named(self, kind: str, name: str, /, **data: Any) -> Draft:
        return self.add(kind, name=name, slug=slug_of(name), **data)

    def update(self, draft: Draft, **data: Any) -> None:
        self._later_events.append(_event("update", draft, data))

    def delete(self, draft: Draft) -> None:
        self._later_events.append(_event("delete", draft, {}))

    def add_history(self, draft: Draft, *states: Draft) -> None:
        """Gives an object a past: it is created in the first state, and updated through the rest."""
        present = {name: draft[name] for name in states[0]}
        draft.update(states[0])
        for state in (*states[1:], present):
            self.update(draft, **state)

    def history(self) -> list[Event]:
        drafts = (draft for table in self._drafts.values() for draft in table)
        return [*(_event("create", draft, draft) for draft in drafts), *self._later_events]

    def unique_word(self) -> str:
        """An invented proper name, not used before."""
        while True:
            word = "".join(self.random.choice(part) for part in (_STARTS, _MIDDLES, _ENDS))
            if self._reserve_name(word):
                return word

    def numbered(self, stem: str, digits: int) -> str:
        """A name not used before, whose number cannot be guessed."""
        while True:
            name = f"{stem}{self.random.randrange(10 ** (digits - 1), 10**digits)}"
            if self._reserve_name(name):
                return name

    def cycle(self, purpose: str, options: Sequence[_T]) -> _T:
        """A random option. Each comes up once before any comes up again."""
        if not self._remaining.get(purpose):
            self._remaining[purpose] = self.random.sample(options, len(options))
        option: _T = self._remaining[purpose].pop(0)
        return option

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick_up_to(self, options: Sequence[_T], max_count: int) -> list[_T]:
        """From one to `max_count` of the options, if there are any."""
        return self.random.sample(options, min(self.random.randint(1, max_count), len(options)))

    def _reserve_name(self, name: str) -> bool:
        fresh = name not in self._names
        self._names.add(name)
        return fresh


def slug_of(name: str) -> str:
    return name.lower().replace(" ", "-")


def generic_link(generic: str, target: Draft) -> Draft:
    """The fields of a generic link."""
    return {f"{generic}_type": target["kind"], f"{generic}_id": target["id"]}


def _event(action: str, draft: Draft, data: Draft) -> Event:
    fields = {
        name: value["id"] if isinstance(value, dict) else value
        for name, value in data.items()
        if name not in ("kind", "id")
    }
    return {"action": action, "kind": draft["kind"], "id": draft["id"], "data": fields}
