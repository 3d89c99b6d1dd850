"""Finds the trials whose transcripts hold some text."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ogive.analysis.chat_transcripts import chat_transcript
from ogive.analysis.export import in_order, trial_record
from ogive.analysis.importers import cell_values
from ogive.analysis.importers.where import wanted_values
from ogive.analysis.study import Study, StudyRow
from ogive.core.cases import has_levels
from ogive.core.errors import UsageError
from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Trial
from ogive.store.folder import reading

_PART_OF_ROLE = {"system": "prompt", "user": "prompt", "assistant": "reply", "tool": "result"}
_CONTEXT_CHARS = 30
_MAX_MATCH_CHARS = 100


@dataclass(frozen=True)
class Match:
    trial: int
    player: str
    family: str
    level: float | None  # None where the family has no dial.
    outcome: Outcome
    # Of the first match. None where trials were only filtered.
    part: str | None = None
    excerpt: str | None = None


def search_pattern(text: str | None, pattern: str | None) -> re.Pattern[str] | None:
    """Text matches in any letter case, and a pattern as it is written."""
    if text is not None and pattern is not None:
        raise UsageError("--search and --pattern both say what to find. Give one of them.")
    if "" in (text, pattern):
        raise UsageError("There is nothing to search for. Give some text, or leave the flag out.")
    if text is not None:
        return re.compile(re.escape(text), re.IGNORECASE)
    try:
        return None if pattern is None else re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"Cannot read --pattern: {error}. For plain text, use --search.") from None


def matching_trials(
    study: Study, pattern: re.Pattern[str] | None, parts: Collection[str], where: Sequence[str]
) -> Iterator[Match]:
    """With no `parts`, all are searched."""
    with reading(study.folder) as store:
        for row, trial in _filtered(study, where):
            level = trial.level if has_levels(row.condition.dial) else None
            about = trial.id, row.label, row.condition.family, level, trial.outcome
            if pattern is None:
                yield Match(*about)
                continue
            for part, text in _texts(chat_transcript(store, row, trial)["messages"]):
                found = pattern.search(text) if not parts or part in parts else None
                if found:
                    yield Match(*about, part, _excerpt(found))
                    break


def _filtered(study: Study, where: Sequence[str]) -> list[tuple[StudyRow, Trial]]:
    """The trials that have, in each of an export's columns that is named, one of the values given for it."""
    wanted = {
        name: {each.removesuffix(".0") for each in given} for name, given in wanted_values(where).items()
    }
    pairs = in_order(study)
    records = [_cells(*pair) for pair in pairs] if wanted else [{}] * len(pairs)
    for name, values in wanted.items():
        if records and not any(name in record for record in records):
            raise UsageError.unknown("column", name, dict.fromkeys(each for r in records for each in r))
        # An outcome that never occurred is a fair question, and a mistyped value is not.
        known = dict.fromkeys(Outcome if name == "outcome" else (each.get(name, "") for each in records))
        if records and not values <= known.keys():
            raise UsageError.unknown(name, min(values - known.keys()), list(known)[:60])
    return [
        pair
        for pair, record in zip(pairs, records, strict=True)
        if all(record.get(name, "") in values for name, values in wanted.items())
    ]


def _cells(row: StudyRow, trial: Trial) -> dict[str, str]:
    cells = trial_record(row, trial).items()
    return {cell_values.key(name): cell_values.label(value).removesuffix(".0") for name, value in cells}


def _texts(messages: Sequence[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for message in messages:
        if "reasoning_content" in message:
            yield "reasoning", message["reasoning_content"]
        yield _PART_OF_ROLE[message["role"]], message["content"]
        for call in message.get("tool_calls", ()):
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            yield from (("call", text) for text in _text_arguments(arguments))
            yield "call", f"{name} {arguments}"


def _text_arguments(arguments: str) -> list[str]:
    """Without JSON's escapes, so that a command is found as it would be typed."""
    try:
        values = json.loads(arguments).values()
    except (ValueError, AttributeError, RecursionError):
        return []
    return [value for value in values if isinstance(value, str)]


def _excerpt(found: re.Match[str]) -> str:
    text, start, end = found.string, max(found.start() - _CONTEXT_CHARS, 0), found.end() + _CONTEXT_CHARS
    before = ("…" if start else "") + text[start : found.start()]
    after = text[found.end() : end] + ("…" if end < len(text) else "")
    return " ".join(f"{before}{clip(found[0], _MAX_MATCH_CHARS)}{after}".split())
