"""A user's own fields for each request: which are allowed, and how they are merged in."""

from collections.abc import Iterator, Mapping
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.providers.json_fields import JsonObject, encode

_CAP = "the spend cap rests on the token cap. Give --max-tokens instead"
_REFUSED = {
    "model models fallbacks": "the row would name the wrong model. Name the model in the player",
    "messages input prompt": "it would replace the task. Give --template instead",
    "system instructions": "the system prompt has its own setting. Give --system instead",
    "tools functions": "the tools are the family's. Leave it out",
    "stream stream_options background echo": "replies could not be read. Leave it out",
    "max_tokens max_completion_tokens max_output_tokens max_new_tokens n_predict": _CAP,
    "n best_of": "it buys several replies, which the spend cap does not cover. Give --repeats instead",
    "previous_response_id conversation plugins web_search_options mcp_servers container": (
        "it adds input whose cost has no bound. Leave it out"
    ),
    "truncation truncate_prompt_tokens transforms": "the server could drop part of the task. Leave it out",
}
_REASONS = {name: reason for names, reason in _REFUSED.items() for name in names.split()}
_NESTED_CAPS = ("num_predict", "max_output_tokens", "maxOutputTokens", "max_new_tokens")
# Any other value of these fields is billed above the list price.
_AT_LIST_PRICE = {"service_tier": ("auto", "default", "flex", "standard_only"), "speed": ("standard",)}


def check_extra_body(extra: Json, *, priced: bool) -> None:
    """Raise UsageError for a field that would defeat the spend cap or the reading of replies."""
    try:
        encode(extra)
    except (TypeError, ValueError):
        raise UsageError("--extra-body holds a value that JSON has not, such as NaN. Correct it.") from None
    for name, value in extra.items():
        if name in _REASONS:
            raise UsageError(f"--extra-body cannot set {name!r}: {_REASONS[name]}.")
        if name in _AT_LIST_PRICE and value not in _AT_LIST_PRICE[name] and not priced:
            raise UsageError(f"With {name}={value!r} the list price does not hold. Give --price IN,OUT too.")
    for path, _ in leaves(extra):
        if path[-1] in _NESTED_CAPS:
            raise UsageError(f"--extra-body cannot set {'.'.join(path)!r}: {_CAP}.")


def merged(body: Json, extra: Json | None) -> JsonObject:
    """The body with the extra fields. Objects are merged at every depth, and other values replaced."""
    result = dict(body)
    for name, value in (extra or {}).items():
        if isinstance(value, Mapping) and isinstance(result.get(name), Mapping):
            result[name] = merged(result[name], value)
        else:
            result[name] = value
    return result


def leaves(body: Json) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is not an object, with the names that lead to it."""
    for name, value in body.items():
        if isinstance(value, Mapping):
            yield from (((name, *path), leaf) for path, leaf in leaves(value))
        else:
            yield (name,), value
