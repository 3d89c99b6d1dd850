"""Stored rows and JSON, turned back into records."""

import json
import sqlite3
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ogive.core.cases import Item, content_id
from ogive.core.moves import Usage
from ogive.core.study_records import Call
from ogive.core.transcripts import Outcome, Trial
from ogive.store.schema import (
    CALL_COLUMNS,
)

_Record = TypeVar("_Record")

# A card holds every trial at once, so trials share the parts in which they are alike.
_shared_json = lru_cache(maxsize=1024)(json.loads)
_shared_usage = lru_cache(maxsize=1024)(Usage)


def outdated(trial: sqlite3.Row, listed: Mapping[str, Item] | None) -> str | None:
    """Why a trial no longer counts, if its item was edited or removed. Undoing that brings it back."""
    name = trial["item"]
    if listed is None or listed.get(name) == Item(name, trial["level"], trial["number"]):
        return None
    return f"{name} has since been {'updated' if name in listed else 'retired'}."


def decode_trial(row: sqlite3.Row, listed: Mapping[str, Item] | None) -> Trial:
    digest, label = json.loads(row["digest"]), row["label"]
    if label is None:
        label = outdated(row, listed)
    item = listed.get(row["item"]) if listed else None
    return Trial(
        id=row["id"],
        case=row["case_id"],
        level=row["level"],
        repeat=row["repeat"],
        outcome=Outcome(row["outcome"]) if label is None else Outcome.INVALID,
        score=row["score"] if label is None else None,
        reason=sys.intern(row["reason"] if label is None else label),
        measures=_shared_json(row["measures"]),
        tags=item.tags if item and item.tags else _shared_json(row["tags"]),
        usage=_shared_usage(**digest["usage"]),
        cost_usd=row["cost_usd"],
        seconds=row["seconds"],
        turns=digest["turns"],
        tool_calls=digest["tool_calls"],
        reply_chars=digest["reply_chars"],
        content=content_id(row["brief_digest"], row["world_digest"]),
        lost_turns=row["lost_turns"],
        lost_seconds=row["lost_seconds"],
        longest_reply_tokens=row["longest_reply_tokens"],
    )


def usage_and_seconds(receipt: sqlite3.Row) -> tuple[Usage, float | None]:
    used = json.loads(receipt["usage"] or "{}")
    seconds = used.pop("seconds", None)
    return Usage(**used), seconds


def decode_call(row: sqlite3.Row) -> Call:
    stored = [field.name for field in fields(Call) if field.name != "row_name"]
    return Call(**{name: row[CALL_COLUMNS.get(name, name)] for name in stored})


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def decode(kind: type[_Record], value: object) -> _Record:
    record: _Record = _adapter(kind).validate_python(value)
    return record
