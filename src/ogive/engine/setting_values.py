"""Reads settings as a user gives them: `@FILE`, JSON text, headers, and one layer on top of another."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.files import read_text
from ogive.core.headers import read_headers
from ogive.core.moves import Json
from ogive.core.row_meta import read_meta

_BODY_EXAMPLE = """Write a JSON object, as in --extra-body '{"top_p": 0.9}'."""


def underscored(table: Json) -> dict[str, Any]:
    """A setting may be spelt as its flag is."""
    values: dict[str, Any] = {}
    for spelling, value in table.items():
        name = str(spelling).replace("-", "_")
        if name == "header":
            name = "headers"
        if values.setdefault(name, value) is not value and values[name] != value:
            raise UsageError(f"The setting {name} is given twice, with different values. Give it once.")
    return values


def read_values(given: Json, folder: Path | None = None) -> dict[str, Any]:
    """The settings that have a value, with files read. `folder` is that of the study file, if any."""
    values = underscored({name: value for name, value in given.items() if value is not None})
    for name in ("system", "template", "extra_body"):
        if name in values:
            values[name] = _from_file(values[name], name, folder)
    if "extra_body" in values:
        values["extra_body"] = _json_object(values["extra_body"])
    if isinstance(values.get("bank"), str | os.PathLike):
        beside = folder and os.path.isfile(folder / values["bank"])
        values["bank"] = os.fspath(folder / values["bank"] if beside else values["bank"])
    if "headers" in values:
        values["headers"] = read_headers(values["headers"])
    if "meta" in values:
        values["meta"] = read_meta(values["meta"])
    return values


def merged(*layers: Json) -> dict[str, Any]:
    """Later layers win. Headers, meta and the extra body's fields do so one by one, so none is lost."""
    values: dict[str, Any] = {}
    headers: dict[str, tuple[str, str]] = {}
    body: dict[str, Any] = {}
    meta: dict[str, Any] = {}
    for layer in layers:
        values.update(layer)
        headers |= {name.lower(): (name, value) for name, value in layer.get("headers", {}).items()}
        body |= layer.get("extra_body") or {}
        meta |= layer.get("meta", {})
    return {**values, "headers": dict(headers.values()), "extra_body": body or None, "meta": meta}


def _from_file(value: object, name: str, folder: Path | None) -> object:
    """`@FILE` is that file's text, and `@@` at the start is a plain `@`."""
    if isinstance(value, os.PathLike):
        path = Path(value)
    elif not (isinstance(value, str) and value.startswith("@")):
        return value
    elif value.startswith("@@"):
        return value[1:]
    else:
        path = Path(os.path.expanduser(value[1:]))
    if folder and os.path.isfile(folder / path):
        path = folder / path
    if not os.path.isfile(path):
        raise UsageError(
            f"There is no file {str(path)[:200]!r} to read {name} from. "
            "Check its path, or write @@ for a text that begins with @."
        )
    return read_text(path, "setting")


def _json_object(value: object) -> dict[str, Any]:
    try:
        if isinstance(value, str):
            value = json.loads(value, object_pairs_hook=_without_repeats)
        if not isinstance(value, Mapping):
            raise UsageError(f"extra_body is not an object. {_BODY_EXAMPLE}")
        body: dict[str, Any] = json.loads(json.dumps(dict(value), allow_nan=False))
    except UsageError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"extra_body is not valid JSON: {error}. {_BODY_EXAMPLE}") from None
    return body


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for name, value in pairs:
        if fields[name] is not value and fields[name] != value:
            raise UsageError(f"extra_body has the field {name!r} twice, with different values. Give it once.")
    return fields
