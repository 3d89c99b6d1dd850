"""What the results of `compare`, `fit`, `power` and `sdt` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from ogive.core.caveats import Caveat
from ogive.core.json_encoding import as_stored
from ogive.core.text import printable


class Result(ABC):
    def __init__(self, caveats: Sequence[Caveat] = ()) -> None:
        self._caveats = caveats
        self._read: Sequence[str] = ()
        self._reworded: Callable[[str], str] = str

    @property
    def notes(self) -> list[str]:
        """How the result was reached, and what to beware of."""
        return list(dict.fromkeys(self._reworded(caveat.text) for caveat in self._caveats))

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        plain: dict[str, Any] = as_stored(self._json())
        return plain

    @abstractmethod
    def _json(self) -> dict[str, Any]: ...

    @abstractmethod
    def _text(self) -> str:
        """What the command prints."""

    def __repr__(self) -> str:
        return printable("\n".join([*self._read, self._reworded(self._text())]))

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{escape(repr(self))}</pre>'
