"""The four read-only tools, which are the same over either back end."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ogive.core.errors import UsageError
from ogive.core.moves import Json, Tool, ToolCall
from ogive.core.settings import validated
from ogive.core.text import clip
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.api import Api, Query, Row
from ogive.families.inventory.netbox.schema import RESOURCES

GET_OBJECTS, GET_BY_ID = "netbox_get_objects", "netbox_get_object_by_id"
SEARCH, GET_CHANGES = "netbox_search_objects", "netbox_get_changelogs"
PAGE = 100  # The most rows that one call returns.
Call: TypeAlias = tuple[str, Row]
OBJECT_TYPES = tuple(sorted(kind for kind in RESOURCES if kind != schema.CHANGE))

_SEARCHED = (
    *(schema.DEVICE, schema.SITE, schema.ADDRESS, schema.INTERFACE),
    *(schema.RACK, schema.VLAN, schema.CIRCUIT, schema.VM),
)
_LOOKUPS = ("n", "ic", "nic", "ie", "nie", "isw", "nisw", "iew", "niew", "empty", "lt", "lte", "gt", "gte")

_OBJECT_TYPE = {"type": "string", "enum": list(OBJECT_TYPES)}
_FIELDS = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Return only these top-level fields, which keeps results short.",
}
_BRIEF = {"type": "boolean", "description": "Return the short form of each object."}
_LIMIT = {"type": "integer", "minimum": 1, "maximum": PAGE, "description": "Results to return; 5 by default."}
_FILTERS = {
    "type": "object",
    "additionalProperties": True,
    "description": (
        'NetBox REST filters, such as {"site_id": 3, "status": ["active", "offline"], "name__ic": "sw"}. '
        f"A list matches any of its values. Lookups: {', '.join(_LOOKUPS)}. "
        "Filters through a second object (device__site_id) and __in are refused."
    ),
}


def _tool(name: str, description: str, required: list[str], /, **properties: Json) -> Tool:
    return Tool(name, description, {"type": "object", "properties": properties, "required": required})


TOOLS = (
    _tool(
        GET_OBJECTS,
        "List NetBox objects of one type. Returns count (all matches), next, previous and a page of results.",
        ["object_type", "filters"],
        object_type=_OBJECT_TYPE,
        filters=_FILTERS,
        fields=_FIELDS,
        brief=_BRIEF,
        limit=_LIMIT,
        offset={"type": "integer", "minimum": 0, "description": "Results to skip."},
        ordering={"type": "string", "description": "Fields to sort by, such as name or -id,name."},
    ),
    _tool(
        GET_BY_ID,
        "Get one NetBox object by its id.",
        ["object_type", "object_id"],
        object_type=_OBJECT_TYPE,
        object_id={"type": "integer"},
        fields=_FIELDS,
        brief=_BRIEF,
    ),
    _tool(
        SEARCH,
        "Search names, serials, addresses and descriptions for some text. Returns the matches of each type.",
        ["query"],
        query={"type": "string"},
        object_types={
            "type": "array",
            "items": _OBJECT_TYPE,
            "description": f"By default {', '.join(_SEARCHED)}.",
        },
        fields=_FIELDS,
        limit=_LIMIT,
    ),
    _tool(
        GET_CHANGES,
        "List change-log entries, newest first, each with prechange_data and postchange_data.",
        ["filters"],
        filters={
            "type": "object",
            "additionalProperties": True,
            "description": (
                "Any of changed_object_type (such as dcim.device), changed_object_id, action (create, update "
                f"or delete), object_repr, q, limit (50 by default, up to {PAGE}), offset, and fields "
                "(names joined by commas). A list matches any of its values."
            ),
        },
    ),
)


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _FilterArguments(_Arguments):
    filters: dict[str, Any] = Field(default_factory=dict)

    @field_validator("filters", mode="before")
    @classmethod
    def _unpack(cls, value: Any) -> Any:
        """Decodes filters given as a string, which is all that some servers can pass."""
        return json.loads(value or "{}") if isinstance(value, str) else value


class _ObjectArguments(_Arguments):
    object_type: str
    fields: list[str] = Field(default_factory=list)
    brief: bool = False

    def field_query(self) -> Query:
        return [("fields", ",".join(self.fields)), ("brief", "1" if self.brief else "")]


class _ListArguments(_FilterArguments, _ObjectArguments):
    limit: int = Field(5, ge=1, le=PAGE)
    offset: int = Field(0, ge=0, lt=2**31)
    ordering: str | list[str] = ""


class _ByIdArguments(_ObjectArguments):
    object_id: int = Field(ge=0, lt=2**63)


class _SearchArguments(_Arguments):
    query: str
    object_types: list[str] = Field(default_factory=list)
    fields: list[str] = Field(default_factory=list)
    limit: int = Field(5, ge=1, le=PAGE)


def list_call(kind: str, filters: Row, fields: list[str], limit: int = PAGE, offset: int = 0) -> Call:
    """The call for a page of objects of any kind, the change log's entries among them."""
    paging = {"fields": fields, "limit": limit, "offset": offset}
    if kind == schema.CHANGE:
        return GET_CHANGES, {"filters": filters | paging}
    return GET_OBJECTS, {"object_type": kind, "filters": filters, **paging}


def answer_call(api: Api, call: ToolCall) -> str:
    """What a player sees of its call. A mistake gets an `error`, and only the server's failure raises."""
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
    except (ValueError, RecursionError):
        arguments = None
    return json.dumps(use_tool(api, call.name, arguments), separators=(",", ":"))


def use_tool(api: Api, name: str, arguments: Any) -> Row:
    try:
        if name not in _HANDLERS:
            raise UsageError.unknown("tool", name, _HANDLERS)
        if not isinstance(arguments, dict):
            raise UsageError("The arguments must be one JSON object.")
        given = {key: value for key, value in arguments.items() if value is not None}
        return _HANDLERS[name](api, given)
    except UsageError as error:
        return {"error": clip(str(error), 1000)}


def _get_objects(api: Api, given: Row) -> Row:
    asked = validated(_ListArguments, given, "argument")
    ordering = asked.ordering if isinstance(asked.ordering, str) else ",".join(asked.ordering)
    paging = [("limit", str(asked.limit)), ("offset", str(asked.offset or "")), ("ordering", ordering)]
    filters = [pair for pair in _filter_query(asked.filters) if pair[0] not in ("limit", "offset")]
    return _get(api, _checked_type(asked.object_type), [*filters, *asked.field_query(), *paging])


def _get_by_id(api: Api, given: Row) -> Row:
    asked = validated(_ByIdArguments, given, "argument")
    return _get(api, _checked_type(asked.object_type), asked.field_query(), asked.object_id)


def _search(api: Api, given: Row) -> Row:
    asked = validated(_SearchArguments, given, "argument")
    query = [("q", asked.query), ("fields", ",".join(asked.fields)), ("limit", str(asked.limit))]
    kinds = dict.fromkeys(map(_checked_type, asked.object_types or _SEARCHED))
    return {kind: _get(api, kind, query).get("results", []) for kind in kinds}


def _get_changes(api: Api, given: Row) -> Row:
    filters = validated(_FilterArguments, given, "argument").filters
    limit = validated(_SearchArguments, {"query": "", "limit": filters.pop("limit", 50)}, "filter").limit
    if isinstance(filters.get("fields"), list):
        filters["fields"] = ",".join(map(str, filters["fields"]))
    return _get(api, schema.CHANGE, [*_filter_query(filters), ("limit", str(limit))])


_HANDLERS = {GET_OBJECTS: _get_objects, GET_BY_ID: _get_by_id, SEARCH: _search, GET_CHANGES: _get_changes}


def _checked_type(kind: str) -> str:
    if kind not in OBJECT_TYPES:
        raise UsageError.unknown("object type", kind, OBJECT_TYPES)
    return kind


def _filter_query(filters: Mapping[str, Any]) -> Query:
    pairs = []
    for name, values in filters.items():
        _, double, lookup = name.partition("__")
        if double and lookup not in _LOOKUPS:
            raise UsageError(
                f"The filter {name!r} is refused. Filters cannot pass through a second object, and the "
                f"lookups are {', '.join(_LOOKUPS)}. Find the ids first; give a list to match any of them."
            )
        # These would have a real server answer in something other than JSON.
        if name not in ("format", "export"):
            listed = values if isinstance(values, list) else [values]
            pairs += [(name, _filter_value(name, value)) for value in listed]
    return pairs


def _filter_value(name: str, value: Any) -> str:
    if isinstance(value, dict | list) or (isinstance(value, str) and not value.isprintable()):
        raise UsageError(
            f"The filter {name!r} takes plain text, a number, a boolean, null, or a list of them."
        )
    return value if isinstance(value, str) else json.dumps(value)


def _get(api: Api, kind: str, query: Query, object_id: int | None = None) -> Row:
    response = api.get(kind, [pair for pair in query if pair[1]], object_id)
    if response.ok and isinstance(response.body, dict):
        return response.body
    return {"error": f"NetBox answered {response.status}.", "response": response.body}
