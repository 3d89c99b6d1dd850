"""Studies as tables: the same columns as their exports, so that both give the same result."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.export import trial_record
from ogive.analysis.study import Study, load_studies
from ogive.analysis.tables.records import table_of
from ogive.analysis.tables.table import Origin, Table


def read_studies(folders: Sequence[Path]) -> dict[Path, Table]:
    """Read together, so that a player who is in several has a label that tells its runs apart."""
    studies = load_studies(folders)
    versions = {(row.condition.family, row.condition.family_version) for s in studies for row in s.rows}
    revised = [family for family, count in Counter(family for family, _ in versions).items() if count > 1]
    return {
        study.folder: replace(
            table_of(study.folder, _records(study, revised)),
            unit="trial",
            origin=Origin.OGIVE,
            seed=study.seed,
        )
        for study in studies
    }


def _records(study: Study, revised: Collection[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Two versions of a family are two tasks, and get two names."""
    for row in study.rows:
        family = row.condition.family
        if family in revised:
            family += f" (version {row.condition.family_version})"
        yield from ((trial.id, {**trial_record(row, trial), "family": family}) for trial in row.trials)
