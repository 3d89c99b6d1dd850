"""A stored study, read once and without its text."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ogive.core.family import Family, Played
from ogive.core.json_encoding import fingerprint
from ogive.core.sampling import PRIVATE_SETTINGS
from ogive.core.study_records import Condition, Notice, Spending
from ogive.core.text import clip
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import installed_family, is_file
from ogive.store.folder import reading
from ogive.store.reader import StoreReader
from ogive.store.records import StoredPlan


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
        return Played(self.label, self.condition.schedule, [t for t in self.trials if t.outcome.scored])


@dataclass(frozen=True)
class Study:
    folder: Path
    seed: str
    created: str
    budget_usd: float | None
    spending: Spending
    notices: Sequence[Notice]
    rows: Sequence[StudyRow]


def load_study(folder: Path) -> Study:
    return load_studies([folder])[0]


def load_studies(folders: Sequence[Path]) -> list[Study]:
    """Several studies, in which no two rows of one family have the same label."""
    studies = [_read(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
    namesakes = defaultdict(list)
    for row in (row for study in studies for row in study.rows):
        namesakes[row.condition.player, row.condition.family].append(row)
    return [
        replace(
            study, rows=[_labelled(r, namesakes[r.condition.player, r.condition.family]) for r in study.rows]
        )
        for study in studies
    ]


def _read(folder: Path) -> Study:
    with reading(folder) as store:
        # A mistyped model, or a setting that a preflight refused, leaves no row once it is put right.
        abandoned = store.abandoned()
        rows = [
            _read_row(store, folder, *pair) for pair in store.conditions().items() if pair[0] not in abandoned
        ]
        players = {row.condition.player for row in rows}
        notices = [each for each in store.notices() if not each.stopped or each.player in players]
        spending = store.spending()
        if any(row.condition.kind == "function" and row.spending.cost_usd is None for row in rows):
            spending = _unknown(spending)
        return Study(folder, *store.origin(), store.budget(), spending, notices, rows)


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
    return StudyRow(
        id=row,
        label=condition.player,
        folder=folder,
        condition=condition,
        plan=store.plan(row),
        # Reading a study must never run a file that the study names.
        family=None if is_file(condition.family_name) else installed_family(condition),
        trials=trials,
        unfinished=store.unfinished_levels(row),
        spending=spending,
        models=store.seen(row, "models"),
        upstreams=store.seen(row, "upstreams"),
        anomalies=store.seen(row, "anomalies"),
        grader_versions=store.grader_versions(row),
    )


def _unknown(spending: Spending) -> Spending:
    return replace(spending, cost_usd=None, at_most_usd=None)


def _labelled(row: StudyRow, namesakes: Sequence[StudyRow]) -> StudyRow:
    settings = _own_settings(row, namesakes)
    twins = [other for other in namesakes if other is not row and _own_settings(other, namesakes) == settings]
    qualifiers = {**settings, "where stored": _location(row, twins)} if twins else settings
    if not qualifiers:
        return row
    return replace(row, label=f"{row.label} [{', '.join(qualifiers.values())}]", qualifiers=qualifiers)


def _own_settings(row: StudyRow, namesakes: Sequence[StudyRow]) -> dict[str, str]:
    """The row's settings that not all of its namesakes share."""
    others = [other.condition.distinctions() for other in namesakes]
    return {
        name: f"{name.replace('_', '-')}={_brief_text(name, value)}"
        for name, value in row.condition.distinctions().items()
        if any(other.get(name) != value for other in others)
    }


def _brief_text(name: str, value: object) -> str:
    # Long prompts often begin alike, and a row's name is shown on public cards.
    return text_mark(value) if name in PRIVATE_SETTINGS else clip(setting_text(value), 40)


def text_mark(value: object) -> str:
    """What stands for a system prompt, a template or an extra body in a row's name."""
    return f"#{fingerprint(value)[:6]}"


def _location(row: StudyRow, twins: Sequence[StudyRow]) -> str:
    """The folder's name, its path or the row's id: the first that tells the row from its twins."""
    if all(twin.folder.name != row.folder.name for twin in twins):
        return row.folder.name
    if all(twin.folder != row.folder for twin in twins):
        return str(row.folder)
    return row.id[:6]


def setting_text(value: object) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list | tuple):
        return ",".join(map(setting_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)
