"""The interface that the real and the embedded NetBox share, and paged reads through it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from ogive.core.errors import UsageError
from ogive.families.inventory.netbox.schema import CHANGE, RESOURCES

MAX_PAGE_SIZE = 1000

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
    def get(self, kind: str, query: Query = (), object_id: int | None = None) -> Response:
        """A page of objects, or the one with an id. It blocks, and raises Fault if the server fails."""


def get_page(api: Api, kind: str, query: Query) -> Row:
    response = api.get(kind, query)
    if not (response.ok and isinstance(response.body, dict) and "results" in response.body):
        raise UsageError(
            f"The server answered {response.status} for {kind}, and not with a list as NetBox does. "
            "Check the url."
        )
    return response.body


def all_rows(api: Api, kind: str, query: Query, first_page_size: int = MAX_PAGE_SIZE) -> Iterator[Row]:
    limit, offset = first_page_size, 0
    while True:
        page = get_page(api, kind, [*query, ("limit", str(limit)), ("offset", str(offset))])
        yield from page["results"]
        if not page["next"] or not page["results"]:
            return
        limit, offset = MAX_PAGE_SIZE, offset + len(page["results"])


def newest_change(api: Api) -> int | None:
    """The id of the last change-log entry about any kind of object that the tools can read."""
    query = [("fields", "id,changed_object_type"), ("ordering", "-id")]
    entries = all_rows(api, CHANGE, query, first_page_size=20)
    return next((entry["id"] for entry in entries if entry["changed_object_type"] in RESOURCES), None)
