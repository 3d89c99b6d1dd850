"""Studies as tables: the same columns as their exports, so that both give the same result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.export import trial_record
from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.study import Study, load_studies


def read_studies(folders: Sequence[Path]) -> dict[Path, SourceTable]:
    """Read together, so that a player who is in several has a label that tells its runs apart."""
    studies = load_studies(folders)
    return {
        study.folder: replace(
            table_of(study.folder, _records(study)),
            unit="trial",
            origin=Origin.OGIVE,
            seed=study.seed,
        )
        for study in studies
    }


def _records(study: Study) -> Iterator[tuple[int, dict[str, Any]]]:
    for row in study.rows:
        yield from ((trial.id, trial_record(row, trial)) for trial in row.trials)
