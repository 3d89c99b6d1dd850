"""Studies as tables: the same columns as their exports, so that both give the same result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ogive.analysis.export import trial_records
from ogive.analysis.study import load_studies
from ogive.analysis.tables.records import table_of
from ogive.analysis.tables.table import Origin, Table


def read_studies(folders: Sequence[Path]) -> dict[Path, Table]:
    """Read together, so that a player who is in several has a label that tells its runs apart."""
    return {
        study.folder: replace(
            table_of(study.folder, ((record["trial"], record) for record in trial_records(study))),
            unit="trial",
            origin=Origin.OGIVE,
            seed=study.seed,
        )
        for study in load_studies(folders)
    }
