"""Studies as tables: the same columns as their exports, so that both give the same result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ogive.analysis.export import trial_record
from ogive.analysis.importers.json_records import table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.study import Study, load_studies
from ogive.core.caveats import Caveat

_FROM_A_DUEL = Caveat(
    "from-a-duel",
    "These trials come from a duel, which stops when a gap shows. Tests for a fixed number of trials "
    "overstate such a gap.",
    "`ogive report` gives the duel's own verdict and interval.",
)


def read_studies(folders: Sequence[Path]) -> dict[Path, SourceTable]:
    """Each study's table. They load together, so that a player in several gets distinct labels."""
    return {study.folder: _table(study) for study in load_studies(folders)}


def _table(study: Study) -> SourceTable:
    records = ((trial.id, trial_record(row, trial)) for row in study.rows for trial in row.trials)
    table, rows = table_of(study.folder, records), {row.id: row for row in study.rows}
    if study.duels:
        table = table.with_caveats(_FROM_A_DUEL)
    return replace(table, unit="trial", origin=Origin.OGIVE, seed=study.seed, study_rows=rows)
