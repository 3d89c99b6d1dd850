"""py-irt's JSON Lines: a line for each player, with all its responses."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.table import SourceTable

TOOL = "py-irt"


def is_subject(record: Mapping[str, Any]) -> bool:
    return "subject_id" in record and isinstance(record.get("responses"), dict)


def read_subjects(path: Path, subjects: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    results = (
        (line, {"player": subject["subject_id"], "item": item, "responses": response})
        for line, subject in subjects
        for item, response in subject["responses"].items()
    )
    # People write these files themselves, so they get the warnings of a user's table.
    return replace(table_of(path, results), format=TOOL, main_score="responses")
