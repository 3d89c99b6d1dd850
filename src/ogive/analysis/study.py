"""A stored study, read once and without its text."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ogive.core.duel_records import IN_A_DUEL, StoredDuel
from ogive.core.family import Family, Played
from ogive.core.row_meta import Meta
from ogive.core.row_names import own_settings, with_own_settings
from ogive.core.study_records import Condition, Notice, Spending
from ogive.core.text import row_name
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import installed_family, is_file
from ogive.store.duels import stored_duels
from ogive.store.folder import reading
from ogive.store.reader import StoreReader
from ogive.store.records import StoredPlan

if TYPE_CHECKING:
    from ogive.analysis.bank.row_scores import BankScore


@dataclass(frozen=True)
class StudyRow:
    """One condition's trials."""

    id: str
    label: str  # The player, and whatever sets this row apart from its others on the same family.
    folder: Path
    condition: Condition
    plan: StoredPlan
    family: Family | None  # None where that version of it is not installed.
    trials: Sequence[Trial]  # Unscored ones too, in the order that they ended.
    unfinished: Sequence[float]  # The levels of the trials that were begun and have not ended.
    spending: Spending
    models: Sequence[str]
    upstreams: Sequence[str]
    anomalies: Sequence[str]
    grader_versions: Sequence[int]
    qualifiers: Mapping[str, str] = field(default_factory=dict)  # What its label adds, by setting.
    meta: Meta = field(default_factory=dict)
    listed: int | None = None  # How many cases it could be given, where its family lists them.
    bank: "BankScore | None" = None  # Where a bank chose among them.

    @property
    def repeatable(self) -> bool:
        """Whether a command can name its player. The other kinds are Python objects or people."""
        return self.condition.kind in ("model", "baseline", "agent", "outside")

    @property
    def exclusions(self) -> list[tuple[Outcome, str, int]]:
        """How many trials went unscored for each reason, the commonest first."""
        counts = Counter((trial.outcome, trial.reason) for trial in self.trials if not trial.outcome.scored)
        return [(outcome, reason, count) for (outcome, reason), count in counts.most_common()]

    def played(self) -> Played:
        scored = [trial for trial in self.trials if trial.outcome.scored]
        estimated = self.bank.score if self.bank else None
        return Played(
            self.label, self.condition.schedule, scored, listed=self.listed, estimated_score=estimated
        )


@dataclass(frozen=True)
class Study:
    folder: Path
    seed: str
    created: str
    budget_usd: float | None
    spending: Spending
    notices: Sequence[Notice]
    rows: Sequence[StudyRow]
    duels: Sequence[StoredDuel] = ()
    public: bool = False  # Whether all that is private has been left out.


def load_study(folder: Path) -> Study:
    return load_studies([folder])[0]


def load_studies(folders: Sequence[Path]) -> list[Study]:
    """Several studies, in which no two rows of one family have the same label."""
    studies = []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        with reading(folder) as store:
            studies.append(read_study(store, folder))
    return with_distinct_labels(studies)


def with_distinct_labels(studies: Sequence[Study]) -> list[Study]:
    rows = [row for study in studies for row in study.rows]
    axes = {axis for row in rows for axis in row.qualifiers}
    namesakes = defaultdict(list)
    for row in rows:
        namesakes[row.label, row.condition.family].append(row)

    def finished(row: StudyRow) -> StudyRow:
        return _with_numeric_axes(_labelled(row, namesakes[row.label, row.condition.family]), axes)

    return [replace(study, rows=[finished(row) for row in study.rows]) for study in studies]


def read_study(store: StoreReader, folder: Path) -> Study:
    """Its rows' labels are not yet distinct."""
    # A mistyped model, or a setting that a preflight refused, leaves no row once it is put right.
    abandoned = store.abandoned()
    rows = [
        _read_row(store, folder, *pair) for pair in store.conditions().items() if pair[0] not in abandoned
    ]
    players = {name for row in rows for name in (row.condition.player, row.plan.row_name)}
    notices = [each for each in store.notices() if not each.stopped or each.player in players]
    spending = store.spending()
    if any(row.condition.kind == "function" and row.spending.cost_usd is None for row in rows):
        spending = _unknown(spending)
    return Study(folder, *store.origin(), store.budget(), spending, notices, rows, stored_duels(store))


def _read_row(store: StoreReader, folder: Path, row: str, condition: Condition) -> StudyRow:
    trials, spending = list(store.trials(row)), store.spending(row)
    if condition.kind == "baseline":
        trials = [replace(trial, cost_usd=0.0) for trial in trials]
    elif condition.kind == "function":
        # Only a reply can state a cost, and a function that raised an error gave none.
        trials = [trial if trial.turns else replace(trial, cost_usd=None) for trial in trials]
        stated = [trial.cost_usd is not None for trial in trials if trial.turns]
        if not (stated and all(stated)):
            spending = _unknown(spending)
    plan = store.plan(row)
    grid_names = dict(plan.grid or ())
    return StudyRow(
        id=row,
        label=row_name(condition.player, grid_names),
        folder=folder,
        condition=condition,
        plan=plan,
        # Reading a study must never run a file that the study names.
        family=None if is_file(condition.family_name) else installed_family(condition),
        trials=trials,
        unfinished=store.unfinished_levels(row),
        spending=spending,
        models=store.seen(row, "models"),
        upstreams=store.seen(row, "upstreams"),
        anomalies=store.seen(row, "anomalies"),
        grader_versions=store.grader_versions(row),
        qualifiers=grid_names,
        meta=plan.meta or {},
        listed=len(store.listed(row) or ()) or None,
        bank=_bank_score(store, row, condition, trials),
    )


def _bank_score(
    store: StoreReader, row: str, condition: Condition, trials: Sequence[Trial]
) -> "BankScore | None":
    listed = store.listed(row) if condition.schedule == "bank" else None
    if not listed:
        return None
    from ogive.analysis.bank.row_scores import row_score  # It imports scipy.

    bank, chosen_here = store.bank(condition.facts["bank"]), IN_A_DUEL not in condition.facts
    return row_score(bank, listed.values(), trials, store.origin()[0], chosen_here)


def _unknown(spending: Spending) -> Spending:
    return replace(spending, cost_usd=None, at_most_usd=None)


def _labelled(row: StudyRow, namesakes: Sequence[StudyRow]) -> StudyRow:
    conditions = [other.condition for other in namesakes]
    settings = own_settings(row.condition, conditions)
    others = (other for other in namesakes if other is not row)
    twins = [other for other in others if own_settings(other.condition, conditions) == settings]
    qualifiers = with_own_settings(row.qualifiers, settings)
    if twins:
        qualifiers["where stored"] = _location(row, twins)
    return replace(row, label=row_name(row.condition.player, qualifiers), qualifiers=qualifiers)


def _with_numeric_axes(row: StudyRow, axes: Collection[str]) -> StudyRow:
    """A grid's axis of numbers, such as temperature, is meta too."""
    numbers = {name: value for name, value in row.plan.settings.items() if isinstance(value, int | float)}
    on_axes = {name: value for name, value in numbers.items() if name in axes}
    return replace(row, meta={**on_axes, **row.meta})


def _location(row: StudyRow, twins: Sequence[StudyRow]) -> str:
    """The folder's name, its path or the row's id: the first that tells the row from its twins."""
    if all(twin.folder.name != row.folder.name for twin in twins):
        return row.folder.name
    if all(twin.folder != row.folder for twin in twins):
        return str(row.folder)
    return row.id[:6]
