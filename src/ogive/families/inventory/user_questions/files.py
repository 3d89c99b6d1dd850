"""Reads a file of questions: TOML, JSON or JSON Lines."""

import json
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StringConstraints, field_validator

from ogive.core.errors import UsageError
from ogive.core.files import read_text
from ogive.core.settings import validated
from ogive.core.text import printable
from ogive.families.inventory.strata import AnswerType, Tier
from ogive.families.inventory.user_questions.queries import AnswerQuery

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Slug = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


class QuestionEntry(BaseModel):
    """One question, as its author wrote it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    id: _Text
    tier: Tier
    type: AnswerType = Field(validation_alias=AliasChoices("type", "answer_type"))
    question: _Text
    answer: Any = None
    query: AnswerQuery | None = None
    defect: _Slug | None = None
    defects: dict[_Slug, _Text] = Field(default_factory=dict)  # Kinds to choose among, with their meanings.
    reference: _Text | None = None
    entities: list[_Text] | None = None
    domain: _Text = "other"
    template: _Text | None = None
    tenant: _Text | None = None

    @field_validator("tier", mode="before")
    @classmethod
    def _tier(cls, value: Any) -> Any:
        tiers = {spelling: tier for tier in Tier for spelling in (tier.label, str(tier.value))}
        if str(value).strip().lower() not in tiers:
            raise ValueError(f"it must be one of {', '.join(tier.label for tier in Tier)}")
        return tiers[str(value).strip().lower()]

    @field_validator("id", "question", "reference")
    @classmethod
    def _printable(cls, text: str) -> str:
        if printable(text) != text:
            raise ValueError("it holds a control character, which must be taken out")
        return text

    @field_validator("type", mode="before")
    @classmethod
    def _type(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


def read_entries(path: Path) -> list[QuestionEntry]:
    # A no-break space, pasted in from a web page, would make a filter match nothing.
    records = _parse_records(path, read_text(path, "questions file").replace("\xa0", " "))
    if not isinstance(records, list) or not records or not all(isinstance(each, dict) for each in records):
        raise UsageError(
            f"{path} holds no list of questions. Begin each with [[question]], as in the manual."
        )
    entries: dict[str, QuestionEntry] = {}
    for number, record in enumerate(records, 1):
        given = {key: value for key, value in record.items() if value is not None}
        try:
            entry = validated(QuestionEntry, given, "field")
        except UsageError as error:
            raise UsageError(f"{path}, question {number} ({record.get('id', 'no id')}): {error}") from None
        if entries.setdefault(entry.id, entry) is not entry:
            raise UsageError(f"{path} has two questions with the id {entry.id!r}. Give each its own.")
    return list(entries.values())


def _parse_records(path: Path, text: str) -> Any:
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith("{")
    try:
        data = _parse_json(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}. Fix it.") from None
    if not isinstance(data, dict):
        return data
    if "id" in data:
        return [data]
    stray = data.keys() - {"question", "questions"}
    if stray:
        raise UsageError(f"{path} has {min(stray)!r} outside any question. Move it into one, or remove it.")
    if not all(isinstance(records, list) for records in data.values()):
        return None
    return [record for records in data.values() for record in records]


def _parse_json(text: str) -> Any:
    """One JSON document, or a list of several in a row."""
    decoder, documents, end = json.JSONDecoder(), [], 0
    while text[end:].strip():
        start = len(text) - len(text[end:].lstrip())
        document, end = decoder.raw_decode(text, start)
        documents.append(document)
    return documents[0] if len(documents) == 1 else documents
