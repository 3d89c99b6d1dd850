"""Takes the boilerplate out of NetBox's responses, from either back end. No fact is lost."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ogive.families.inventory.netbox.api import Api, Query, Response, Row
from ogive.families.inventory.netbox.tools import GET_OBJECTS, TOOLS

TRIMMED_TOOLS = tuple(
    replace(
        tool,
        description=(
            "List NetBox objects of one type. Returns count (all matches), next (the offset of the next "
            "page, or null after the last) and a page of results."
        ),
    )
    if tool.name == GET_OBJECTS
    else tool
    for tool in TOOLS
)

_DERIVED = ("url", "display_url", "display", "_occupied", "_depth")
_DROPPED_IF_EMPTY = ("description", "comments", "tags", "custom_fields")
_USERS_OWN = ("prechange_data", "postchange_data", "custom_fields", "config_context", "local_context_data")
_ENVELOPE_CHARS = 200


class TrimmedApi:
    def __init__(self, api: Api, max_chars: int | None = None) -> None:
        """A page that would be longer than `max_chars` ends early, and says so."""
        self._api, self._max_chars = api, max_chars

    def get(self, kind: str, query: Query = (), object_id: int | None = None) -> Response:
        response = self._api.get(kind, query, object_id)
        if not (response.ok and isinstance(response.body, dict)):
            return response
        params = dict(query)
        asked = params.get("fields", "").split(",")
        if object_id is None and "results" in response.body:
            return Response(response.status, self._page(response.body, params, asked))
        return Response(response.status, _trimmed_row(response.body, asked))

    def _page(self, page: Row, params: Mapping[str, str], asked: Collection[str]) -> Row:
        rows = [_trimmed_row(row, asked) for row in page["results"]]
        if "q" not in params:  # The search tool shows only the rows, so it could not say that some are cut.
            rows = self._fitting(rows)
        cut = len(rows) < len(page["results"])
        offset = params.get("offset", "")
        following = (int(offset) if offset.isdecimal() and rows else 0) + len(rows)
        trimmed = {"count": page["count"], "next": following if cut or page["next"] else None}
        if params.get("start"):  # Paging by id has no offset.
            trimmed["next"] = page["next"]
        if cut:
            trimmed["note"] = f"Only {len(rows)} rows fit in this result. Fewer fields would fit more."
        return trimmed | {"results": rows}

    def _fitting(self, rows: list[Row]) -> list[Row]:
        if self._max_chars is None:
            return rows
        chars = _ENVELOPE_CHARS
        for place, row in enumerate(rows):
            chars += len(json.dumps(row, separators=(",", ":"))) + 1
            if chars > self._max_chars:
                return rows[: max(place, 1)]
        return rows


def _trimmed_row(row: Row, asked: Collection[str]) -> Row:
    """A field that was asked for by name is always given."""
    return {
        name: value if name in _USERS_OWN else _trimmed_value(value)
        for name, value in row.items()
        if name in asked or not _is_boilerplate(name, row)
    }


def _trimmed_value(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_trimmed_value, value))
    if not isinstance(value, dict):
        return value
    if value.keys() == {"value", "label"}:  # A choice, whose value is what filters take.
        return value["value"]
    return {
        name: _trimmed_value(inner)
        for name, inner in value.items()
        if not (_is_boilerplate(name, value) or _is_needless_when_nested(name, value))
    }


def _is_boilerplate(name: str, row: Row) -> bool:
    return name in _DERIVED or (name in _DROPPED_IF_EMPTY and not row[name])


def _is_needless_when_nested(name: str, row: Row) -> bool:
    """A nested object is a reference: its own row has the rest. NetBox often leaves its counts at 0."""
    if name == "object_id":
        return bool(row.get("object"))
    return name in ("description", "cable") or name.endswith("_count")
