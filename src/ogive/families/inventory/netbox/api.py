"""What the two back ends have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

Query: TypeAlias = Sequence[tuple[str, str]]
Row: TypeAlias = dict[str, Any]
"""An object as the API gives it."""


@dataclass(frozen=True)
class Response:
    status: int
    body: Any

    @property
    def ok(self) -> bool:
        return self.status < 300


class Api(Protocol):
    def get(self, kind: str, query: Query = (), number: int | None = None) -> Response:
        """A page of objects, or the one with an id. It blocks, and raises Fault if the server fails."""
